/*
 * kernel_numeric.c
 *		Arithmetic on numerics, and casts from and to them.
 *
 * Sums and products of narrow vectors take a loop of 64-bit integers. Everything else goes a number
 * at a time, in 128 bits. Results have the display scales that the server would give them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "utils/fmgroids.h"

#include "column/numeric.h"
#include "column/quotient.h"
#include "expr/kernel.h"

/* The 64-bit loop, compiled for each operation. Returns false if any row overflows. */
SF_INLINE bool
combine_narrow(SfCall *call, SfOperation operation, int64 a_factor, int64 b_factor,
			   SfSelection selection)
{
	const int64 *a = call->args[0]->values;
	const int64 *b = call->args[1]->values;
	int64 *result = call->result->values;

	SF_EACH_ROW(selection, {
		int64 first;
		int64 second;
		int64 value;

		if (unlikely(pg_mul_s64_overflow(a[row], a_factor, &first) ||
					 pg_mul_s64_overflow(b[row], b_factor, &second) ||
					 (operation == SF_ADD ? pg_add_s64_overflow(first, second, &value)
										  : pg_mul_s64_overflow(first, second, &value))))
			return false;
		result[row] = value;
	});
	return true;
}

/* Adds, subtracts or multiplies in 64 bits. Returns false if that cannot be done for every row. */
static bool
compute_narrow(SfCall *call, SfSelection selection)
{
	const SfVector *a = call->args[0];
	const SfVector *b = call->args[1];
	SfVector *result = call->result;
	bool multiplies = call->variant == SF_MULTIPLY;
	int scale = multiplies ? a->scale + b->scale : Max(a->scale, b->scale);
	int sign = call->variant == SF_SUBTRACT ? -1 : 1;

	if (a->is_wide || b->is_wide || scale > SF_NARROW_DIGITS ||
		!(multiplies ? combine_narrow(call, SF_MULTIPLY, 1, 1, selection)
					 : combine_narrow(call, SF_ADD, sf_narrow_power(scale - a->scale),
									  sign * sf_narrow_power(scale - b->scale), selection)))
		return false;
	sf_set_result_scale(call, scale);
	result->displays_vary = a->displays_vary || b->displays_vary;
	if (result->displays_vary)
		SF_EACH_ROW(selection, {
			int first = sf_vector_display(a, row);
			int second = sf_vector_display(b, row);

			result->displays[row] = (uint8) (multiplies ? first + second : Max(first, second));
		});
	return true;
}

/* Reads an argument that is neither boxed nor extreme. */
SF_INLINE bool
read_number(const SfCall *call, int arg, size_t row, SfNumber *number)
{
	return sf_vector_number(call->args[arg], row, number) && sf_is_moderate(*number);
}

/* One step on two numbers. */
SF_INLINE bool
combine(SfOperation operation, SfNumber a, SfNumber b, SfNumber *result)
{
	if (operation == SF_DIVIDE)
		return sf_divide_numbers(a, b, result);
	if (operation == SF_MULTIPLY)
	{
		*result = (SfNumber){0, a.scale + b.scale, a.display + b.display};
		return sf_multiply_wide(a.value, b.value, &result->value);
	}
	*result = (SfNumber){0, Max(a.scale, b.scale), Max(a.display, b.display)};
	if (!sf_raise_scale(&a, result->scale) || !sf_raise_scale(&b, result->scale) ||
		!sf_is_moderate(a) || !sf_is_moderate(b) || (operation == SF_MODULO && b.value == 0))
		return false;
	result->value = operation == SF_ADD        ? a.value + b.value
					: operation == SF_SUBTRACT ? a.value - b.value
											   : a.value % b.value;
	return true;
}

/* Sets a row of the result, if the server's short form can hold its scale. */
SF_INLINE bool
store_number(SfCall *call, size_t row, SfNumber number)
{
	if (number.scale > SF_NUMERIC_MAX_SCALE)
		return false;
	sf_vector_set_number(call->result, row, number);
	return true;
}

/* A row of a narrow vector. The compiler can tell that it fits 64 bits. */
#define NARROW_NUMBER(vector, row)                                                                 \
	((SfNumber){(vector).values[row], (vector).scale, sf_vector_display(&(vector), row)})

static void
divide_narrow(SfCall *call, SfSelection selection)
{
	SfVector a = *call->args[0];
	SfVector b = *call->args[1];
	SfNumber result;

	SF_ACCEPT_ROWS(call, selection,
				   sf_divide_numbers(NARROW_NUMBER(a, row), NARROW_NUMBER(b, row), &result) &&
					   store_number(call, row, result));
}

static void
numeric_arithmetic(SfCall *call, SfSelection selection)
{
	SfNumber a;
	SfNumber b;
	SfNumber result;

	if (call->variant <= SF_MULTIPLY && compute_narrow(call, selection))
		return;
	sf_begin_numbers(call);
	if (call->variant == SF_DIVIDE && !call->args[0]->is_wide && !call->args[1]->is_wide)
		divide_narrow(call, selection);
	else
		SF_ACCEPT_ROWS(call, selection,
					   read_number(call, 0, row, &a) && read_number(call, 1, row, &b) &&
						   combine(call->variant, a, b, &result) &&
						   store_number(call, row, result));
	sf_vector_finish(call->result, selection);
}

/* Rounds to so many decimals, which the result then shows. A negative number of them gives tens. */
SF_INLINE bool
round_number(SfNumber *number, int64 decimals, SfRounding rounding)
{
	if (decimals > SF_NUMERIC_MAX_SCALE || number->scale - decimals >= SF_WIDE_DIGITS)
		return false;
	if (decimals < number->scale)
	{
		number->value = sf_divide_rounding(
			number->value, sf_power_of_ten(number->scale - (int) decimals), rounding);
		number->scale = (int) decimals;
	}
	number->display = (int) Max(decimals, 0);
	return sf_raise_scale(number, number->display);
}

/* One step on one number. Only round and trunc have a second argument. */
SF_INLINE bool
transform(SfCall *call, size_t row, SfNumber *number)
{
	static const SfRounding roundings[] = {[SF_ROUND] = SF_ROUND_NEAREST,
										   [SF_TRUNCATE] = SF_ROUND_INWARDS,
										   [SF_FLOOR] = SF_ROUND_DOWN,
										   [SF_CEILING] = SF_ROUND_UP};

	if (call->variant != SF_NEGATE && call->variant != SF_ABS)
		return round_number(number, call->nargs > 1 ? call->args[1]->values[row] : 0,
							roundings[call->variant]);
	if (call->variant == SF_NEGATE || number->value < 0)
		number->value = -number->value;
	return true;
}

static void
numeric_function(SfCall *call, SfSelection selection)
{
	SfNumber number;

	sf_begin_numbers(call);
	SF_ACCEPT_ROWS(call, selection,
				   read_number(call, 0, row, &number) && transform(call, row, &number) &&
					   store_number(call, row, number));
	sf_vector_finish(call->result, selection);
}

/* Rounds to a type modifier's scale, and checks its precision. A negative scale is the server's. */
SF_INLINE bool
apply_typmod(SfNumber *number, int64 typmod)
{
	int precision = (int) ((typmod - VARHDRSZ) >> 16);

	return typmod >= VARHDRSZ &&
		   round_number(number, (typmod - VARHDRSZ) & 0x7FF, SF_ROUND_NEAREST) &&
		   sf_is_moderate(*number) &&
		   (precision > SF_WIDE_DIGITS ||
			(number->value < 0 ? -number->value : number->value) < sf_power_of_ten(precision));
}

static void
numeric_to_numeric(SfCall *call, SfSelection selection)
{
	SfNumber number;

	sf_begin_numbers(call);
	SF_ACCEPT_ROWS(call, selection,
				   read_number(call, 0, row, &number) &&
					   apply_typmod(&number, call->args[1]->values[row]) &&
					   store_number(call, row, number));
	sf_vector_finish(call->result, selection);
}

static void
integer_to_numeric(SfCall *call, SfSelection selection)
{
	const int64 *values = call->args[0]->values;
	int64 *result = call->result->values;

	sf_set_result_scale(call, 0);
	SF_EACH_ROW(selection, result[row] = values[row]);
}

static void
numeric_to_integer(SfCall *call, SfSelection selection)
{
	int64 max = PG_INT64_MAX >> (64 - 8 * call->result->type_len);
	SfNumber number;

	SF_EACH_ROW(selection, {
		if (read_number(call, 0, row, &number) && round_number(&number, 0, SF_ROUND_NEAREST) &&
			number.value <= max && number.value >= -max)
			call->result->values[row] = (int64) number.value;
		else
			sf_decline(call, row);
	});
}

/* A quotient is rounded as the decimal would be, if the float holds both of its sides exactly. */
static void
numeric_to_float(SfCall *call, SfSelection selection)
{
	bool is_real = call->result->type == FLOAT4OID;
	int64 limit = INT64CONST(1) << (is_real ? 24 : 53);
	int max_scale = is_real ? 10 : SF_NARROW_DIGITS;
	SfNumber number;

	SF_EACH_ROW(selection, {
		if (read_number(call, 0, row, &number) && number.scale <= max_scale &&
			number.value <= limit && number.value >= -limit)
		{
			double real = (double) (int64) number.value / (double) sf_narrow_power(number.scale);

			call->result->reals[row] = is_real ? (float) real : real;
		}
		else
			sf_decline(call, row);
	});
}

const SfFunctionKernel sf_numeric_kernels[] = {
	{F_NUMERIC_ADD, numeric_arithmetic, SF_ADD, 0},
	{F_NUMERIC_SUB, numeric_arithmetic, SF_SUBTRACT, 0},
	{F_NUMERIC_MUL, numeric_arithmetic, SF_MULTIPLY, 0},
	{F_NUMERIC_DIV, numeric_arithmetic, SF_DIVIDE, 0},
	{F_NUMERIC_MOD, numeric_arithmetic, SF_MODULO, 0},
	{F_MOD_NUMERIC_NUMERIC, numeric_arithmetic, SF_MODULO, 0},
	{F_NUMERIC_UMINUS, numeric_function, SF_NEGATE, SF_NEVER_FAILS},
	{F_ABS_NUMERIC, numeric_function, SF_ABS, SF_NEVER_FAILS},
	{F_ROUND_NUMERIC, numeric_function, SF_ROUND, 0},
	{F_ROUND_NUMERIC_INT4, numeric_function, SF_ROUND, 0},
	{F_TRUNC_NUMERIC, numeric_function, SF_TRUNCATE, 0},
	{F_TRUNC_NUMERIC_INT4, numeric_function, SF_TRUNCATE, 0},
	{F_FLOOR_NUMERIC, numeric_function, SF_FLOOR, 0},
	{F_CEIL_NUMERIC, numeric_function, SF_CEILING, 0},
	{F_CEILING_NUMERIC, numeric_function, SF_CEILING, 0},
	{F_NUMERIC_NUMERIC_INT4, numeric_to_numeric, 0, 0},
	{F_NUMERIC_INT2, integer_to_numeric, 0, SF_NEVER_FAILS},
	{F_NUMERIC_INT4, integer_to_numeric, 0, SF_NEVER_FAILS},
	{F_NUMERIC_INT8, integer_to_numeric, 0, SF_NEVER_FAILS},
	{F_INT2_NUMERIC, numeric_to_integer, 0, 0},
	{F_INT4_NUMERIC, numeric_to_integer, 0, 0},
	{F_INT8_NUMERIC, numeric_to_integer, 0, 0},
	{F_FLOAT4_NUMERIC, numeric_to_float, 0, 0},
	{F_FLOAT8_NUMERIC, numeric_to_float, 0, 0},
	{0}};
