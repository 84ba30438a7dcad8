/*
 * find_byte.h
 *		Searching short stretches of text, where a call to memchr would cost more than the search.
 *
 * The text must be followed by SF_PADDING readable bytes.
 */
#ifndef SF_CORE_FIND_BYTE_H
#define SF_CORE_FIND_BYTE_H

#include "core/bytes.h"

#define SF_VECTOR_SIZE 16

/* A bit for each of the 16 bytes at p that is a, b or c. They need not differ. */
SF_INLINE uint32_t
sf_match_bytes(const char *p, char a, char b, char c)
{
	simde__m128i bytes = sf_load_vector(p);

	return (uint32_t) simde_mm_movemask_epi8(
		simde_mm_or_si128(simde_mm_or_si128(simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(a)),
											simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(b))),
						  simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(c))));
}

/* The first byte from p on that is a, b or c; end if there is none before it. */
SF_INLINE const char *
sf_find_byte(const char *p, const char *end, char a, char b, char c)
{
	for (; p < end; p += SF_VECTOR_SIZE)
	{
		uint32_t found = sf_match_bytes(p, a, b, c);

		if (found != 0)
		{
			p += __builtin_ctz(found);
			break;
		}
	}
	return p < end ? p : end;
}

#endif
