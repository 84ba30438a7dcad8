/*
 * convert_text.c
 *		The fast path for text, varchar(n) and char(n).
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "column/internal.h"
#include "common/compat.h"

/* A batch of wider char(n) values would take far more memory than the fields that it came from. */
#define MAX_PADDED_WIDTH 4096

/* Makes room for every selected value, and extra bytes for each. */
static char *
reserve(SfConverter *converter, const SfFields *fields, SfSelection selection, Size extra)
{
	Size size = (Size) selection.count * (VARHDRSZ + ALIGNOF_INT - 1 + extra);

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		size += fields->len[row] & (0 - (uint32) (fields->state[row] == 0));
	}
	return sf_scratch_reserve(&converter->values, size);
}

/* Copies a field to a place that is padded too. Most lengths take the same instructions. */
SF_INLINE void
copy_field(char *to, const char *from, uint32 len)
{
	if (likely(len <= SF_PADDING))
		memcpy(to, from, SF_PADDING);
	else
		memcpy(to, from, len);
}

/* Finishes the value of len bytes at *out, and moves on to where the next may start. */
SF_INLINE Datum
finish_value(char **out, uint32 len)
{
	char *value = *out;

	SET_VARSIZE(value, VARHDRSZ + len);
	*out += INTALIGN(VARHDRSZ + len);
	return PointerGetDatum(value);
}

/* The number of characters in valid UTF-8: the bytes that do not continue one. */
SF_INLINE uint32
count_utf8(const char *text, uint32 len)
{
	uint32 count = len;

	for (uint32 left = len; left > 0; left -= Min(left, 16))
	{
		simde__m128i bytes =
			simde_mm_and_si128(sf_load_vector(text + left - 16), sf_tail_mask(Min(left, 16)));
		uint32 continuing = (uint32) simde_mm_movemask_epi8(
			simde_mm_cmplt_epi8(bytes, simde_mm_set1_epi8((int8) 0xC0)));

		if (continuing != 0)
			count -= (uint32) __builtin_popcount(continuing);
	}
	return count;
}

/* The number of characters in a field. */
SF_INLINE uint32
count_characters(const char *text, uint32 len, bool utf8)
{
	return utf8 ? count_utf8(text, len) : (uint32) pg_mbstrlen_with_len(text, (int) len);
}

/* Any string that a varlena can hold. */
SF_INLINE bool
accept_text(const char *text, uint32 len, char **out, Datum *value)
{
	if (len > MaxAllocSize - VARHDRSZ)
		return false;
	copy_field(*out + VARHDRSZ, text, len);
	*value = finish_value(out, len);
	return true;
}

/* The loop for text, and for the other two when they have no length. */
static bool
convert_texts(SfConverter *converter, const SfFields *fields, SfSelection selection, Datum *values)
{
	char *out = reserve(converter, fields, selection, 0);

	SF_RETURN_CONVERTED(fields, selection, accept_text(text, len, &out, &values[row]));
}

/* The loop for varchar(n). */
static bool
convert_varchars(SfConverter *converter, const SfFields *fields, SfSelection selection,
				 Datum *values)
{
	uint32 width = (uint32) (converter->typmod - VARHDRSZ);
	bool utf8 = GetDatabaseEncoding() == PG_UTF8;
	char *out = reserve(converter, fields, selection, 0);

	SF_RETURN_CONVERTED(fields, selection,
						(likely(len <= width) || count_characters(text, len, utf8) <= width) &&
							accept_text(text, len, &out, &values[row]));
}

/* A string of up to width characters, filled up with spaces. */
SF_INLINE bool
accept_padded(const char *text, uint32 len, uint32 width, bool utf8, char **out, Datum *value)
{
	uint32 spaces = width - count_characters(text, len, utf8);

	if (spaces > width)
		return false;
	copy_field(*out + VARHDRSZ, text, len);
	if (likely(spaces <= SF_PADDING))
		memset(*out + VARHDRSZ + len, ' ', SF_PADDING);
	else
		memset(*out + VARHDRSZ + len, ' ', spaces);
	*value = finish_value(out, len + spaces);
	return true;
}

/* The same for ASCII, where the width is that of one vector at most. */
SF_INLINE bool
accept_short_padded(const char *text, uint32 len, uint32 width, char **out, Datum *value)
{
	simde__m128i padded;

	if (len > width)
		return false;
	padded = sf_join_vectors(sf_load_vector(text), simde_mm_set1_epi8(' '), 16 - len);
	if (simde_mm_movemask_epi8(padded) != 0)
		return false;
	simde_mm_storeu_si128((void *) (*out + VARHDRSZ), padded);
	*value = finish_value(out, width);
	return true;
}

/* The loop for char(n). */
static bool
convert_padded(SfConverter *converter, const SfFields *fields, SfSelection selection, Datum *values)
{
	uint32 width = (uint32) (converter->typmod - VARHDRSZ);
	bool utf8 = GetDatabaseEncoding() == PG_UTF8;
	char *out = reserve(converter, fields, selection, width);

	SF_RETURN_RETRIED(fields, selection,
					  width <= 16 && accept_short_padded(text, len, width, &out, &values[row]),
					  accept_padded(text, len, width, utf8, &out, &values[row]));
}

/* The loop for a string type. */
SfLoop
sf_text_loop(const SfConverter *converter)
{
	if (converter->type->id == SF_TYPE_TEXT || converter->typmod < VARHDRSZ)
		return convert_texts;
	if (converter->type->id == SF_TYPE_VARCHAR)
		return convert_varchars;
	return converter->typmod - VARHDRSZ <= MAX_PADDED_WIDTH ? convert_padded : NULL;
}
