/*
 * log.c
 *		The routine table of logs whose lines follow a template. It hands W3C logs to w3c.c.
 *
 * A row has a span for each variable of the template, and a column takes the variable of its name.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"

#include "common/value_options.h"
#include "core/log_template.h"
#include "format/line_format.h"
#include "format/markers.h"
#include "format/w3c.h"

typedef struct LogColumn
{
	bool takes_iso_time;
	bool empty_is_null;
} LogColumn;

typedef struct LogState
{
	SfLineBatch batch;
	SfLogTemplate template;
	LogColumn columns[FLEXIBLE_ARRAY_MEMBER];
} LogState;

/* Does the table read logs that name their own fields? */
static bool
is_w3c(const SfOptions *options)
{
	return strcmp(sf_log_template_source(options->log_format), SF_W3C_LOG) == 0;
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
	const SfLogTemplate *template = &((LogState *) reader->state)->template;
	int nfields;
	SfLogFit fit = sf_log_split(template, text, len, spans, &nfields);

	if (fit == SF_LOG_SHORT && template->allows_short)
		memset(spans + nfields, 0, sizeof(SfFieldSpan) * (template->nvariables - nfields));
	else if (fit != SF_LOG_FITS && !(fit == SF_LOG_LONG && template->allows_long))
		return refuse_line(template, fit, nfields, fault);
	return SF_RECORD_GOOD;
}

/* The variable that a column takes. It is an error if there is none, unless that is optional. */
static int
find_variable(const SfOptions *options, const SfLogTemplate *template,
			  const SfColumnOptions *column)
{
	ListCell *cell;

	foreach (cell, column->header_names)
		for (int i = 0; i < template->nvariables; i++)
		{
			SfLogText name = template->variables[i].name;

			if (strlen(lfirst(cell)) == name.len &&
				pg_strncasecmp(lfirst(cell), name.text, name.len) == 0)
				return i;
		}
	if (!column->optional)
		ereport(ERROR,
				(errcode(ERRCODE_FDW_COLUMN_NAME_NOT_FOUND),
				 errmsg("log_format has no variable for column \"%s\"", column->name),
				 errdetail("The template is: %s", sf_log_template_source(options->log_format)),
				 errhint("Name the column after a variable, or set header_name on it.")));
	return -1;
}

/* Tells the template that a column holds dates or times, so that their spaces end no field. */
static void
expect_times(LogState *state, int index, const SfValueOptions *options, Oid type)
{
	SfLogVariable *variable = &state->template.variables[state->batch.span_of[index]];
	SfLogTimeStyle style = variable->time;
	bool is_clock = type == TIMEOID || type == TIMETZOID;
	const char *format = type == DATEOID ? options->date_format : options->timestamp_format;

	state->columns[index].takes_iso_time = format == NULL && !is_clock;
	if (format != NULL && !is_clock)
	{
		style.template =
			sf_option_template(type == DATEOID ? "date_format" : "timestamp_format", format);
		style.template_has_clock = strcasestr(format, "HH") != NULL;
	}

	/* In "$day $clock", the column of either shows that the day ends before the clock. */
	if (is_clock && variable > state->template.variables)
		variable[-1].time.reach = SF_LOG_TO_DAY;
	if (type == DATEOID && variable->shape != SF_LOG_TIME)
		style.reach = SF_LOG_TO_DAY;
	if (type != DATEOID || format != NULL)
		sf_log_expect_time(variable, style);
}

/* Prepares what depends on the type of a column that has a variable. */
static void
prepare_column(LogState *state, int index, const SfColumnOptions *column)
{
	static const char without_empty_value[] = {TYPCATEGORY_BOOLEAN,  TYPCATEGORY_DATETIME,
											   TYPCATEGORY_NETWORK,  TYPCATEGORY_NUMERIC,
											   TYPCATEGORY_TIMESPAN, '\0'};
	Oid type = getBaseType(column->type);
	char category = TypeCategory(type);

	state->columns[index].empty_is_null =
		state->template.variables[state->batch.span_of[index]].may_be_empty &&
		strchr(without_empty_value, category) != NULL;
	if (category == TYPCATEGORY_DATETIME)
		expect_times(state, index, &column->value, type);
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
	Bitmapset *taken = NULL;

	sf_log_compile(options->log_format, &state->template);
	state->template.allows_short = options->null_padding;
	state->template.allows_long = options->ignore_extra_fields;
	sf_prepare_line_batch(reader, split_line, state->template.nvariables);
	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];
		int variable = column->source == SF_SOURCE_FIELD
						   ? find_variable(options, &state->template, column)
						   : -1;

		if (variable < 0)
			continue;
		state->batch.span_of[i] = variable;
		if (OidIsValid(column->type))
			prepare_column(state, i, column);
		taken = bms_add_member(taken, variable);
	}
	reader->hides_fields = bms_num_members(taken) < state->template.nvariables;
	MemoryContextSwitchTo(outer);
}

/* See SfFormat. */
static void
begin_log(SfReader *reader)
{
	if (is_w3c(reader->options))
	{
		sf_begin_w3c(reader);
		return;
	}
	if (reader->state == NULL)
		create_state(reader);
	sf_begin_line_file(reader);
}

/* An SfFieldRewriter. */
static char *
unescape(const void *argument, const char *text, const char *end, char *out)
{
	return sf_log_unescape(text, end, out);
}

/* An SfFieldRewriter. A time in another layout is left to the converter as it is. */
static char *
write_iso_time(const void *argument, const char *text, const char *end, char *out)
{
	return sf_log_time_to_iso(text, end - text, out) ? out + SF_LOG_ISO_TIME_LEN
													 : sf_log_unescape(text, end, out);
}

/* See SfFormat. */
static void
extract_log(SfReader *reader, int column, SfSelection selection, const SfFields *fields,
			SfScratch *decoded)
{
	const LogState *state = reader->state;
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection escaped;

	if (state->batch.split != split_line)
	{
		sf_extract_words(reader, column, selection, fields, decoded);
		return;
	}
	escaped = sf_locate_fields(reader, column, selection, *fields, rows);
	sf_mark_line_nulls(reader, column, selection, *fields);
	if (state->columns[column].empty_is_null)
		sf_mark_fields("", SF_NULL, selection, *fields);
	if (state->columns[column].takes_iso_time)
		sf_rewrite_fields((SfRewrite){write_iso_time, NULL, 1, 0}, selection, *fields, decoded);
	else
		sf_rewrite_fields((SfRewrite){unescape, NULL, 1, 0}, escaped, *fields, decoded);
}

/* See SfFormat. */
static SfSampleCount
count_log(const SfOptions *options, char *sample, size_t len, bool is_all)
{
	SfSampleCount count = sf_count_lines(options, sample, len, is_all);

	count.can_be_cut &= !is_w3c(options);
	return count;
}

const SfFormat sf_format_log = {.begin = begin_log,
								.next = sf_next_line_batch,
								.extract = extract_log,
								.line_of = sf_line_of_line_row,
								.record_of = sf_record_of_line_row,
								.count_sample = count_log};
