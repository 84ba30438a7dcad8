/*
 * convert_wide.c
 *		Numerics of up to 37 digits in the default spelling, straight into a wide vector.
 */
#include "postgres.h"

#include "column/internal.h"
#include "column/numeric.h"

/* Writes count more digits after those of a value, sixteen at a time. Fails if any is no digit. */
SF_INLINE bool
append_digits(SfWide *value, const char *digits, uint32 count)
{
	for (uint32 taken; count > 0; digits += taken, count -= taken)
	{
		uint64_t part;

		taken = Min(count, 16);
		if (!sf_digits_before(digits + taken, taken, &part))
			return false;
		*value = *value * sf_narrow_power((int) taken) + (int64) part;
	}
	return true;
}

/* Reads an optional minus, and digits with an optional point. */
SF_INLINE bool
parse_number(const char *text, uint32 len, SfNumber *number)
{
	const char *end = text + len;
	const char *point = memchr(text, '.', len);
	const char *whole = text + (len > 0 && text[0] == '-');
	uint32 nwhole = (uint32) ((point != NULL ? point : end) - whole);
	int scale = point != NULL ? (int) (end - point - 1) : 0;

	*number = (SfNumber){0, scale, scale};
	if (nwhole == 0 || nwhole + scale >= SF_WIDE_DIGITS ||
		!append_digits(&number->value, whole, nwhole) ||
		!append_digits(&number->value, end - scale, scale))
		return false;
	if (whole != text)
		number->value = -number->value;
	return true;
}

/* Gives a number a type modifier's scale, if that takes no rounding and it has room. */
SF_INLINE bool
fit_number(SfNumber *number, int precision, int scale)
{
	SfWide limit = sf_power_of_ten(Min(precision, SF_WIDE_DIGITS - 1));

	number->display = scale;
	return number->scale <= scale && sf_raise_scale(number, scale) && number->value < limit &&
		   number->value > -limit;
}

/* See converter.h. */
SfSelection
sf_convert_wide(const SfConverter *converter, const SfFields *fields, SfSelection selection,
				SfVector *vector, SfRow *rest)
{
	int precision = (converter->typmod - VARHDRSZ) >> 16;
	int scale = sf_converter_scale(converter);
	int nleft = 0;
	SfNumber number;

	if (converter->loop == NULL || converter->separators != NULL || converter->number_style != NULL)
		return selection;
	SF_EACH_ROW(selection, {
		if (fields->state[row] == 0 && parse_number(fields->text[row], fields->len[row], &number) &&
			(scale < 0 || fit_number(&number, precision, scale)))
			sf_vector_set_number(vector, row, number);
		else
			rest[nleft++] = (SfRow) row;
	});
	return (SfSelection){rest, nleft};
}
