/*
 * logfmt.c
 *		Logs whose entries are keys and values. A column takes the key of its name.
 */
#include "postgres.h"

#include "core/log_pairs.h"
#include "format/entries.h"
#include "format/logfmt.h"
#include "format/markers.h"

typedef struct Key
{
	SfLogText name;
	int span;
} Key;

typedef struct LogfmtState
{
	SfLineBatch batch; /* with a span for each column */
	int message_span;  /* that of msg or message, or -1 */
	int nkeys;
	Key *keys;
	bool empty_is_null[FLEXIBLE_ARRAY_MEMBER]; /* for each column */
} LogfmtState;

/*
 * The span of a key, or -1. Keys mostly come in the columns' order, so the search goes on at *next.
 */
static inline int
find_span(const LogfmtState *state, SfLogText name, int *next)
{
	for (int tried = 0; tried < state->nkeys; tried++)
	{
		const Key *key = &state->keys[*next];

		*next = *next + 1 < state->nkeys ? *next + 1 : 0;
		if (key->name.len == name.len && memcmp(key->name.text, name.text, name.len) == 0)
			return key->span;
	}
	return -1;
}

/* An SfEntryStarter. Of a key that is repeated, the last value counts. */
static SfLogFit
start_entry(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, int *last)
{
	const LogfmtState *state = reader->state;
	SfLogFit fit = SF_LOG_NO_START;
	SfLogPair pair;
	int next = 0;

	memset(spans, 0, sizeof(SfFieldSpan) * state->batch.nspans);
	*last = -1;
	for (const char *p = text;
		 p < text + len && (fit = sf_log_next_pair(text, &p, text + len, &pair)) == SF_LOG_FITS;)
		if ((*last = find_span(state, pair.key, &next)) >= 0)
			spans[*last] = pair.value;
	return fit;
}

/* An SfLineSplitter. The record is a whole entry. */
static SfVerdict
split_entry(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, SfFault *fault)
{
	int message = ((LogfmtState *) reader->state)->message_span;
	uint32 first_len = sf_first_line_len(reader, text, len);
	int last;
	SfLogFit fit = start_entry(reader, text, first_len, spans, &last);

	/* Lines before the first entry are no value whose quotes could be taken off. */
	if (fit == SF_LOG_NO_START && reader->options->null_padding && message >= 0)
	{
		spans[message] = sf_make_span(0, len, *text != '"');
		return SF_RECORD_GOOD;
	}
	if (fit != SF_LOG_FITS)
	{
		sf_set_fault(fault, SF_FAULT_MALFORMED, "line is not a series of key=value");
		fault->hint = "To skip such lines, set on_error 'ignore'.";
		return SF_RECORD_FAULTY;
	}
	if (first_len < len && last >= 0)
		spans[last] = sf_make_span(spans[last].start, len, true);
	return SF_RECORD_GOOD;
}

/* Adds the keys of a column. If another column has its first, the two share a span. */
static void
add_keys(LogfmtState *state, int index, List *names)
{
	ListCell *cell;

	foreach (cell, names)
	{
		SfLogText name = {lfirst(cell), (uint32) strlen(lfirst(cell))};
		int next = 0;
		int span = find_span(state, name, &next);

		if (state->batch.span_of[index] < 0)
			state->batch.span_of[index] = span >= 0 ? span : index;
		if (span < 0)
			state->keys[state->nkeys++] = (Key){name, state->batch.span_of[index]};
	}
}

/* Makes the state, which serves one file after another. */
static void
create_state(SfReader *reader)
{
	const SfOptions *options = reader->options;
	LogfmtState *state =
		sf_create_line_state(reader, sizeof(LogfmtState) + sizeof(bool) * options->ncolumns);
	size_t nnames = 0;
	int next = 0;

	for (int i = 0; i < options->ncolumns; i++)
		nnames += list_length(options->columns[i].header_names);
	state->keys = MemoryContextAlloc(reader->work.context, sizeof(Key) * nnames);
	for (int i = 0; i < options->ncolumns; i++)
		if (options->columns[i].source == SF_SOURCE_FIELD)
		{
			add_keys(state, i, options->columns[i].header_names);
			state->empty_is_null[i] = sf_lacks_empty_value(options->columns[i].type);
		}
	state->message_span = find_span(state, (SfLogText){"msg", strlen("msg")}, &next);
	if (state->message_span < 0)
		state->message_span = find_span(state, (SfLogText){"message", strlen("message")}, &next);
	state->batch.start_entry = start_entry;
	state->batch.indents_continue = true;
	sf_prepare_line_batch(reader, split_entry, options->ncolumns);
}

/* SfFormat's begin. */
void
sf_begin_logfmt(SfReader *reader)
{
	if (reader->state == NULL)
		create_state(reader);
	reader->hides_fields = true;
	reader->lines->entries = SF_ENTRIES_CONTINUED;
	sf_begin_line_file(reader);
}

/* An SfFieldRewriter for a value, and the lines that continue it. */
static char *
decode(const void *reader, const char *text, const char *end, char *out)
{
	out = sf_log_decode_value(&text, end, out);
	return sf_join_entry_lines(reader, text, end, out);
}

/* SfFormat's extract. */
void
sf_extract_logfmt(SfReader *reader, int column, SfSelection selection, SfFields fields,
				  SfScratch *decoded)
{
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection escaped = sf_locate_fields(reader, column, selection, fields, rows);

	sf_rewrite_fields((SfRewrite){decode, reader, 1, SF_LOG_VALUE_GROWTH}, escaped, fields,
					  decoded);
	sf_mark_line_nulls(reader, column, selection, fields);
	if (((LogfmtState *) reader->state)->empty_is_null[column])
		sf_mark_fields("", SF_NULL, selection, fields);
}
