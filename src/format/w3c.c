/*
 * w3c.c
 *		Logs in the W3C's extended format, which IIS and many proxies write, and Zeek's logs.
 *
 * A line that starts with # is a directive, and each #Fields: names the fields of the lines below
 * it. A server writes a new one whenever it starts, perhaps with other fields, so the file is read
 * from its start, and a column that the latest directive does not name is NULL. Zeek does
 * the same with #fields, but has one separator, no quotes, and a word for the empty value.
 */
#include "postgres.h"

#include "core/find_byte.h"
#include "core/log_layout.h"
#include "core/split_words.h"
#include "format/line_format.h"
#include "format/w3c.h"

#define DIRECTIVE "#Fields:"
#define ZEEK_DIRECTIVE "#fields"
#define ZEEK_TYPES "#types"
#define ZEEK_EMPTY "(empty)"

typedef struct W3cState
{
	SfLineBatch batch; /* with a span for each column */
	bool is_zeek;
	char separator; /* of Zeek's fields */
	uint32 nfields; /* that the latest directive names; 0 before the first */
	SfFieldSpan fields[SF_MAX_W3C_FIELDS + 1]; /* of one line; the last is never present */
	int field_of[FLEXIBLE_ARRAY_MEMBER];       /* for each column */
} W3cState;

/* The names in a line if it is a #Fields: or #fields, or else NIL. There may be one too many. */
List *
sf_w3c_field_names(const char *line, size_t len)
{
	const char *end = line + len;
	List *names = NIL;
	char separator;

	if (len < strlen(DIRECTIVE) || pg_strncasecmp(line, DIRECTIVE, strlen(ZEEK_DIRECTIVE)) != 0)
		return NIL;
	separator = line[strlen(ZEEK_DIRECTIVE)];
	if (separator != ':' && (line[1] != 'f' || strchr("\t,;|", separator) == NULL))
		return NIL;
	for (const char *p = line + strlen(DIRECTIVE);
		 p < end && list_length(names) <= SF_MAX_W3C_FIELDS; p++)
	{
		const char *start = p;

		while (p < end && (separator == ':' ? !sf_is_pad(*p) : *p != separator))
			p++;
		if (p > start)
			names = lappend(names, pnstrdup(start, p - start));
	}
	return names;
}

/* The SQL types that a line gives if it is Zeek's #types, with NULL where the values must tell. */
List *
sf_zeek_column_types(const char *line)
{
	static const char by_values[] = " count int port double interval bool ";
	char *directive = strncmp(line, ZEEK_TYPES, strlen(ZEEK_TYPES)) == 0
						  ? psprintf(ZEEK_DIRECTIVE "%s", line + strlen(ZEEK_TYPES))
						  : "";
	List *types = sf_w3c_field_names(directive, strlen(directive));
	ListCell *cell;

	foreach (cell, types)
		if (strcmp(lfirst(cell), "time") == 0)
			lfirst(cell) = "timestamptz";
		else
			lfirst(cell) =
				strstr(by_values, psprintf(" %s ", (char *) lfirst(cell))) ? NULL : "text";
	return types;
}

/* Steps over what is neither a letter nor a digit. */
static const char *
skip_punctuation(const char *p)
{
	while (*p != '\0' && !IS_HIGHBIT_SET(*p) && !isalnum((unsigned char) *p))
		p++;
	return p;
}

/* Are two names the same but for case and punctuation, like cs(User-Agent) and cs_user_agent? */
static bool
names_agree(const char *a, const char *b)
{
	for (;; a++, b++)
	{
		a = skip_punctuation(a);
		b = skip_punctuation(b);
		if (*a == '\0' || pg_ascii_tolower(*a) != pg_ascii_tolower(*b))
			return *a == *b;
	}
}

/* The field that a column takes, or SF_MAX_W3C_FIELDS. An exact name comes before a similar one. */
static int
find_field(List *names, const SfColumnOptions *column)
{
	int found = SF_MAX_W3C_FIELDS;
	ListCell *wanted;
	ListCell *name;

	foreach (wanted, column->header_names)
		foreach (name, names)
		{
			if (strcmp(lfirst(name), lfirst(wanted)) == 0)
				return foreach_current_index(name);
			if (found == SF_MAX_W3C_FIELDS && names_agree(lfirst(name), lfirst(wanted)))
				found = foreach_current_index(name);
		}
	return found;
}

/* Follows a directive. */
static SfVerdict
read_directive(SfReader *reader, const char *text, uint32 len, SfFault *fault)
{
	W3cState *state = reader->state;
	List *names = sf_w3c_field_names(text, len);

	if (list_length(names) > SF_MAX_W3C_FIELDS)
	{
		sf_set_fault(fault, SF_FAULT_FILE_STRUCTURE, DIRECTIVE " names more than %d fields",
					 SF_MAX_W3C_FIELDS);
		return SF_RECORD_FAULTY;
	}
	if (names != NIL && (text[strlen(ZEEK_DIRECTIVE)] != ':') == state->is_zeek)
	{
		state->separator = text[strlen(ZEEK_DIRECTIVE)];
		state->nfields = list_length(names);
		for (int i = 0; i < reader->options->ncolumns; i++)
			state->field_of[i] = find_field(names, &reader->options->columns[i]);
	}
	list_free_deep(names);
	return SF_RECORD_DROPPED;
}

/* Splits a line of Zeek's, as the functions of core/split_words.h do. */
static uint32
split_at_separators(W3cState *state, const char *text, uint32 len)
{
	char separator = state->separator;
	uint32 count = 0;

	for (uint32 at = 0; at <= len && count++ < state->nfields;)
	{
		uint32 end =
			(uint32) (sf_find_byte(text + at, text + len, separator, separator, separator) - text);

		state->fields[count - 1] =
			sf_make_span(at, sf_spells(text + at, end - at, ZEEK_EMPTY) ? at : end, false);
		at = end + 1;
	}
	return count;
}

/* An SfLineSplitter. Where tabs separate the fields, as at CloudFront, a space is data. */
static SfVerdict
split_entry(SfReader *reader, const char *text, uint32 len, SfFieldSpan *spans, SfFault *fault)
{
	W3cState *state = reader->state;
	uint32 count = 0;

	if (text[0] == '#')
		return read_directive(reader, text, len, fault);
	if (state->nfields == 0)
	{
		sf_set_fault(fault, SF_FAULT_MALFORMED, "no %s line comes before this one",
					 state->is_zeek ? ZEEK_DIRECTIVE : DIRECTIVE);
		fault->hint = "If the log does not name its fields, give log_format a template.";
		return SF_RECORD_FAULTY;
	}

	if (state->is_zeek)
		count = split_at_separators(state, text, len);
	else
		count = (memchr(text, '\t', len) != NULL ? sf_split_at_tabs : sf_split_words)(
			text, len, state->fields, state->nfields);
	if (count < state->nfields)
		memset(state->fields + count, 0, sizeof(SfFieldSpan) * (state->nfields - count));
	for (int i = 0; i < state->batch.nspans; i++)
		spans[i] = state->fields[state->field_of[i]];
	return sf_check_word_count(reader, count, state->nfields, fault);
}

/* SfFormat's begin. */
void
sf_begin_w3c(SfReader *reader)
{
	int ncolumns = reader->options->ncolumns;
	W3cState *state = reader->state;

	if (state == NULL)
	{
		state = sf_create_line_state(reader, sizeof(W3cState) + sizeof(int) * ncolumns);
		for (int i = 0; i < ncolumns; i++)
			state->batch.span_of[i] = i;
		state->is_zeek = strcmp(reader->options->log_format, SF_ZEEK_LOG) == 0;
		sf_prepare_line_batch(reader, split_entry, ncolumns);
	}
	state->nfields = 0;
	reader->sequential = reader->hides_fields = true;
	sf_begin_line_file(reader);
}
