/*
 * escape.c
 *		Escaping the bytes of a value that csv, text or JSON give a meaning to.
 */
#include "core/escape.h"

/* Baseline x86-64 cannot shuffle bytes, so a few functions are compiled for newer processors. */
#if defined(__x86_64__) && !defined(SIMDE_NO_NATIVE)
#include <tmmintrin.h>
#define WITH_SHUFFLE __attribute__((target("ssse3,popcnt")))
#endif

#define LAST_CONTROL 0x1f

/* A set of the given bytes, which may repeat. It also holds NUL, which no text does. */
SfByteSet
sf_byte_set(char a, char b, char c, char d, bool controls)
{
	const char members[] = {a, b, c, d};
	SfByteSet set;

	for (int i = 0; i < 4; i++)
		memset(set.members[i], members[i], sizeof(set.members[i]));
	memset(set.last_control, controls ? LAST_CONTROL : 0, sizeof(set.last_control));
	return set;
}

/* The escapes between the quotes of a csv field. */
SfEscapes
sf_csv_escapes(char quote, char escape)
{
	SfEscapes escapes = {.candidates = sf_byte_set(quote, quote, escape, escape, false),
						 .prefix = escape};

	escapes.letters[(uint8_t) quote] = quote;
	escapes.letters[(uint8_t) escape] = escape;
	return escapes;
}

/* The backslash escapes that text and JSON share, and one for the byte that ends a value. */
static SfEscapes
backslash_escapes(char end)
{
	SfEscapes escapes = {.candidates = sf_byte_set(end, end, '\\', '\\', true), .prefix = '\\'};

	escapes.letters[(uint8_t) end] = end;
	for (int i = 0; i < 6; i++)
		escapes.letters[(uint8_t) "\b\f\n\r\t\\"[i]] = "bfnrt\\"[i];
	return escapes;
}

/* The escapes of COPY's text format. */
SfEscapes
sf_text_escapes(char delimiter)
{
	SfEscapes escapes = backslash_escapes(delimiter);

	escapes.letters['\v'] = 'v';
	return escapes;
}

/* The escapes of a JSON string. */
SfEscapes
sf_json_escapes(void)
{
	SfEscapes escapes = backslash_escapes('"');

	for (int byte = 0; byte <= LAST_CONTROL; byte++)
		if (escapes.letters[byte] == 0)
			escapes.letters[byte] = 'u';
	escapes.hex_controls = true;
	return escapes;
}

/* Writes one byte, escaped if it has to be. */
SF_INLINE char *
put_byte(char *restrict out, char byte, const SfEscapes *escapes)
{
	char letter = escapes->letters[(uint8_t) byte];

	if (letter == 0)
	{
		*out = byte;
		return out + 1;
	}
	out[0] = escapes->prefix;
	out[1] = letter;
	if (__builtin_expect(letter != 'u' || !escapes->hex_controls, 1))
		return out + 2;
	out[2] = out[3] = '0';
	out[4] = (char) ('0' + (byte >> 4));
	out[5] = "0123456789abcdef"[byte & 15];
	return out + 6;
}

/* Does what sf_escape does, a byte at a time. */
char *
sf_escape_plain(char *out, const char *text, size_t len, const SfEscapes *escapes)
{
	for (size_t i = 0; i < len; i++)
		out = put_byte(out, text[i], escapes);
	return out;
}

/* Escapes 16 bytes, one candidate after another. It reads and overwrites up to 16 more. */
SF_INLINE char *
escape_block(char *restrict out, const char *text, const SfEscapes *escapes)
{
	/* Byte i belongs at out + i, so out moves on by what each escape adds. */
	for (uint32_t found = sf_copy_16(out, text, &escapes->candidates); found != 0;
		 found &= found - 1)
	{
		size_t i = (size_t) __builtin_ctz(found);
		char *next = put_byte(out + i, text[i], escapes);

		memcpy(next, text + i + 1, 16);
		out = next - i - 1;
	}
	return out + 16;
}

#ifdef WITH_SHUFFLE

/* For each mask of 8 bytes, the shuffle that puts byte 8 before those whose bit is set. */
static uint8_t insertions[256][16];

static void
fill_insertions(void)
{
	for (int mask = 0; mask < 256; mask++)
		for (uint8_t bit = 0, len = 0; bit < 8; bit++)
		{
			if ((mask >> bit) & 1)
				insertions[mask][len++] = 8;
			insertions[mask][len++] = bit;
		}
}

/* Writes the low 8 bytes of a vector with its ninth, the prefix, before each marked one. */
WITH_SHUFFLE SF_INLINE char *
insert_prefixes(char *out, __m128i bytes, uint32_t mask)
{
	_mm_storeu_si128((void *) out, _mm_shuffle_epi8(bytes, sf_load_vector(insertions[mask])));
	return out + 8 + __builtin_popcount(mask);
}

/*
 * Escapes a multiple of 16 bytes, in a time that does not depend on how many of them are quotes or
 * backslashes. Those only get the prefix. A block with a control character goes the other way.
 *
 *	say "hi"	the bytes
 *	....1..1	the mask
 *	0123845687	the shuffle
 */
WITH_SHUFFLE static char *
escape_by_shuffles(char *restrict out, const char *text, size_t len, const SfEscapes *escapes)
{
	__m128i prefixes = _mm_set1_epi8(escapes->prefix);
	__m128i last_control = sf_load_vector(escapes->candidates.last_control);

	if (insertions[1][0] == 0)
		fill_insertions();
	for (const char *end = text + len; text < end; text += 16)
	{
		__m128i bytes = sf_load_vector(text);
		uint32_t found = sf_find_members(bytes, &escapes->candidates);

		if (found == 0 ||
			_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(bytes, last_control), bytes)) != 0)
			out = escape_block(out, text, escapes);
		else
		{
			out = insert_prefixes(out, _mm_unpacklo_epi64(bytes, prefixes), found & 0xff);
			out = insert_prefixes(out, _mm_unpackhi_epi64(bytes, prefixes), found >> 8);
		}
	}
	return out;
}

#endif

/* Writes a value with its escapes, and returns the end of what it wrote. */
char *
sf_escape(char *out, const char *text, size_t len, const SfEscapes *escapes)
{
	size_t in_blocks = len < 32 ? 0 : len / 16 * 16 - 16;
	size_t done = 0;

#ifdef WITH_SHUFFLE
	if (in_blocks > 0 && __builtin_cpu_supports("ssse3") && __builtin_cpu_supports("popcnt"))
	{
		out = escape_by_shuffles(out, text, in_blocks, escapes);
		done = in_blocks;
	}
#endif
	for (; done < in_blocks; done += 16)
		out = escape_block(out, text + done, escapes);
	return sf_escape_plain(out, text + done, len - done, escapes);
}
