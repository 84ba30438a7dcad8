/*
 * kernel_plain.c
 *		The splitter, a byte at a time.
 *
 * It states the grammar that the vector kernels are tested against, and serves the dialects that
 * their masks cannot express.
 */
#include "core/grammar.h"

typedef struct Walk
{
	const SfDialect *dialect;
	const char *data;
	size_t len;
	size_t pos;
	bool at_record_start;
	bool at_field_start; /* nothing but padding so far */
	bool at_formula;     /* nothing but that and an = */
	bool quoted;
	bool coded;
	SfSplit *split; /* NULL if only a summary is wanted */
	SfLineSummary summarize;
} Walk;

/* Sets bit i. */
static void
set_bit(uint64_t *bitmap, size_t i)
{
	bitmap[i / 64] |= UINT64_C(1) << (i % 64);
}

/* Notes that the byte at pos needs a closer look. */
static void
mark_odd(Walk *walk, size_t pos)
{
	if (walk->split == NULL)
		return;
	set_bit(walk->split->odd, pos);
	walk->split->any_odd = true;
}

/* Passes over n bytes of a record. */
static void
take(Walk *walk, size_t n)
{
	for (; n > 0; n--, walk->pos++)
	{
		signed char c = (signed char) walk->data[walk->pos];

		walk->summarize.nlines += c == walk->dialect->eol;
		if (c <= 0 && walk->split != NULL)
		{
			set_bit(walk->split->foreign, walk->pos);
			walk->split->any_foreign = true;
		}
	}
}

/* Passes over a delimiter or an eol byte. */
static void
take_separator(Walk *walk, bool ends_record)
{
	SfSplit *split = walk->split;

	if (split != NULL)
	{
		split->seps[split->nseps++] = (uint32_t) walk->pos;
		split->nrecords += ends_record;
		split->any_coded |= walk->coded;
		if (walk->coded)
			set_bit(split->coded, walk->pos);
	}
	take(walk, ends_record ? 1 : walk->dialect->delimiter_len);
	if (ends_record && walk->summarize.first_end == 0)
		walk->summarize.first_end = walk->pos;
	walk->at_record_start = ends_record;
	walk->at_field_start = true;
	walk->at_formula = walk->coded = false;
}

/* The value of a digit in base 8 or 16, or -1. */
static int
digit_value(char c, int base)
{
	int letter = c | 0x20;
	int value = base;

	if (c >= '0' && c <= '9')
		value = c - '0';
	else if (letter >= 'a' && letter <= 'f')
		value = letter - 'a' + 10;
	return value < base ? value : -1;
}

/* Reads the escape whose backslash is just before p, and returns how many bytes it has after it. */
static size_t
read_escape(const char *p, const char *end, char *byte)
{
	int base = *p == 'x' ? 16 : 8;
	size_t first = *p == 'x' ? 1 : 0;
	size_t n = first;
	int value = 0;

	for (; n < 3 && p + n < end && digit_value(p[n], base) >= 0; n++)
		value = value * base + digit_value(p[n], base);
	if (n == first)
	{
		*byte = sf_unescape_letter(*p);
		return 1;
	}
	*byte = (char) value;
	return n;
}

/* Passes over a backslash and what it takes with it. */
static void
take_backslash(Walk *walk)
{
	const char *next = walk->data + walk->pos + 1;
	char byte;

	walk->summarize.marker |= *next == '.';
	if (*next == '.' || sf_starts_byte_escape(*next))
		mark_odd(walk, walk->pos + 1);
	walk->coded = true;
	take(walk, 1 + read_escape(next, walk->data + walk->len, &byte));
}

/* The same under escapes_anywhere, where \0 is the only byte that has a number. */
static void
take_escaped_byte(Walk *walk)
{
	if (walk->data[walk->pos + 1] == '0')
		mark_odd(walk, walk->pos + 1);
	walk->coded = true;
	walk->at_record_start = walk->at_field_start = walk->at_formula = false;
	take(walk, 2);
}

/* Does the byte at p, inside quotes, stand for the one after it? */
static bool
escapes_next(const SfDialect *dialect, const char *p, const char *end)
{
	return *p == dialect->escape && p + 1 < end &&
		   (p[1] == dialect->quote || p[1] == dialect->escape);
}

/* One step inside quotes. */
static void
step_quoted(Walk *walk)
{
	const SfDialect *dialect = walk->dialect;
	const char *p = walk->data + walk->pos;

	if (escapes_next(dialect, p, walk->data + walk->len))
	{
		take(walk, 2);
		return;
	}
	take(walk, 1);

	/* COPY takes a closing quote that is a line break for the line's end, and so never finds it. */
	if (*p != dialect->quote || *p == '\n' || *p == '\r')
		return;
	if (sf_at_field_end(dialect, p + 1))
		walk->quoted = false;
	else if (dialect->stray_quotes != SF_STRAY_LITERAL)
	{
		walk->quoted = false;
		if (sf_minds_stray_close(dialect))
			mark_odd(walk, walk->pos);
	}
}

/* Passes over the line break that is not the dialect's eol. */
static void
take_other_break(Walk *walk)
{
	const char *p = walk->data + walk->pos;

	if (*p == '\n')
		mark_odd(walk, walk->pos);
	else if (p[1] != '\r' && p[1] != '\n')
		mark_odd(walk, walk->pos + 1);
	if (*p == '\r' && walk->split != NULL)
		walk->split->any_cr = true;
	take(walk, 1);
}

/* One step outside quotes. */
static void
step_unquoted(Walk *walk)
{
	const SfDialect *dialect = walk->dialect;
	const char *p = walk->data + walk->pos;
	bool may_open = walk->at_field_start || walk->at_formula;

	/* The LF of a CRLF ends the line even if LF is the quote. */
	bool is_quote =
		dialect->quoting && *p == dialect->quote && !(*p == '\n' && walk->pos > 0 && p[-1] == '\r');

	walk->at_record_start = false;
	walk->at_formula = walk->at_field_start && dialect->formulas && *p == '=';
	walk->at_field_start = walk->at_field_start && dialect->padded && sf_is_pad(*p);

	if (is_quote && !may_open &&
		(sf_minds_stray_open(dialect) ||
		 (dialect->stray_quotes == SF_STRAY_KEEP && sf_quote_is_indented(dialect, walk->data, p))))
		mark_odd(walk, walk->pos);

	if (is_quote && (may_open || sf_quotes_open_anywhere(dialect)))
	{
		walk->quoted = walk->coded = true;
		take(walk, 1);
	}
	else if (*p == dialect->eol)
		take_separator(walk, true);
	else if (*p == '\n' || *p == '\r')
		take_other_break(walk);
	else if (sf_starts_with(p, dialect->delimiter, dialect->delimiter_len))
		take_separator(walk, false);
	else if (dialect->backslashes && *p == '\\')
		take_backslash(walk);
	else
		take(walk, 1);
}

/* Passes over a comment line, if one starts here. */
static bool
skip_comment(Walk *walk)
{
	const SfDialect *dialect = walk->dialect;

	if (!walk->at_record_start || dialect->comment_len == 0 ||
		!sf_starts_with(walk->data + walk->pos, dialect->comment, dialect->comment_len))
		return false;
	while (walk->data[walk->pos] != dialect->eol)
		walk->pos++;
	if (walk->split != NULL)
		walk->split->any_comment = true;
	take_separator(walk, true);
	return true;
}

/* Walks all the lines, and writes what it finds to split unless that is NULL. */
static SfLineSummary
walk_lines(const SfDialect *dialect, const char *data, size_t len, bool inside, SfSplit *split)
{
	Walk walk = {.dialect = dialect,
				 .data = data,
				 .len = len,
				 .at_record_start = !inside,
				 .at_field_start = !inside,
				 .quoted = inside && dialect->quoting,
				 .split = split};

	while (walk.pos < len)
	{
		if (skip_comment(&walk))
			continue;
		if (dialect->escapes_anywhere && data[walk.pos] == '\\')
			take_escaped_byte(&walk);
		else if (walk.quoted)
			step_quoted(&walk);
		else
			step_unquoted(&walk);
	}
	walk.summarize.inside = !walk.at_record_start;
	return walk.summarize;
}

/* See SfKernel. */
static void
plain_split(const SfDialect *dialect, const char *data, uint32_t len, SfSplit *out)
{
	sf_clear_split(out, len, false);
	out->nlines = (uint32_t) walk_lines(dialect, data, len, false, out).nlines;
	sf_drop_open_record(dialect, data, out);
}

/* See SfKernel. */
static SfLineSummary
plain_summarize(const SfDialect *dialect, const char *data, size_t len, bool inside)
{
	return walk_lines(dialect, data, len, inside, NULL);
}

/* Decodes a field of the text format. */
static char *
unescape(const char *p, const char *end, char *out)
{
	while (p < end)
	{
		char c = *p++;

		if (c == '\\' && p < end)
			p += read_escape(p, end, &c);
		*out++ = c;
	}
	return out;
}

/* What c stands for after a backslash, under escapes_anywhere. */
static char
unescape_mysql_letter(char c)
{
	if (c == '0' || c == 'Z')
		return c == '0' ? '\0' : '\x1a';
	if (c == 'f' || c == 'v')
		return c;
	return sf_unescape_letter(c);
}

/* Returns the quote that opens a field at its start, or NULL. */
static const char *
opening_quote(const SfDialect *dialect, const char *p, const char *end)
{
	while (p < end && *p != dialect->quote && dialect->padded && sf_is_pad(*p))
		p++;
	p += p < end && dialect->formulas && *p == '=';
	return p < end && *p == dialect->quote ? p : NULL;
}

/* Decodes a csv field that holds a quote, or under escapes_anywhere a backslash. */
static char *
unquote(const SfDialect *dialect, const char *p, const char *end, char *out)
{
	const char *first_quote = opening_quote(dialect, p, end);
	const char *last_quote = memrchr(p, dialect->quote, (size_t) (end - p));
	bool quoted = false;

	for (; p < end; p++)
	{
		if (dialect->escapes_anywhere && *p == '\\' && p + 1 < end)
			*out++ = unescape_mysql_letter(*++p);
		else if (quoted && escapes_next(dialect, p, end))
			*out++ = *++p;
		else if (dialect->quoting && *p == dialect->quote &&
				 (quoted ? p == last_quote || dialect->stray_quotes != SF_STRAY_LITERAL
						 : p == first_quote || sf_quotes_open_anywhere(dialect)))
			quoted = !quoted;
		else
			*out++ = *p;
	}
	return out;
}

/* Decodes one coded field, and returns its new length. */
uint32_t
sf_decode_plain(const SfDialect *dialect, const char *text, uint32_t len, char *out)
{
	const char *end = dialect->backslashes ? unescape(text, text + len, out)
										   : unquote(dialect, text, text + len, out);

	return (uint32_t) (end - out);
}

/* See SfKernel. */
static void
plain_decode(const SfDialect *dialect, const SfFields *fields, SfSelection selection, char *out)
{
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		fields->len[row] = sf_decode_plain(dialect, fields->text[row], fields->len[row], out);
		fields->text[row] = out;
		out += fields->len[row];
	}
}

/* It has no count: that would be no faster than its split. */
const SfKernel sf_kernel_plain = {
	.name = "plain", .split = plain_split, .summarize = plain_summarize, .decode = plain_decode};
