/*
 * split_words.c
 *		Splitting a line into fields that runs of blanks separate, or single tabs.
 */
#include "core/split_words.h"

#include "core/find_byte.h"

#define BLOCK_SIZE 64

/* Reads the field that starts at an offset and that a tab or also ends. Returns its end. */
static uint32_t
read_field(const char *text, uint32_t start, uint32_t len, char also, SfFieldSpan *span)
{
	uint32_t at = start + 1;
	bool doubled = false;

	for (; start < len && text[start] == '"' && at < len; at++)
	{
		if (text[at] != '"')
			continue;
		if (++at == len || text[at] == '\t' || text[at] == also)
		{
			*span = sf_make_span(start + 1, at - 1, doubled);
			return at;
		}
		if (text[at] != '"')
			break;
		doubled = true;
	}
	at = (uint32_t) (sf_find_byte(text + start, text + len, '\t', also, also) - text);
	*span = sf_make_span(start, at, false);
	return at;
}

uint32_t
sf_split_words_plain(const char *text, uint32_t len, SfFieldSpan *spans, uint32_t max)
{
	uint32_t count = 0;

	for (uint32_t at = 0; at < len; at++)
	{
		if (text[at] == ' ' || text[at] == '\t')
			continue;
		if (count == max)
			return max + 1;
		at = read_field(text, at, len, ' ', &spans[count++]);
	}
	return count;
}

uint32_t
sf_split_at_tabs(const char *text, uint32_t len, SfFieldSpan *spans, uint32_t max)
{
	uint32_t count = 0;

	for (uint32_t at = 0; at <= len; at++)
	{
		if (count == max)
			return max + 1;
		at = read_field(text, at, len, '\t', &spans[count++]);
	}
	return count;
}

/* A bit for each of the 64 bytes at p that is a or b. */
SF_INLINE uint64_t
match_block(const char *p, char a, char b)
{
	uint64_t found = 0;

	for (int i = 0; i < BLOCK_SIZE; i += SF_VECTOR_SIZE)
		found |= (uint64_t) sf_match_bytes(p + i, a, b, b) << i;
	return found;
}

/*
 * Fields start and end where the mask of filled bytes changes:
 *
 *		text     " 2023   11  -1"
 *		filled    01111000110011
 *		starts    01000000100010
 *		ends      000001000010001
 */
uint32_t
sf_split_words(const char *text, uint32_t len, SfFieldSpan *spans, uint32_t max)
{
	uint32_t count = 0;
	uint32_t open_start = 0; /* of a field that began in an earlier block */
	uint64_t is_open = 0;

	for (uint32_t base = 0; base <= len; base += BLOCK_SIZE)
	{
		uint64_t within = len - base < BLOCK_SIZE ? (UINT64_C(1) << (len - base)) - 1 : UINT64_MAX;
		uint64_t filled = ~match_block(text + base, ' ', '\t') & within;
		uint64_t starts = filled & ~(filled << 1 | is_open);
		uint64_t ends = ~filled & (filled << 1 | is_open);

		if ((match_block(text + base, '"', '"') & starts) != 0)
			return sf_split_words_plain(text, len, spans, max);
		for (; ends != 0; ends &= ends - 1, is_open = 0)
		{
			uint32_t start = is_open ? open_start : base + (uint32_t) __builtin_ctzll(starts);

			if (count == max)
				return max + 1;
			spans[count++] = sf_make_span(start, base + (uint32_t) __builtin_ctzll(ends), false);
			starts &= starts - 1 + is_open;
		}
		if (starts != 0)
			open_start = base + (uint32_t) __builtin_ctzll(starts);
		is_open = filled >> (BLOCK_SIZE - 1);
	}
	return count;
}

/* Writes a quoted field with one quote for each two, and returns the end of that. */
char *
sf_undouble_quotes(const char *p, const char *end, char *out)
{
	for (; p < end; p += *p == '"' ? 2 : 1)
		*out++ = *p;
	return out;
}
