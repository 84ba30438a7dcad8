/*
 * hints.c
 *		The option that would let a bad record be read.
 */
#include "postgres.h"

#include "format/words.h"
#include "sniff/hints.h"
#include "sniff/value_hints.h"

/* More lines than this at a file's end are not taken for a footer. */
#define MAX_FOOTER_LINES 10

/* How many fields a line of the sample has. */
static uint32
count_fields(const SfHintSample *sample, int line, const SfDialect *dialect)
{
	return sf_sample_fields(sample, line, dialect).count;
}

/* How many fields a record should have, with a trailing delimiter's. */
static uint32
expected_fields(const SfHintSample *sample)
{
	return sample->reader->nfields + sample->reader->options->trailing_delimiter;
}

/* Has the bad record the wrong number of fields? */
bool
sf_sample_is_ragged(const SfHintSample *sample)
{
	return count_fields(sample, 0, &sample->reader->dialect) != expected_fields(sample);
}

/* Have a line and most after it this many fields? With trailing, the last must be empty. */
static bool
mostly_have(const SfHintSample *sample, int from, const SfDialect *dialect, uint32 count,
			bool trailing)
{
	int agreeing = 0;

	for (int i = from; i < sample->nlines; i++)
	{
		SfSampleFields fields = sf_sample_fields(sample, i, dialect);

		if (fields.count == count && (!trailing || *sf_trimmed(fields.values[count - 1]) == '\0'))
			agreeing++;
		else if (i == from)
			return false;
	}
	return agreeing * 2 > sample->nlines - from;
}

/* For a record that would have the right number of fields if it were split another way. */
static const char *
splitting_hint(const SfHintSample *sample)
{
	const SfReader *reader = sample->reader;
	List *trials = sf_trials(reader);
	uint32 wanted = expected_fields(sample);

	for (int i = 0; i < list_length(trials); i++)
	{
		const SfTrial *trial = list_nth(trials, i);
		List *settings = trial->settings;

		/* One line of prose has spaces and colons too. */
		if (i > 0 && sample->nlines == 1 && !sample->at_start &&
			trial->dialect.delimiter[0] != reader->dialect.delimiter[0])
			continue;
		if (!reader->options->trailing_delimiter &&
			mostly_have(sample, 0, &trial->dialect, wanted + 1, true))
			settings = lappend(list_copy(settings), "trailing_delimiter 'true'");
		else if (i == 0 || !mostly_have(sample, 0, &trial->dialect, wanted, false))
			continue;
		if (i == 0)
			return "The records end in a delimiter. Set trailing_delimiter 'true'.";
		return psprintf("The records have the right number of fields with %s.",
						sf_list_settings(settings));
	}
	return NULL;
}

/* For a bad value in a record that has the right number of fields. A comma in it proves nothing. */
const char *
sf_delimiter_hint(const SfHintSample *sample, const char *value)
{
	List *trials = sf_trials(sample->reader);

	for (int i = 1; i < list_length(trials); i++)
	{
		const SfTrial *trial = list_nth(trials, i);
		char delimiter = trial->dialect.delimiter[0];

		if (delimiter != sample->reader->dialect.delimiter[0] &&
			strchr(";\t|", delimiter) != NULL && strchr(value, delimiter) != NULL &&
			mostly_have(sample, 0, &trial->dialect, expected_fields(sample), false))
			return psprintf("The value seems to span several fields. Set %s.",
							sf_list_settings(trial->settings));
	}
	return NULL;
}

/* For records that are one field now, and under another delimiter still do not fit the table. */
static const char *
width_hint(const SfHintSample *sample)
{
	List *trials = sf_trials(sample->reader);

	if (!sample->at_start || sample->nlines < 2 ||
		!mostly_have(sample, 0, &sample->reader->dialect, 1, false))
		return NULL;
	for (int i = 1; i < list_length(trials); i++)
	{
		const SfTrial *trial = list_nth(trials, i);
		uint32 count = count_fields(sample, 0, &trial->dialect);

		if (count > 1 && mostly_have(sample, 0, &trial->dialect, count, false))
			return psprintf("With %s the records have %u fields, and the table takes %u.",
							sf_list_settings(trial->settings), count, sample->reader->nfields);
	}
	return NULL;
}

/* For a line that starts as comments do. */
static const char *
comment_hint(const SfHintSample *sample)
{
	static const char *const usual[] = {"#", "//", "--", "%"};
	SfSampleLine line = sample->lines[0];

	for (size_t i = 0; i < lengthof(usual) && sample->reader->options->comment == NULL; i++)
		if (line.len >= strlen(usual[i]) && memcmp(line.text, usual[i], strlen(usual[i])) == 0)
			return psprintf("The line looks like a comment. Set comment '%s'.", usual[i]);
	return NULL;
}

/* Has a field a word that labels a sum? */
static bool
has_totals_label(const SfSampleFields *fields)
{
	for (uint32 field = 0; field < fields->count; field++)
		if (sf_says_total(sf_trimmed(fields->values[field]), false))
			return true;
	return false;
}

/* Is a line one piece of text, where rows have several fields? */
static bool
is_caption(const SfHintSample *sample, int line)
{
	SfSampleFields fields = sf_sample_fields(sample, line, &sample->reader->dialect);

	return sample->reader->nfields > 1 && fields.nfilled <= 1;
}

/* For a totals row or notes at the file's end. */
static const char *
footer_hint(const SfHintSample *sample)
{
	const SfDialect *dialect = &sample->reader->dialect;
	SfSampleFields fields = sf_sample_fields(sample, 0, dialect);
	bool totals = has_totals_label(&fields);

	if (!sample->at_end || sample->at_start || sample->nlines > MAX_FOOTER_LINES ||
		fields.count == 0 || !(totals || is_caption(sample, 0)))
		return NULL;
	for (int i = 1; i < sample->nlines - sample->reader->options->skip_footer; i++)
		if (!is_caption(sample, i) && count_fields(sample, i, dialect) == expected_fields(sample))
			return NULL;
	return psprintf(totals ? "This looks like a totals row. Set skip_footer '%d'."
						   : "If this is a footer, set skip_footer '%d'.",
					sample->nlines);
}

/* For lines above the table. */
static const char *
title_hint(const SfHintSample *sample)
{
	if (!sample->at_start || sample->reader->options->header == SF_HEADER_NAMES)
		return NULL;
	for (int i = 0; i < sample->nlines; i++)
		if (!is_caption(sample, i))
		{
			if (i > 0 &&
				mostly_have(sample, i, &sample->reader->dialect, expected_fields(sample), false))
				return psprintf("If this is a title, set skip '%lld'.",
								(long long) sample->lines[i].number - 1);
			break;
		}
	return NULL;
}

/* For a record that is no row, or is split in the wrong places. */
const char *
sf_layout_hint(const SfHintSample *sample)
{
	SfSampleFields fields = sf_sample_fields(sample, 0, &sample->reader->dialect);
	const char *hint = comment_hint(sample);

	if (fields.count > 0 && fields.nfilled == 0 && !sample->reader->options->skip_empty_rows)
		return "The record is empty. Set skip_empty_rows 'true'.";
	if (hint == NULL && sf_sample_is_ragged(sample))
		hint = splitting_hint(sample);
	if (hint == NULL)
		hint = footer_hint(sample);
	if (hint == NULL)
		hint = title_hint(sample);
	return hint != NULL || !sf_sample_is_ragged(sample) ? hint : width_hint(sample);
}

/* For a record whose quotes pair up once a backslash escapes them. */
static const char *
escape_hint(const SfReader *reader, const SfFault *fault)
{
	SfDialect dialect = reader->dialect;
	const char escaped[] = {'\\', dialect.quote};
	const char *eol;
	SfHintSample line = {.reader = reader, .nlines = 1};

	if (fault->record == NULL || dialect.escape == '\\')
		return NULL;
	eol = memchr(fault->record, dialect.eol, fault->record_len);
	line.lines[0].text = fault->record;
	line.lines[0].len = eol != NULL ? (size_t) (eol - fault->record) : fault->record_len;
	dialect.escape = '\\';
	if (line.lines[0].len > SF_SAMPLE_SIZE ||
		memmem(fault->record, line.lines[0].len, escaped, sizeof(escaped)) == NULL ||
		count_fields(&line, 0, &dialect) != expected_fields(&line))
		return NULL;
	return "Quotes seem to be escaped with a backslash. Set escape '\\'.";
}

/* What a sample tells of a fault. */
static const char *
sample_hint(const SfHintSample *sample, const SfFault *fault)
{
	const char *hint = sf_unread_header_hint(sample);

	if (hint != NULL)
		return hint;
	if (fault->kind == SF_FAULT_HEADER)
		return fault->column >= 0 ? sf_missing_name_hint(sample, fault->column) : NULL;
	return fault->in_header ? NULL : sf_layout_hint(sample);
}

/* A hint from what the file holds. The reader cannot go on afterwards. */
const char *
sf_fault_hint(SfReader *reader, const SfFault *fault)
{
	SfHintSample *sample;
	const char *hint;

	if (!reader->format->delimited)
		return NULL;
	sample = sf_take_sample(reader, fault->record, fault->record_len, fault->line);
	hint = sf_file_kind_hint(reader, sample);
	if (hint != NULL)
		return hint;
	switch (fault->kind)
	{
		case SF_FAULT_INVALID_BYTES:
		case SF_FAULT_UNTRANSLATABLE:
			return sf_encoding_hint(reader, sample);
		case SF_FAULT_UNTERMINATED_QUOTE:
		case SF_FAULT_STRAY_QUOTE:
			return escape_hint(reader, fault);
		case SF_FAULT_MISSING_DATA:
		case SF_FAULT_EXTRA_DATA:
		case SF_FAULT_NO_TRAILING_DELIMITER:
		case SF_FAULT_HEADER:
			return sample != NULL ? sample_hint(sample, fault) : NULL;
		default:
			return NULL;
	}
}

/* A hint that follows from the kind of fault and the options alone. */
const char *
sf_general_hint(const SfReader *reader, const SfFault *fault)
{
	bool csv = reader->options->format == SF_FORMAT_CSV;

	switch (fault->kind)
	{
		case SF_FAULT_STRAY_QUOTE_WARNING:
			return "If such quotes are data, set stray_quotes 'literal'. If they do open quoting, "
				   "set stray_quotes 'copy'.";
		case SF_FAULT_CSV_MARKER_WARNING:
			return "This server's COPY would stop there. To drop the line, set comment '\\.'.";
		case SF_FAULT_HEADER_WARNING:
			if (reader->options->header == SF_HEADER_NAMES)
				return "With fewer than two required columns, the header is not searched for. Set "
					   "delimiter, skip or header_name.";
			return "Columns are taken by position. To take them by name, set header 'names'.";
		case SF_FAULT_PADDING_WARNING:
			return "To drop them, set trim 'true'.";
		case SF_FAULT_MISSING_DATA:
			return "To fill short records with NULL, set null_padding 'true'.";
		case SF_FAULT_EXTRA_DATA:
			return "To cut long records, set ignore_extra_fields 'true'.";
		case SF_FAULT_NO_TRAILING_DELIMITER:
			return "If only some records have one, set null_padding 'true' too.";
		case SF_FAULT_HEADER:
			return fault->column >= 0 ? "Set header_name on the column, or optional 'true' if "
										"files may lack it."
									  : NULL;
		case SF_FAULT_INVALID_BYTES:
		case SF_FAULT_UNTRANSLATABLE:
			return "Set encoding to the file's, or set invalid_bytes 'replace'.";
		case SF_FAULT_BARE_CR:
			return csv ? "Quote a field that holds a carriage return."
					   : "Write a carriage return as \\r.";
		case SF_FAULT_BARE_LF:
			return csv ? "Quote a field that holds a newline." : "Write a newline as \\n.";
		case SF_FAULT_UNTERMINATED_QUOTE:
		case SF_FAULT_STRAY_QUOTE:
			if (reader->options->stray_quotes == SF_STRAY_LITERAL)
				return "If the file has no quoting, set quote ''.";
			return "If quotes within fields are data, set stray_quotes 'literal'.";
		case SF_FAULT_TOO_LONG:
			return "A quote may have been left open. If records are that long, raise "
				   "max_record_size.";
		default:
			return NULL;
	}
}

/* See SfHintRoutines. */
static const char *
hint_for_fault(SfReader *reader, const SfFault *fault, bool may_show_record)
{
	const char *hint = may_show_record ? sf_fault_hint(reader, fault) : NULL;

	if (fault->hint != NULL)
		return fault->hint;
	return hint != NULL ? hint : sf_general_hint(reader, fault);
}

/* See SfHintRoutines. */
static const char *
hint_for_skipped_file(SfReader *reader)
{
	return sf_file_kind_hint(reader, NULL);
}

const SfHintRoutines sf_hint_routines = {sf_value_hint, hint_for_fault, hint_for_skipped_file};
