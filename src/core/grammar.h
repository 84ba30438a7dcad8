/*
 * grammar.h
 *		The rules of csv and text that the splitters share with each other and with their callers.
 *
 * No rule here reads beyond the end of the line that it starts in.
 */
#ifndef SF_CORE_GRAMMAR_H
#define SF_CORE_GRAMMAR_H

#include <string.h>

#include "core/split.h"

/* Does the line at p begin with this prefix, which holds no line break? */
SF_INLINE bool
sf_starts_with(const char *p, const char *prefix, uint32_t len)
{
	for (uint32_t i = 0; i < len; i++)
		if (p[i] != prefix[i])
			return false;
	return true;
}

/* Does a backslash take the next byte with it? */
static inline bool
sf_has_backslashes(const SfDialect *dialect)
{
	return dialect->backslashes || dialect->escapes_anywhere;
}

/* Is the quote that opens a field closed by its last byte, and not before? */
static inline bool
sf_is_well_quoted(const SfDialect *dialect, const char *p, const char *end)
{
	for (p++; p < end; p++)
	{
		if (p + 1 < end && ((*p == '\\' && sf_has_backslashes(dialect)) ||
							(*p == dialect->escape && (p[1] == dialect->quote || p[1] == *p))))
			p++;
		else if (*p == dialect->quote)
			break;
	}
	return p == end - 1;
}

/* Does a field end at p, or after nothing but padding? */
static inline bool
sf_at_field_end(const SfDialect *dialect, const char *p)
{
	for (;; p++)
	{
		if (*p == '\n' || *p == '\r' ||
			sf_starts_with(p, dialect->delimiter, dialect->delimiter_len))
			return true;
		if (!dialect->padded || !sf_is_pad(*p))
			return false;
	}
}

/* Does a field start at p or, if padded, before nothing but padding? Lines start at data. */
static inline bool
sf_at_field_start(const SfDialect *dialect, const char *data, const char *p, bool padded)
{
	uint32_t len = dialect->delimiter_len;

	for (; p > data; p--)
	{
		if (p[-1] == dialect->eol ||
			(p - data >= len && sf_starts_with(p - len, dialect->delimiter, len)))
			return true;
		if (!padded || !sf_is_pad(p[-1]))
			return false;
	}
	return true;
}

/* Would the quote at p open its field, if it were outside quotes? No byte before it is escaped. */
static inline bool
sf_quote_may_open(const SfDialect *dialect, const char *data, const char *p)
{
	return sf_at_field_start(dialect, data, p, dialect->padded) ||
		   (dialect->formulas && p[-1] == '=' &&
			sf_at_field_start(dialect, data, p - 1, dialect->padded));
}

/*
 * Do only spaces and tabs stand before the quote at p, which does not open its field? Nobody can
 * then tell whether it was meant to.
 */
static inline bool
sf_quote_is_indented(const SfDialect *dialect, const char *data, const char *p)
{
	return p > data && sf_is_pad(p[-1]) && sf_at_field_start(dialect, data, p, true);
}

/* Does a quote in the middle of a field open quoting, as in COPY? */
SF_INLINE bool
sf_quotes_open_anywhere(const SfDialect *dialect)
{
	return dialect->stray_quotes != SF_STRAY_KEEP && dialect->stray_quotes != SF_STRAY_LITERAL;
}

/* Is a quote that closes before its field's end odd? */
SF_INLINE bool
sf_minds_stray_close(const SfDialect *dialect)
{
	return dialect->stray_quotes == SF_STRAY_KEEP || dialect->stray_quotes == SF_STRAY_ERROR;
}

/* Is a quote that opens after its field's start odd? */
SF_INLINE bool
sf_minds_stray_open(const SfDialect *dialect)
{
	return dialect->stray_quotes == SF_STRAY_WARN || dialect->stray_quotes == SF_STRAY_ERROR;
}

/* Can sf_ends_in_quotes be used? It must be able to tell what a quote is from the bytes before. */
static inline bool
sf_can_read_backwards(const SfDialect *dialect)
{
	return dialect->quoting && dialect->stray_quotes == SF_STRAY_KEEP &&
		   dialect->escape == dialect->quote && strchr(" \t\r\n", dialect->quote) == NULL &&
		   dialect->delimiter_len == 1 && dialect->comment_len == 0 && !dialect->escapes_anywhere;
}

/*
 * Is a quote open after some lines, given whether one was before them? A run of an even number of
 * quotes changes nothing. An odd run where a field may start opens or closes. Any other odd run
 * either closes or is data, so nothing before it matters, and the search mostly ends at once.
 */
static inline bool
sf_ends_in_quotes(const SfDialect *dialect, const char *data, size_t len, bool inside)
{
	bool flipped = false;
	const char *last;

	while ((last = memrchr(data, dialect->quote, len)) != NULL)
	{
		const char *first = last;

		while (first > data && first[-1] == dialect->quote)
			first--;
		if ((last - first) % 2 == 0)
		{
			if (!sf_quote_may_open(dialect, data, first))
				return flipped;
			flipped = !flipped;
		}
		len = (size_t) (first - data);
	}
	return inside != flipped;
}

/* After a backslash, does c begin the number of a byte? */
SF_INLINE bool
sf_starts_byte_escape(char c)
{
	return c == 'x' || (c >= '0' && c <= '7');
}

/* What c stands for after a backslash, if it does not begin a number. */
SF_INLINE char
sf_unescape_letter(char c)
{
	static const char controls[256] = {
		['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t', ['v'] = '\v'};
	char control = controls[(unsigned char) c];

	if (control != 0)
		return control;
	return c;
}

/* Empties a split that is about to be made of len bytes. A count has no use for two bitmaps. */
static inline void
sf_clear_split(SfSplit *out, uint32_t len, bool is_count)
{
	size_t bitmap_size = ((size_t) len + 63) / 64 * sizeof(uint64_t);

	*out =
		(SfSplit){.seps = out->seps, .coded = out->coded, .odd = out->odd, .foreign = out->foreign};
	memset(out->foreign, 0, bitmap_size);
	if (is_count)
		return;
	memset(out->coded, 0, bitmap_size);
	memset(out->odd, 0, bitmap_size);
}

/* Forgets the separators after the last record end, and sets out->end. */
static inline void
sf_drop_open_record(const SfDialect *dialect, const char *data, SfSplit *out)
{
	while (out->nseps > 0 && data[out->seps[out->nseps - 1]] != dialect->eol)
		out->nseps--;
	out->end = out->nseps > 0 ? out->seps[out->nseps - 1] + 1 : 0;
}

#endif
