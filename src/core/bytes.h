/*
 * bytes.h
 *		Loading bytes as words and vectors, and telling what they are.
 */
#ifndef SF_CORE_BYTES_H
#define SF_CORE_BYTES_H

#include <string.h>

#include <simde/x86/sse2.h>

#include "core/fields.h"

#define SF_LIKELY(condition) __builtin_expect((condition), 1)
#define SF_UNLIKELY(condition) __builtin_expect((condition), 0)

/* A word with this value in each byte. */
#define SF_BYTES(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Eight bytes from any address. */
SF_INLINE uint64_t
sf_load_word(const void *from)
{
	uint64_t word;

	memcpy(&word, from, sizeof(word));
	return word;
}

/* Sixteen bytes from any address. */
SF_INLINE simde__m128i
sf_load_vector(const void *from)
{
	simde__m128i vector;

	memcpy(&vector, from, sizeof(vector));
	return vector;
}

/* isdigit, whatever the locale. */
SF_INLINE bool
sf_is_digit(char c)
{
	return (uint8_t) (c - '0') <= 9;
}

/* isspace, whatever the locale. */
SF_INLINE bool
sf_is_space(char c)
{
	return c == ' ' || (uint8_t) (c - '\t') <= '\r' - '\t';
}

/* Is this an ASCII letter? */
SF_INLINE bool
sf_is_letter(char c)
{
	return (uint8_t) ((c | ('a' - 'A')) - 'a') <= 'z' - 'a';
}

/* Which bytes lie in the count values from first on? */
SF_INLINE simde__m128i
sf_bytes_in_range(simde__m128i bytes, char first, int count)
{
	return simde_mm_cmplt_epi8(simde_mm_add_epi8(bytes, simde_mm_set1_epi8((int8_t) (128 - first))),
							   simde_mm_set1_epi8((int8_t) (count - 128)));
}

/* A bit for each of the 16 bytes from text on that is this one. */
SF_INLINE uint32_t
sf_places_of(char byte, const char *text)
{
	return (uint32_t) simde_mm_movemask_epi8(
		simde_mm_cmpeq_epi8(sf_load_vector(text), simde_mm_set1_epi8(byte)));
}

/* The same for digits. */
SF_INLINE uint32_t
sf_digit_bits(const char *text)
{
	return (uint32_t) simde_mm_movemask_epi8(sf_bytes_in_range(sf_load_vector(text), '0', 10));
}

#endif
