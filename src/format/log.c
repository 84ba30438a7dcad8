/*
 * log.c
 *		The routine table of logs whose lines follow a template. It hands those that name their
 *		fields to w3c.c and logfmt.c.
 *
 * A row has a span for each variable of the layout, and a column takes the variable of its name.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "common/option_values.h"
#include "common/printable.h"
#include "common/settings.h"
#include "common/value_options.h"
#include "core/log_colors.h"
#include "core/log_heads.h"
#include "format/entries.h"
#include "format/logfmt.h"
#include "format/markers.h"
#include "format/w3c.h"

typedef struct LogColumn
{
	bool takes_iso_time;
	bool empty_is_null;
	bool has_null_marker; /* a message may well be a dash, and a level cannot */
	bool is_message;      /* it may have several lines or parts */
} LogColumn;

typedef struct LogState
{
	SfLineBatch batch;
	SfLogLayout layout;
	SfLogHeads heads;
	LogColumn columns[FLEXIBLE_ARRAY_MEMBER];
} LogState;

/* Does the table have this value of log_format? */
static bool
is_layout(const SfOptions *options, const char *name)
{
	return options->log_format != NULL && strcmp(options->log_format, name) == 0;
}

/* Must its files be read from their start? */
static bool
has_directives(const SfOptions *options)
{
	return is_layout(options, SF_W3C_LOG) || is_layout(options, SF_ZEEK_LOG);
}

/* Describes a line that stopped fitting after so many fields. */
static SfVerdict
refuse_line(const SfLogTemplate *template, SfLogFit fit, int nfields, SfFault *fault)
{
	SfLogText name = template->variables[Min(nfields, template->nvariables - 1)].name;
	const char *where = nfields == template->nvariables ? "after" : "at";

	if (fit == SF_LOG_AMBIGUOUS)
	{
		sf_set_fault(fault, SF_FAULT_MALFORMED, "line fits log_format in more than one way");
		fault->hint = "Have the log written with quotes around the values that may hold spaces. To "
					  "skip such lines, set on_error 'ignore'.";
		return SF_RECORD_FAULTY;
	}
	sf_set_fault(fault, SF_FAULT_MALFORMED, "line does not fit log_format %s $%.*s", where,
				 (int) name.len, name.text);
	if (fit == SF_LOG_SHORT)
		fault->hint = "The line ends there. Shorten log_format, or set null_padding 'true'.";
	else if (fit == SF_LOG_LONG)
		fault->hint = "The line goes on. Extend log_format, or set ignore_extra_fields 'true'.";
	else
		fault->hint = "Give log_format the template that the log was written with. To skip lines "
					  "that do not fit, set on_error 'ignore'.";
	return SF_RECORD_FAULTY;
}

/* An SfLineSplitter. */
static SfVerdict
split_line(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, SfFault *fault)
{
	const SfLogTemplate *template = ((LogState *) reader->state)->layout.templates;
	int nfields;
	SfLogFit fit = sf_log_split(template, text, len, spans, &nfields, &reader->counts.plain);

	if (fit == SF_LOG_SHORT && template->allows_short)
		memset(spans + nfields, 0, sizeof(SfFieldSpan) * (template->nvariables - nfields));
	else if (fit != SF_LOG_FITS && !(fit == SF_LOG_LONG && template->allows_long))
		return refuse_line(template, fit, nfields, fault);
	return SF_RECORD_GOOD;
}

/* Does what sf_log_match does, by a shortcut if there is one. */
static inline SfLogFit
match_line(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, int *nfields)
{
	LogState *state = reader->state;
	const SfLogLayout *layout = &state->layout;

	*nfields = 0;
	if (layout->has_colors)
		return sf_log_match_colored(layout, (SfLogText){text, len},
									sf_scratch_reserve(&reader->work, len), spans, nfields);
	if (sf_log_lacks_start(layout, text))
		return SF_LOG_NO_START;
	if (!layout->takes_shortcut || !sf_log_match_plainly(layout, text, len, spans))
		return sf_log_match(layout, text, len, spans, nfields);
	reader->counts.plain += layout->templates[layout->first_template].nvariables;
	if (state->heads.are_usable)
		sf_log_remember_head(&state->heads, text, len, spans);
	return SF_LOG_FITS;
}

/* An SfEntryStarter. */
static SfLogFit
start_entry(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, int *last)
{
	int nfields;

	*last = ((LogState *) reader->state)->layout.last_slot;
	return match_line(reader, text, len, spans, &nfields);
}

/* An SfLineSplitter for a strict layout. The record is a whole entry. */
static SfVerdict
split_entry(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, SfFault *fault)
{
	const SfLogLayout *layout = &((LogState *) reader->state)->layout;
	uint32 first_len = sf_first_line_len(reader, text, len);
	int nfields;
	SfLogFit fit = match_line(reader, text, first_len, spans, &nfields);
	bool lacks_start = fit == SF_LOG_NO_START && layout->continues;

	if (lacks_start && !reader->options->null_padding)
	{
		sf_set_fault(fault, SF_FAULT_MALFORMED,
					 "line starts no entry of log_format, and follows none");
		fault->hint = "If log_format is right, set null_padding 'true' to keep such lines in the "
					  "last field of a row, or set skip.";
		return SF_RECORD_FAULTY;
	}
	if (lacks_start)
		memset(spans, 0, sizeof(SfFieldSpan) * layout->nnames);
	else if (fit != SF_LOG_FITS)
		return refuse_line(&layout->templates[layout->ntemplates - 1], fit, nfields, fault);

	/* The message of several parts is found again from the entry's start. */
	if (lacks_start || first_len < len)
		spans[layout->last_slot] =
			sf_make_span(layout->has_parts ? 0 : spans[layout->last_slot].start, len, true);
	return SF_RECORD_GOOD;
}

/* The slot that a column takes. It is an error if there is none, unless that is optional. */
static int
find_slot(const SfOptions *options, const SfLogLayout *layout, const SfColumnOptions *column)
{
	ListCell *cell;

	foreach (cell, column->header_names)
		for (int i = 0; i < layout->nnames; i++)
			if (strlen(lfirst(cell)) == layout->variables[i]->name.len &&
				pg_strncasecmp(lfirst(cell), layout->variables[i]->name.text,
							   layout->variables[i]->name.len) == 0)
				return i;
	if (!column->optional)
		ereport(ERROR, (errcode(ERRCODE_FDW_COLUMN_NAME_NOT_FOUND),
						errmsg("log_format has no variable for column \"%s\"", column->name),
						errdetail("The template is: %s", sf_printable(layout->source)),
						errhint("Name the column after a variable, or set header_name on it.")));
	return -1;
}

/* Tells the template that a column holds dates or times, so that their spaces end no field. */
static void
expect_times(LogColumn *column, SfLogTemplate *template, SfLogVariable *variable,
			 const SfValueOptions *options, Oid type)
{
	SfLogTimeStyle style = variable->time;
	bool is_clock = type == TIMEOID || type == TIMETZOID;
	const char *format = type == DATEOID ? options->date_format : options->timestamp_format;

	column->takes_iso_time = format == NULL;
	style.needs_day |= type == TIMESTAMPOID || type == TIMESTAMPTZOID;
	if (format != NULL && !is_clock)
	{
		style.template =
			sf_option_template(type == DATEOID ? "date_format" : "timestamp_format", format);
		style.template_has_clock = strcasestr(format, "HH") != NULL;
	}

	/* In "$day $clock", the column of either shows that the day ends before the clock. */
	if (is_clock && variable > template->variables)
		variable[-1].time.reach = SF_LOG_TO_DAY;
	if (type == DATEOID && variable->shape != SF_LOG_TIME)
		style.reach = SF_LOG_TO_DAY;
	if (type != DATEOID || format != NULL)
		sf_log_expect_time(variable, style);
}

/* Prepares what depends on a column's type, for each template that has its variable. */
static void
prepare_column(LogState *state, int index, const SfColumnOptions *options)
{
	SfLogLayout *layout = &state->layout;
	LogColumn *column = &state->columns[index];
	int slot = state->batch.span_of[index];
	Oid type = OidIsValid(options->type) ? getBaseType(options->type) : InvalidOid;

	column->is_message = slot == layout->last_slot && (layout->continues || layout->has_parts);
	for (int i = 0; i < layout->ntemplates; i++)
		for (int j = 0; j < layout->templates[i].nvariables; j++)
		{
			SfLogVariable *variable = &layout->templates[i].variables[j];

			if (variable->slot != slot)
				continue;
			column->empty_is_null =
				(variable->may_be_empty || layout->is_strict) && sf_lacks_empty_value(type);

			/* Inference has no type yet, and is shown a time as a column of times would be. */
			if (!OidIsValid(type))
				column->takes_iso_time =
					variable->kind >= SF_LOG_KIND_TIME && options->value.timestamp_format == NULL;
			else if (TypeCategory(type) == TYPCATEGORY_DATETIME)
				expect_times(column, &layout->templates[i], variable, &options->value, type);
		}
}

/*
 * Makes the state, which serves one file after another. The options' check has tried the template.
 */
static void
create_state(SfReader *reader)
{
	const SfOptions *options = reader->options;
	LogState *state =
		sf_create_line_state(reader, sizeof(LogState) + sizeof(LogColumn) * options->ncolumns);
	MemoryContext outer = MemoryContextSwitchTo(reader->work.context);
	SfLogLayout *layout = &state->layout;
	Bitmapset *taken = NULL;

	sf_log_compile_layout(options->log_format, layout);
	layout->templates[layout->ntemplates - 1].allows_short = options->null_padding;
	layout->templates[layout->ntemplates - 1].allows_long = options->ignore_extra_fields;
	state->batch.start_entry = start_entry;
	sf_prepare_line_batch(reader, layout->is_strict ? split_entry : split_line, layout->nnames);
	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];
		int slot = column->source == SF_SOURCE_FIELD ? find_slot(options, layout, column) : -1;

		if (slot < 0)
			continue;
		state->batch.span_of[i] = slot;
		prepare_column(state, i, column);
		state->columns[i].has_null_marker =
			sf_option_is_given(options->given, "null") ||
			(!state->columns[i].is_message && layout->variables[slot]->kind != SF_LOG_KIND_LEVEL);
		taken = bms_add_member(taken, slot);
	}
	sf_log_settle_layout(layout);
	reader->hides_fields = bms_num_members(taken) < layout->nnames;
	MemoryContextSwitchTo(outer);
}

/* Starts on a file whose layout has templates. */
static void
begin_templates(SfReader *reader)
{
	bool is_wanted[SF_MAX_LOG_VARIABLES] = {0};
	LogState *state;
	SfLogLayout *layout;

	if (reader->state == NULL)
		create_state(reader);
	state = reader->state;
	layout = &state->layout;
	for (int i = 0; i < reader->options->ncolumns; i++)
		if (state->batch.span_of[i] >= 0 && !reader->unused[i])
			is_wanted[state->batch.span_of[i]] = true;
	sf_log_narrow_layout(layout, is_wanted);
	if (!sf_enable_log_shortcuts)
		sf_log_drop_shortcuts(layout);
	sf_log_reset_heads(&state->heads, layout);
	state->batch.heads = state->heads.are_usable ? &state->heads : NULL;
	state->batch.indents_continue = layout->begins_with_time;
	if (layout->continues || layout->has_parts)
		reader->lines->entries = layout->continues ? SF_ENTRIES_CONTINUED : SF_ENTRIES_IN_PARTS;
	sf_begin_line_file(reader);
}

/* See SfFormat. */
static void
begin_log(SfReader *reader)
{
	if (has_directives(reader->options))
		sf_begin_w3c(reader);
	else if (is_layout(reader->options, SF_LOGFMT))
		sf_begin_logfmt(reader);
	else
		begin_templates(reader);
}

/* An SfFieldRewriter. */
static char *
unescape(const void *argument, const char *text, const char *end, char *out)
{
	return sf_log_unescape(text, end, out);
}

/* An SfFieldRewriter, whose argument is the reader, for any field of a log with colours. */
static char *
drop_colors(const void *reader, const char *text, const char *end, char *out)
{
	return sf_log_drop_colors(out, sf_join_entry_lines(reader, text, end, out), out);
}

/* An SfFieldRewriter. It also mends what stands before the clock and before a fraction. */
static char *
write_iso_time(const void *argument, const char *text, const char *end, char *out)
{
	size_t len = end - text;
	size_t clock = len > 2 && text[2] == ':' ? 0 : strlen("2024-06-05 ");
	size_t seconds_end = clock + strlen("14:00:01");

	if (sf_log_time_to_iso(text, len, out))
		return out + SF_LOG_ISO_TIME_LEN;
	if (len < seconds_end || text[seconds_end - 3] != ':' ||
		(clock > 0 && (text[4] != '-' || text[7] != '-')))
		return sf_log_unescape(text, end, out);
	memcpy(out, text, len);
	if (len > seconds_end && (text[seconds_end] == ',' || text[seconds_end] == ':'))
		out[seconds_end] = '.';
	if (text[clock] == ' ')
		out[clock] = '0';
	if (clock > 0 && text[clock - 1] == '_')
		out[clock - 1] = ' ';
	return out + len;
}

/* SfFormat's extract, for a layout with templates. */
static void
extract_variable(SfReader *reader, int column, SfSelection selection, SfFields fields,
				 SfScratch *decoded)
{
	const LogState *state = reader->state;
	LogColumn traits = state->columns[column];
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection escaped = sf_locate_fields(reader, column, selection, fields, rows);

	if (state->layout.has_colors && (traits.is_message || !traits.takes_iso_time))
		sf_rewrite_fields((SfRewrite){drop_colors, reader, 1, 0}, selection, fields, decoded);
	else if (traits.is_message)
		sf_rewrite_fields((SfRewrite){sf_join_entry_lines, reader, 1, 0}, escaped, fields, decoded);
	if (traits.has_null_marker)
		sf_mark_line_nulls(reader, column, selection, fields);
	else
	{
		if (reader->options->columns[column].value.trim)
			sf_trim_fields(selection, fields);
		sf_mark_null_values(&reader->options->columns[column].value, selection, fields);
	}
	if (traits.empty_is_null)
		sf_mark_fields("", SF_NULL, selection, fields);
	if (traits.takes_iso_time && !traits.is_message)
		sf_rewrite_fields((SfRewrite){write_iso_time, NULL, 1, 0}, selection, fields, decoded);
	else if (!traits.is_message)
		sf_rewrite_fields((SfRewrite){unescape, NULL, 1, 0}, escaped, fields, decoded);
}

/* See SfFormat. */
static void
extract_log(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
			SfScratch *decoded)
{
	if (reader->sequential)
		sf_extract_words(reader, column, selection, fields, decoded);
	else if (is_layout(reader->options, SF_LOGFMT))
		sf_extract_logfmt(reader, column, selection, *fields, decoded);
	else
		extract_variable(reader, column, selection, *fields, decoded);
}

const SfFormat sf_format_log = {.begin = begin_log,
								.next = sf_next_entry_batch,
								.measure_entries = sf_measure_entries,
								.extract = extract_log,
								.line_of = sf_line_of_line_row,
								.record_of = sf_record_of_line_row};
