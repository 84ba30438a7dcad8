/*
 * order.h
 *		Values as unsigned words that keep their order, for whatever sorts, ranks or summarizes.
 *
 * If a < b in the type's usual order, then word(a) <= word(b), and equal values have equal words.
 * Of integers and floats the reverse holds too. A numeric is cut to a scale, and a string to its
 * first eight bytes, so a tie between two of those must be broken by the values themselves.
 *
 * Indexes store the words of integers, floats and strings: to change one takes a new INDEX_VERSION.
 */
#ifndef SF_COLUMN_ORDER_H
#define SF_COLUMN_ORDER_H

#include "port/pg_bswap.h"

#include "column/vector.h"

#define SF_SIGN_BIT (UINT64CONST(1) << 63)

/* The word of a boolean, an integer, a date, a time or a timestamp. */
SF_INLINE uint64
sf_word_of_integer(int64 value)
{
	return (uint64) value ^ SF_SIGN_BIT;
}

SF_INLINE int64
sf_integer_of_word(uint64 word)
{
	return (int64) (word ^ SF_SIGN_BIT);
}

/*
 * A word from which a float can be had back, because -0 comes just before 0. A negative float's
 * bits fall as it rises, so they are inverted. As in the server, every NaN is the greatest.
 */
SF_INLINE uint64
sf_reversible_word_of_float(double value)
{
	uint64 bits;

	memcpy(&bits, &value, sizeof(bits));
	return __builtin_isnan(value) ? PG_UINT64_MAX : bits ^ ((0 - (bits >> 63)) | SF_SIGN_BIT);
}

SF_INLINE double
sf_float_of_word(uint64 word)
{
	uint64 bits = (word & SF_SIGN_BIT) != 0 ? word ^ SF_SIGN_BIT : ~word;
	double value;

	memcpy(&value, &bits, sizeof(value));
	return word == PG_UINT64_MAX ? __builtin_nan("") : value;
}

/* The word of a float. Adding zero turns -0 into 0, which it equals. */
SF_INLINE uint64
sf_word_of_float(double value)
{
	return sf_reversible_word_of_float(value + 0.0);
}

/* The word of a numeric. Only those that are cut to the same scale can be compared. */
SF_INLINE uint64
sf_word_of_number(SfNumber number, int scale)
{
	if (number.scale > scale)
		number.value = sf_cut_to_scale(number, scale);
	else if (!sf_raise_scale(&number, scale))
		return number.value < 0 ? 0 : PG_UINT64_MAX;
	return sf_word_of_integer((int64) Max(PG_INT64_MIN, Min(number.value, PG_INT64_MAX)));
}

/* The word of a uuid, or of a string in the order of its bytes. It reads into the padding. */
SF_INLINE uint64
sf_word_of_padded_bytes(const char *bytes, size_t len)
{
	uint64 word;

	memcpy(&word, bytes, sizeof(word));
	word = pg_ntoh64(word);
	return len >= sizeof(word) ? word : word & ~(PG_UINT64_MAX >> 8 * len);
}

/*
 * The word of a row that has a value, in a vector of any kind but SF_KIND_DATUM. The scale is for a
 * numeric, which must not be boxed. The spaces that pad a char(n) count, which is not its order.
 */
SF_INLINE uint64
sf_word_of_row(const SfVector *vector, size_t row, int scale)
{
	SfNumber number;

	if (vector->kind == SF_KIND_FLOAT)
		return sf_word_of_float(vector->reals[row]);
	if (vector->kind == SF_KIND_STRING)
		return sf_word_of_padded_bytes(vector->text[row], vector->len[row]);
	if (vector->kind == SF_KIND_WORD || likely(!vector->is_wide && vector->scale == scale))
		return sf_word_of_integer(vector->values[row]);
	sf_vector_number(vector, row, &number);
	return sf_word_of_number(number, scale);
}

#endif
