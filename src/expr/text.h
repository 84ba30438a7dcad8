/*
 * text.h
 *		Searching strings, counting their characters and changing their case, for the text kernels.
 *
 * The database is in UTF-8 or in a single-byte encoding. In both, bytes that match a whole string
 * start at a character. Everything here reads up to SF_PADDING bytes past a string's end.
 */
#ifndef SF_EXPR_TEXT_H
#define SF_EXPR_TEXT_H

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/primnodes.h"

#include "column/compare.h"
#include "core/bytes.h"
#include "expr/kernel.h"

typedef struct SfString
{
	const char *text;
	uint32 len;
} SfString;

/* How a collation changes case. */
typedef enum SfCaseRule
{
	SF_CASE_UNKNOWN,    /* even ASCII letters change in their own way, as in Turkish */
	SF_CASE_LIKE_ASCII, /* strings of ASCII change as usual */
	SF_CASE_ASCII_ONLY  /* and no other character changes */
} SfCaseRule;

extern SfCaseRule sf_case_rule(Oid collation);
extern bool sf_literal_string(const Expr *expression, SfString *string);

static inline bool
sf_is_utf8(void)
{
	return GetDatabaseEncoding() == PG_UTF8;
}

SF_INLINE SfString
sf_string_at(const SfVector *vector, size_t row)
{
	return (SfString){vector->text[row], vector->len[row]};
}

SF_INLINE void
sf_set_string(SfCall *call, size_t row, SfString string)
{
	call->result->text[row] = string.text;
	call->result->len[row] = string.len;
}

/* A bit for each of the first count bytes of 16. */
SF_INLINE uint32
sf_first_bytes(Size count)
{
	return count >= 16 ? 0xFFFF : (1U << count) - 1;
}

/* Returns where a string first holds a part, or NULL. The part's two ends rule most places out. */
SF_INLINE const char *
sf_find_part(SfString string, SfString part)
{
	const char *end = string.text + string.len;
	uint32 last = part.len - 1;

	if (part.len == 0)
		return string.text;
	for (const char *text = string.text; end - text > (ptrdiff_t) last; text += 32)
	{
		uint32 places =
			(sf_places_of(part.text[0], text) & sf_places_of(part.text[last], text + last)) |
			(sf_places_of(part.text[0], text + 16) &
			 sf_places_of(part.text[last], text + last + 16))
				<< 16;

		for (; places != 0; places &= places - 1)
		{
			const char *place = text + __builtin_ctz(places);

			if (end - place > (ptrdiff_t) last && sf_same_bytes(place, part.text, part.len))
				return place;
			CHECK_FOR_INTERRUPTS();
		}
	}
	return NULL;
}

/*
 * Moves past a string's next delimiter, and sets field to what came before. Fails after the last.
 */
SF_INLINE bool
sf_next_field(SfString *rest, SfString delimiter, SfString *field)
{
	const char *place = sf_find_part(*rest, delimiter);

	CHECK_FOR_INTERRUPTS();
	*field = (SfString){rest->text, place != NULL ? (uint32) (place - rest->text) : rest->len};
	if (place != NULL)
		*rest = (SfString){place + delimiter.len, rest->len - field->len - delimiter.len};
	return place != NULL;
}

SF_INLINE bool
sf_is_ascii(SfString string)
{
	uint32 foreign = 0;

	for (; string.len > 16; string.text += 16, string.len -= 16)
		foreign |= (uint32) simde_mm_movemask_epi8(sf_load_vector(string.text));
	return (foreign | (simde_mm_movemask_epi8(sf_load_vector(string.text)) &
					   sf_first_bytes(string.len))) == 0;
}

SF_INLINE bool
sf_continues_character(char byte, bool utf8)
{
	return utf8 && (byte & 0xC0) == 0x80;
}

/* Counts a string's characters: in UTF-8, the bytes that do not continue one. */
SF_INLINE uint32
sf_count_characters(SfString string, bool utf8)
{
	simde__m128i places = simde_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
	simde__m128i zeros = simde_mm_setzero_si128();
	simde__m128i sums = zeros;

	/* A step takes 32 bytes, which the padding allows, so that few lengths are mispredicted. */
	for (uint32 i = 0; i < string.len && utf8; i += 32)
	{
		simde__m128i left = simde_mm_set1_epi8((int8) Min(string.len - i, 32));
		simde__m128i counts = zeros;

#pragma GCC unroll 2
		for (int start = 0; start < 32; start += 16)
		{
			simde__m128i continues = simde_mm_cmplt_epi8(sf_load_vector(string.text + i + start),
														 simde_mm_set1_epi8((int8) 0xC0));
			simde__m128i is_inside = simde_mm_cmplt_epi8(
				simde_mm_add_epi8(places, simde_mm_set1_epi8((int8) start)), left);

			counts = simde_mm_sub_epi8(counts, simde_mm_and_si128(continues, is_inside));
		}
		sums = simde_mm_add_epi64(sums, simde_mm_sad_epu8(counts, zeros));
	}
	return string.len - (uint32) simde_mm_cvtsi128_si32(
							simde_mm_add_epi64(sums, simde_mm_unpackhi_epi64(sums, sums)));
}

/* Returns how many bytes a string's first count characters take, or all of it. */
SF_INLINE uint32
sf_skip_characters(SfString string, int64 count, bool utf8)
{
	uint32 len = 0;

	if (count >= string.len || !utf8)
		return (uint32) Min(count, string.len);
	while (count > 0 && len < string.len &&
		   simde_mm_movemask_epi8(sf_load_vector(string.text + len)) == 0)
	{
		len += (uint32) Min(count, 16);
		count -= 16;
	}
	for (; count > 0 && len < string.len; count--)
		for (len++; len < string.len && sf_continues_character(string.text[len], true);)
			len++;
	return Min(len, string.len);
}

/*
 * Copies a string with the other case for the 26 letters from first, which is 'A' or 'a'. It may
 * write 15 more bytes. Returns whether the string is all ASCII.
 */
SF_INLINE bool
sf_change_case(SfString string, char first, char *out)
{
	uint32 foreign = 0;

	for (uint32 i = 0; i < string.len; i += 16)
	{
		simde__m128i bytes = sf_load_vector(string.text + i);
		simde__m128i letters = sf_bytes_in_range(bytes, first, 26);

		foreign |= (uint32) simde_mm_movemask_epi8(bytes) & sf_first_bytes(string.len - i);
		bytes = simde_mm_xor_si128(bytes, simde_mm_and_si128(letters, simde_mm_set1_epi8(0x20)));
		memcpy(out + i, &bytes, sizeof(bytes));
	}
	return foreign == 0;
}

#endif
