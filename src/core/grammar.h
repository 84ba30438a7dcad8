/*
 * grammar.h
 *		What the plain and the vector splitters share.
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

/* Empties a split that is about to be made of len bytes. */
static inline void
sf_clear_split(SfSplit *out, uint32_t len)
{
	size_t bitmap_size = ((size_t) len + 63) / 64 * sizeof(uint64_t);

	*out =
		(SfSplit){.seps = out->seps, .coded = out->coded, .odd = out->odd, .foreign = out->foreign};
	memset(out->coded, 0, bitmap_size);
	memset(out->odd, 0, bitmap_size);
	memset(out->foreign, 0, bitmap_size);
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
