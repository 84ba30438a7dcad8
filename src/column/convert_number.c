/*
 * convert_number.c
 *		The fast path for integers, floats and numerics.
 *
 * Each loop first tries the field as it stands, which needs no more than the right decimal
 * separator. Only a value with spaces, thousands separators or many digits gets a second try.
 * Numbers with affixes have their own first try, and share the second.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "column/internal.h"
#include "column/numeric.h"

/* A longer number is not worth respelling here. */
#define MAX_RESPELLED_LEN 512

/* What a numeric's type modifier demands. */
typedef struct Shape
{
	bool fixed;
	uint32 precision;
	uint32 scale;
} Shape;

/* A field for the second try. */
typedef struct Plain
{
	const char *text;
	uint32 len;
} Plain;

/* Unpacks the type modifier. A negative scale comes out as a very large one. */
static Shape
shape_of(const SfConverter *converter)
{
	uint32 bits = (uint32) (converter->typmod - VARHDRSZ);

	if (converter->typmod < VARHDRSZ)
		return (Shape){.fixed = false};
	return (Shape){.fixed = true, .precision = bits >> 16, .scale = bits & 0x7FF};
}

/* The decimal separator for the first try. */
static char
point_of(const SfConverter *converter)
{
	if (converter->separators != NULL)
		return converter->separators->point;
	return '.';
}

/* The field in the default spelling and without spaces; empty if it does not fit the options. */
static Plain
make_plain(SfConverter *converter, const char *text, uint32 len)
{
	SfNumberStyle *style = converter->number_style;
	SfBareNumber bare;
	char *out;

	if (converter->separators == NULL && style == NULL)
	{
		sf_strip_spaces(&text, &len);
		return (Plain){text, len};
	}
	if (len > MAX_RESPELLED_LEN)
		return (Plain){text, 0};
	out = sf_scratch_reserve(&converter->copy, MAX_RESPELLED_LEN + SF_AFFIX_GROWTH);
	if (style == NULL)
		return (Plain){out, sf_respell_number(converter->separators,
											  converter->type->key_class == SF_CLASS_INTEGER, text,
											  len, out)};
	if (!sf_strip_known_affixes(style, text, len, &bare) &&
		!sf_strip_affixes(&style->affixes, text, len, &bare))
		return (Plain){text, 0};
	return (Plain){out, sf_respell_bare_number(style, bare, out)};
}

/* The largest value of an integer type. */
static int64
largest_integer(const SfType *type)
{
	return type->id == SF_TYPE_INT2   ? PG_INT16_MAX
		   : type->id == SF_TYPE_INT4 ? PG_INT32_MAX
									  : PG_INT64_MAX;
}

/* An integer from -max - 1 to max. The Datums of all three sizes are sign-extended. */
SF_INLINE bool
accept_integer(const char *text, uint32 len, int64 max, Datum *value)
{
	int64_t integer;

	if (!sf_parse_integer(text, len, max, &integer))
		return false;
	*value = Int64GetDatum(integer);
	return true;
}

/* The second try at an integer. */
static pg_noinline bool
retry_integer(SfConverter *converter, const char *text, uint32 len, int64 max, Datum *value)
{
	Plain plain = make_plain(converter, text, len);

	return accept_integer(plain.text, plain.len, max, value);
}

/* The loop for smallint, integer and bigint. */
static bool
convert_integers(SfConverter *converter, const SfFields *fields, SfSelection selection,
				 Datum *values)
{
	int64 max = largest_integer(converter->type);
	SfParseJob job = {.kind = SF_PARSE_INTEGERS, .max = max, .values = (int64_t *) values};
	SfRow rest[SF_MAX_BATCH_ROWS];

	selection = sf_parse_vectorized(converter, job, fields, selection, rest);
	SF_RETURN_RETRIED(fields, selection, accept_integer(text, len, max, &values[row]),
					  retry_integer(converter, text, len, max, &values[row]));
}

/* A real; if any_length, even one that takes a call. */
SF_INLINE bool
accept_float4(const char *text, uint32 len, char point, bool any_length, Datum *value)
{
	float real;

	if (!(any_length ? sf_parse_float(text, len, point, &real)
					 : sf_parse_short_float(text, len, point, &real)))
		return false;
	*value = Float4GetDatum(real);
	return true;
}

/* The same for a double precision. */
SF_INLINE bool
accept_float8(const char *text, uint32 len, char point, bool any_length, Datum *value)
{
	double real;

	if (!(any_length ? sf_parse_double(text, len, point, &real)
					 : len <= 17 && sf_parse_short_double(text, len, point, &real)))
		return false;
	*value = Float8GetDatum(real);
	return true;
}

/* The last try at either float. */
static pg_noinline bool
retry_float(SfConverter *converter, const char *text, uint32 len, Datum *value)
{
	Plain plain = make_plain(converter, text, len);

	if (converter->type->id == SF_TYPE_FLOAT4)
		return accept_float4(plain.text, plain.len, '.', true, value);
	return accept_float8(plain.text, plain.len, '.', true, value);
}

/* The loop for real. */
static bool
convert_float4s(SfConverter *converter, const SfFields *fields, SfSelection selection,
				Datum *values)
{
	char point = point_of(converter);

	SF_RETURN_RETRIED(fields, selection, accept_float4(text, len, point, false, &values[row]),
					  accept_float4(text, len, point, true, &values[row]) ||
						  retry_float(converter, text, len, &values[row]));
}

/* The loop for double precision. */
static bool
convert_float8s(SfConverter *converter, const SfFields *fields, SfSelection selection,
				Datum *values)
{
	char point = point_of(converter);
	SfParseJob job = {.kind = SF_PARSE_DOUBLES, .point = point, .values = (int64_t *) values};
	SfRow rest[SF_MAX_BATCH_ROWS];

	selection = sf_parse_vectorized(converter, job, fields, selection, rest);
	SF_RETURN_RETRIED(fields, selection, accept_float8(text, len, point, false, &values[row]),
					  accept_float8(text, len, point, true, &values[row]) ||
						  retry_float(converter, text, len, &values[row]));
}

/* Where the first selected value has its point. */
static uint32
first_point(const SfFields *fields, SfSelection selection, char point)
{
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		if (fields->state[row] == 0)
			return sf_find_point(fields->text[row], fields->len[row], point);
	}
	return 0;
}

/*
 * In most columns all numerics have the same number of decimals, and a loop that knows it is much
 * shorter. This runs that loop, in which accept may use usual, and leaves the other rows selected.
 * If those are many, the next few batches skip it.
 */
#define TAKE_USUAL_SCALE(accept)                                                                   \
	do                                                                                             \
	{                                                                                              \
		uint32 usual = first_point(fields, selection, point);                                      \
		int nothers = 0;                                                                           \
                                                                                                   \
		if (converter->mixed_batches > 0)                                                          \
		{                                                                                          \
			converter->mixed_batches--;                                                            \
			break;                                                                                 \
		}                                                                                          \
		SF_EACH_VALUE(fields, selection, sf_point_is_at(text, len, point, usual) && (accept),      \
					  others[nothers++] = (SfRow) row);                                            \
		converter->mixed_batches =                                                                 \
			nothers > selection.count / 4 ? SF_BATCHES_WITHOUT_SHORTCUT : 0;                       \
		if (converter->counts != NULL)                                                             \
			converter->counts->same_scale += selection.count - nothers;                            \
		selection = (SfSelection){others, nothers};                                                \
	} while (0)

/* A numeric of up to four base-10000 digits, built at out. */
SF_INLINE bool
accept_numeric(const char *text, uint32 len, uint32 after_point, Shape shape, char *out,
			   Datum *value)
{
	SfDecimalGroups decimal;

	if (!sf_parse_decimal_groups(text, len, after_point, &decimal) ||
		(shape.fixed &&
		 (decimal.scale > shape.scale || decimal.whole_len > shape.precision - shape.scale)))
		return false;
	*value = sf_build_numeric_from_groups(decimal, shape.fixed ? shape.scale : decimal.scale, out);
	return true;
}

/* A numeric of any length that has the short form and needs no rounding. */
static bool
accept_long_numeric(SfConverter *converter, Plain plain, Shape shape, Datum *value)
{
	SfDecimalText parts;

	if (!sf_split_decimal(plain.text, plain.len, '.', &parts) ||
		parts.whole_len > SF_NUMERIC_MAX_WHOLE_DIGITS || parts.fraction_len > SF_NUMERIC_MAX_SCALE)
		return false;
	if (shape.fixed &&
		(parts.fraction_len > shape.scale || parts.whole_len > shape.precision - shape.scale))
		return false;
	if (converter->long_values == NULL)
		converter->long_values = AllocSetContextCreate(
			converter->values.context, "simd_fdw long numerics", ALLOCSET_DEFAULT_SIZES);
	*value = sf_numeric_from_text(&parts, shape.fixed ? shape.scale : parts.fraction_len,
								  converter->long_values);
	return true;
}

/* The second try at a numeric. */
static pg_noinline bool
retry_numeric(SfConverter *converter, const char *text, uint32 len, char *out, Datum *value)
{
	Plain plain = make_plain(converter, text, len);
	Shape shape = shape_of(converter);

	return accept_numeric(plain.text, plain.len, sf_find_point(plain.text, plain.len, '.'), shape,
						  out, value) ||
		   accept_long_numeric(converter, plain, shape, value);
}

/* The loop for numeric, compiled once with a type modifier and once without. */
SF_INLINE bool
convert_numerics(SfConverter *converter, const SfFields *fields, SfSelection selection,
				 Datum *values, bool fixed)
{
	char(*slots)[SF_NUMERIC_SIZE] = (void *) sf_scratch_reserve(
		&converter->values, sf_selection_span(selection) * sizeof(*slots));
	char point = point_of(converter);
	Shape shape = shape_of(converter);
	SfRow others[SF_MAX_BATCH_ROWS];

	shape.fixed = fixed;
	TAKE_USUAL_SCALE(accept_numeric(text, len, usual, shape, slots[row], &values[row]));
	SF_RETURN_RETRIED(
		fields, selection,
		accept_numeric(text, len, sf_find_point(text, len, point), shape, slots[row], &values[row]),
		retry_numeric(converter, text, len, slots[row], &values[row]));
}

/* The loop for numeric(p, s). */
static bool
convert_fixed_numerics(SfConverter *converter, const SfFields *fields, SfSelection selection,
					   Datum *values)
{
	return convert_numerics(converter, fields, selection, values, true);
}

/* The loop for numeric with no type modifier. */
static bool
convert_free_numerics(SfConverter *converter, const SfFields *fields, SfSelection selection,
					  Datum *values)
{
	return convert_numerics(converter, fields, selection, values, false);
}

/* Parses the text and len of a loop over a column with affixes into its decimal. */
#define PARSE_AFFIXED() sf_parse_affixed(style, point, thousands, text, len, &decimal)

/* A decimal as an integer from -max - 1 to max. */
SF_INLINE bool
decimal_to_integer(SfDecimal decimal, int64 max, Datum *value)
{
	*value = Int64GetDatum(sf_with_sign(decimal.magnitude, decimal.negative));
	return decimal.scale == 0 && decimal.magnitude <= (uint64) max + decimal.negative;
}

/* A decimal as either float, if that holds its digits and its power of ten exactly. */
SF_INLINE bool
decimal_to_float(SfDecimal decimal, bool is_float4, Datum *value)
{
	int64 magnitude = (int64) decimal.magnitude;
	int64 divisor = sf_with_sign(sf_powers_of_ten[decimal.scale], decimal.negative);

	if (FLT_EVAL_METHOD != 0 ||
		magnitude > INT64CONST(1) << (is_float4 ? FLT_MANT_DIG : DBL_MANT_DIG) ||
		(is_float4 && decimal.scale > 10))
		return false;
	*value = is_float4 ? Float4GetDatum((float) magnitude / (float) divisor)
					   : Float8GetDatum((double) magnitude / (double) divisor);
	return true;
}

/* A decimal as a numeric, built at out. */
SF_INLINE bool
decimal_to_numeric(SfDecimal decimal, Shape shape, char *out, Datum *value)
{
	if (shape.fixed && !sf_rescale_decimal(&decimal, shape.precision, shape.scale))
		return false;
	*value = sf_build_numeric(decimal, out);
	return true;
}

/* The loops for numbers with affixes. */
static bool
convert_affixed(SfConverter *converter, const SfFields *fields, SfSelection selection,
				Datum *values)
{
	SfNumberStyle *style = converter->number_style;
	char point = sf_style_point(style);
	char thousands = sf_style_thousands(style);
	SfTypeId id = converter->type->id;
	bool is_integer = converter->type->key_class == SF_CLASS_INTEGER;
	int64 max = largest_integer(converter->type);
	Shape shape = shape_of(converter);
	char(*slots)[SF_NUMERIC_SIZE];
	SfParseJob job = {.kind = is_integer ? SF_PARSE_INTEGERS : SF_PARSE_DOUBLES,
					  .max = max,
					  .values = (int64_t *) values};
	SfRow rest[SF_MAX_BATCH_ROWS];
	SfDecimal decimal;

	if (is_integer || id == SF_TYPE_FLOAT8)
		selection = sf_parse_vectorized(converter, job, fields, selection, rest);
	if (is_integer)
		SF_RETURN_RETRIED(fields, selection,
						  PARSE_AFFIXED() && decimal_to_integer(decimal, max, &values[row]),
						  retry_integer(converter, text, len, max, &values[row]));
	if (id != SF_TYPE_NUMERIC)
		SF_RETURN_RETRIED(fields, selection,
						  PARSE_AFFIXED() &&
							  decimal_to_float(decimal, id == SF_TYPE_FLOAT4, &values[row]),
						  retry_float(converter, text, len, &values[row]));
	slots = (void *) sf_scratch_reserve(&converter->values,
										sf_selection_span(selection) * sizeof(*slots));
	SF_RETURN_RETRIED(fields, selection,
					  PARSE_AFFIXED() &&
						  decimal_to_numeric(decimal, shape, slots[row], &values[row]),
					  retry_numeric(converter, text, len, slots[row], &values[row]));
}

/* The loop for a number type. A numeric whose scale is negative or very large gets none. */
SfLoop
sf_number_loop(const SfConverter *converter)
{
	Shape shape = shape_of(converter);

	if (converter->type->id == SF_TYPE_NUMERIC && shape.fixed &&
		shape.scale > Min(shape.precision, SF_NUMERIC_MAX_SCALE))
		return NULL;
	if (converter->number_style != NULL)
		return convert_affixed;
	if (converter->type->key_class == SF_CLASS_INTEGER)
		return convert_integers;
	if (converter->type->id != SF_TYPE_NUMERIC)
		return converter->type->id == SF_TYPE_FLOAT4 ? convert_float4s : convert_float8s;
	return shape.fixed ? convert_fixed_numerics : convert_free_numerics;
}

/* See converter.h. With a scale of 18 or more, no value near 1 would fit an integer. */
bool
sf_converter_is_scalable(const SfConverter *converter)
{
	return converter->type->id == SF_TYPE_NUMERIC && converter->loop != NULL &&
		   shape_of(converter).scale < SF_MAX_SCALED_DIGITS;
}

/* The type modifier's scale. */
int
sf_converter_scale(const SfConverter *converter)
{
	Shape shape = shape_of(converter);

	return shape.fixed ? (int) shape.scale : -1;
}

/* A decimal as a scaled integer, for this row of the arrays. */
SF_INLINE bool
accept_scaled(SfDecimal decimal, Shape shape, size_t row, int64 *values, uint8 *scales)
{
	if (!shape.fixed)
		scales[row] = (uint8) decimal.scale;
	else if (!sf_rescale_decimal(&decimal, shape.precision, shape.scale))
		return false;
	values[row] = sf_with_sign(decimal.magnitude, decimal.negative);
	return true;
}

/* The last try at a scaled integer. */
static pg_noinline bool
retry_scaled(SfConverter *converter, const char *text, uint32 len, size_t row, int64 *values,
			 uint8 *scales)
{
	Plain plain = make_plain(converter, text, len);
	SfDecimal decimal;

	return sf_parse_decimal(plain.text, plain.len, '.', &decimal) &&
		   accept_scaled(decimal, shape_of(converter), row, values, scales);
}

/* Describes the parsing of scaled integers to the kernel. */
static SfParseJob
scaled_job(const SfConverter *converter, int64 *values, uint8 *scales)
{
	Shape shape = shape_of(converter);

	return (SfParseJob){.kind = shape.fixed ? SF_PARSE_FIXED_DECIMALS : SF_PARSE_DECIMALS,
						.point = point_of(converter),
						.precision = shape.precision,
						.scale = shape.scale,
						.values = (int64_t *) values,
						.scales = scales};
}

/* The loop for scaled integers, compiled once with a type modifier and once without. */
SF_INLINE bool
convert_scaled(SfConverter *converter, const SfFields *fields, SfSelection selection, int64 *values,
			   uint8 *scales, bool fixed)
{
	char point = point_of(converter);
	Shape shape = shape_of(converter);
	SfRow others[SF_MAX_BATCH_ROWS];
	SfDecimal decimal;

	shape.fixed = fixed;
	if (converter->parse_fields != NULL)
		selection = sf_parse_vectorized(converter, scaled_job(converter, values, scales), fields,
										selection, others);
	else
		TAKE_USUAL_SCALE(sf_parse_decimal_at(text, len, usual, &decimal) &&
						 accept_scaled(decimal, shape, row, values, scales));
	SF_RETURN_RETRIED(fields, selection,
					  sf_parse_short_decimal(text, len, point, &decimal) &&
						  accept_scaled(decimal, shape, row, values, scales),
					  retry_scaled(converter, text, len, row, values, scales));
}

/* The same for numbers with affixes. */
static bool
convert_affixed_scaled(SfConverter *converter, const SfFields *fields, SfSelection selection,
					   int64 *values, uint8 *scales)
{
	SfNumberStyle *style = converter->number_style;
	char point = sf_style_point(style);
	char thousands = sf_style_thousands(style);
	Shape shape = shape_of(converter);
	SfRow rest[SF_MAX_BATCH_ROWS];
	SfDecimal decimal;

	selection = sf_parse_vectorized(converter, scaled_job(converter, values, scales), fields,
									selection, rest);
	SF_RETURN_RETRIED(fields, selection,
					  PARSE_AFFIXED() && accept_scaled(decimal, shape, row, values, scales),
					  retry_scaled(converter, text, len, row, values, scales));
}

/* The loop for numerics that are only compared or added up. */
bool
sf_convert_scaled(SfConverter *converter, const SfFields *fields, SfSelection selection,
				  int64 *values, uint8 *scales)
{
	Assert(sf_converter_is_scalable(converter));
	if (converter->number_style != NULL)
		return convert_affixed_scaled(converter, fields, selection, values, scales);
	if (shape_of(converter).fixed)
		return convert_scaled(converter, fields, selection, values, scales, true);
	return convert_scaled(converter, fields, selection, values, scales, false);
}
