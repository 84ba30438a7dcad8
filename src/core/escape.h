/*
 * escape.h
 *		Finding and escaping the bytes of a value that csv, text or JSON give a meaning to.
 *
 * Unlike the splitter, this works on values that lie in the server's own buffers. Nothing may be
 * read beyond their ends, and most are shorter than a splitter's block. So it uses 16-byte vectors,
 * which every processor has, and is inlined into the loop over a row's values.
 */
#ifndef SF_CORE_ESCAPE_H
#define SF_CORE_ESCAPE_H

#include "core/bytes.h"

/* sf_escape makes at most this many bytes of one, and overwrites at most the slack after them. */
#define SF_ESCAPE_GROWTH 6
#define SF_ESCAPE_SLACK 16

/* A set of up to four bytes, and perhaps of all control characters. Each fills a vector. */
typedef struct SfByteSet
{
	uint8_t members[4][16];
	uint8_t last_control[16];
} SfByteSet;

/* How a format writes the bytes that it must escape. */
typedef struct SfEscapes
{
	SfByteSet candidates; /* holds every byte that has a letter */
	char prefix;
	char letters[256]; /* what follows the prefix in place of a byte; 0 if the byte stays */
	bool hex_controls; /* a control character with the letter u becomes \u00XX, as in JSON */
} SfEscapes;

extern SfByteSet sf_byte_set(char a, char b, char c, char d, bool controls);
extern SfEscapes sf_csv_escapes(char quote, char escape);
extern SfEscapes sf_text_escapes(char delimiter);
extern SfEscapes sf_json_escapes(void);
extern char *sf_escape(char *out, const char *text, size_t len, const SfEscapes *escapes);
extern char *sf_escape_plain(char *out, const char *text, size_t len, const SfEscapes *escapes);

/* A bit for each of 16 bytes that is in the set. */
SF_INLINE uint32_t
sf_find_members(simde__m128i bytes, const SfByteSet *set)
{
	simde__m128i found =
		simde_mm_cmpeq_epi8(simde_mm_min_epu8(bytes, sf_load_vector(set->last_control)), bytes);

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		found =
			simde_mm_or_si128(found, simde_mm_cmpeq_epi8(bytes, sf_load_vector(set->members[i])));
	return (uint32_t) simde_mm_movemask_epi8(found);
}

/* Copies 1 to 15 bytes as two parts that may overlap, and returns a vector of only those bytes. */
SF_INLINE simde__m128i
sf_copy_short(char *out, const char *text, size_t len)
{
	uint64_t words[2];
	uint32_t halves[2];

	if (len >= 8)
	{
		memcpy(&words[0], text, 8);
		memcpy(&words[1], text + len - 8, 8);
		memcpy(out, &words[0], 8);
		memcpy(out + len - 8, &words[1], 8);
		return simde_mm_set_epi64x((int64_t) words[0], (int64_t) words[1]);
	}
	if (len >= 4)
	{
		memcpy(&halves[0], text, 4);
		memcpy(&halves[1], text + len - 4, 4);
		memcpy(out, &halves[0], 4);
		memcpy(out + len - 4, &halves[1], 4);
		return simde_mm_set1_epi64x((int64_t) (halves[0] | (uint64_t) halves[1] << 32));
	}
	halves[0] = (uint8_t) (out[0] = text[0]) * 0x0101U;
	halves[0] |= (uint32_t) (uint8_t) (out[len / 2] = text[len / 2]) << 16;
	halves[0] |= (uint32_t) (uint8_t) (out[len - 1] = text[len - 1]) << 24;
	return simde_mm_set1_epi32((int32_t) halves[0]);
}

/* Copies 16 bytes, and returns a bit for each that is in the set. */
SF_INLINE uint32_t
sf_copy_16(char *out, const char *text, const SfByteSet *set)
{
	simde__m128i bytes = sf_load_vector(text);

	simde_mm_storeu_si128((void *) out, bytes);
	return sf_find_members(bytes, set);
}

/*
 * Copies a value that has no byte of the set. For any other it returns false, and what it has
 * written to the len bytes at out is of no use.
 */
SF_INLINE bool
sf_copy_if_free_of(char *restrict out, const char *text, size_t len, const SfByteSet *set)
{
	if (len < 16)
		return len == 0 || sf_find_members(sf_copy_short(out, text, len), set) == 0;
	for (size_t pos = 0; pos < len - 16; pos += 16)
		if (sf_copy_16(out + pos, text + pos, set) != 0)
			return false;
	return sf_copy_16(out + len - 16, text + len - 16, set) == 0;
}

#endif
