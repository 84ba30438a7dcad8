/*
 * kernel_arithmetic.c
 *		Arithmetic on integers and floats, and the casts among them.
 *
 * All integers are held in 64 bits and all floats as doubles, so one loop serves every mix of
 * sizes. The result's own type then decides what overflows.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/int.h"
#include "utils/fmgroids.h"

#include "expr/kernel.h"

/* How many values of a result of 16 or 32 bits are negative. */
static uint64
half_of_range(const SfCall *call)
{
	return call->result->type == INT2OID ? PG_INT16_MAX + 1 : (uint64) PG_INT32_MAX + 1;
}

/* Declines the rows whose result is too large for its type, if that has fewer than 64 bits. */
static void
check_integer_range(SfCall *call, SfSelection selection)
{
	const int64 *values = call->result->values;
	uint64 half = half_of_range(call);

	if (call->result->type != INT8OID)
		SF_ACCEPT_ROWS(call, selection, (uint64) values[row] + half < 2 * half);
}

/* One step on integers. A division takes far fewer cycles in 32 bits than in 64. */
SF_INLINE bool
integer_step(SfOperation operation, int64 a, int64 b, int64 *result)
{
	switch (operation)
	{
		case SF_ADD:
			return !pg_add_s64_overflow(a, b, result);
		case SF_SUBTRACT:
			return !pg_sub_s64_overflow(a, b, result);
		case SF_MULTIPLY:
			return !pg_mul_s64_overflow(a, b, result);
		case SF_NEGATE:
		case SF_ABS:
			*result = a;
			return (operation == SF_ABS && a >= 0) || !pg_sub_s64_overflow(0, a, result);
		default:
			if (b == 0 || a == PG_INT64_MIN)
				return false;
			if ((uint64) (a | b) <= PG_UINT32_MAX)
				*result =
					operation == SF_DIVIDE ? (uint32) a / (uint32) b : (uint32) a % (uint32) b;
			else
				*result = operation == SF_DIVIDE ? a / b : a % b;
			return true;
	}
}

/* Adds or subtracts integers of up to 32 bits. Returns false if some result is out of range. */
static bool
add_small_integers(SfCall *call, SfSelection selection)
{
	const int64 *a = call->args[0]->values;
	const int64 *b = call->args[1]->values;
	int64 *result = call->result->values;
	uint64 half = half_of_range(call);
	uint64 all = 0;

	if (call->variant == SF_ADD)
		SF_EACH_ROW_UNROLLED(selection, all |= (uint64) (result[row] = a[row] + b[row]) + half);
	else
		SF_EACH_ROW_UNROLLED(selection, all |= (uint64) (result[row] = a[row] - b[row]) + half);
	return all < 2 * half;
}

/* The loop for integers, compiled for each operation. */
SF_INLINE void
compute_integers(SfCall *call, SfOperation operation, SfSelection selection)
{
	const int64 *a = call->args[0]->values;
	const int64 *b = call->args[call->nargs - 1]->values;
	int64 *result = call->result->values;

	SF_ACCEPT_ROWS(call, selection, integer_step(operation, a[row], b[row], &result[row]));
}

static void
integer_arithmetic(SfCall *call, SfSelection selection)
{
	if (call->variant <= SF_SUBTRACT && call->result->type_len < (int) sizeof(int64) &&
		add_small_integers(call, selection))
		return;
	if (call->variant == SF_ADD)
		compute_integers(call, SF_ADD, selection);
	else if (call->variant == SF_SUBTRACT)
		compute_integers(call, SF_SUBTRACT, selection);
	else if (call->variant == SF_MULTIPLY)
		compute_integers(call, SF_MULTIPLY, selection);
	else
		compute_integers(call, call->variant, selection);
	check_integer_range(call, selection);
}

static void
integer_to_integer(SfCall *call, SfSelection selection)
{
	const int64 *values = call->args[0]->values;
	int64 *result = call->result->values;

	SF_EACH_ROW(selection, result[row] = values[row]);
	if (call->result->type_len < call->args[0]->type_len)
		check_integer_range(call, selection);
}

static void
integer_to_float(SfCall *call, SfSelection selection)
{
	const int64 *values = call->args[0]->values;
	double *result = call->result->reals;
	bool is_real = call->result->type == FLOAT4OID;

	SF_EACH_ROW(selection, result[row] = is_real ? (float) values[row] : (double) values[row]);
}

static void
float_to_integer(SfCall *call, SfSelection selection)
{
	const double *reals = call->args[0]->reals;
	int64 *result = call->result->values;

	SF_EACH_ROW(selection, {
		if (likely(fabs(reals[row]) < 0x1p62))
			result[row] = (int64) rint(reals[row]);
		else
			sf_decline(call, row);
	});
	check_integer_range(call, selection);
}

/* The server takes an infinite result for an overflow, and zero from nonzero for an underflow. */
static void
float_to_float(SfCall *call, SfSelection selection)
{
	const double *reals = call->args[0]->reals;
	double *result = call->result->reals;
	bool is_real = call->result->type == FLOAT4OID;

	SF_EACH_ROW(selection, result[row] = is_real ? (float) reals[row] : reals[row]);
	if (is_real)
		SF_ACCEPT_ROWS(call, selection,
					   !isinf(result[row]) && (result[row] != 0 || reals[row] == 0));
}

/* One step on floats. A double is wide enough for a real's result to be rounded as if once. */
SF_INLINE bool
float_step(SfOperation operation, double a, double b, bool is_real, double *out)
{
	double result = operation == SF_ADD        ? a + b
					: operation == SF_SUBTRACT ? a - b
					: operation == SF_MULTIPLY ? a * b
											   : a / b;

	*out = result = is_real ? (float) result : result;
	if (operation == SF_MULTIPLY)
		return !isinf(result) && (result != 0 || a == 0 || b == 0);
	return !isinf(result) && (operation != SF_DIVIDE || (b != 0 && (result != 0 || a == 0)));
}

static void
float_arithmetic(SfCall *call, SfSelection selection)
{
	const double *a = call->args[0]->reals;
	const double *b = call->args[1]->reals;
	double *result = call->result->reals;
	bool is_real = call->result->type == FLOAT4OID;
	SfOperation operation = call->variant;

	SF_ACCEPT_ROWS(call, selection, float_step(operation, a[row], b[row], is_real, &result[row]));
}

static double
negate(double real)
{
	return -real;
}

/* The functions of one float that cannot fail. */
static void
float_function(SfCall *call, SfSelection selection)
{
	static double (*const functions[])(double) = {
		[SF_NEGATE] = negate,  [SF_ABS] = fabs,    [SF_ROUND] = rint,
		[SF_TRUNCATE] = trunc, [SF_FLOOR] = floor, [SF_CEILING] = ceil};
	double (*function)(double) = functions[call->variant];

	SF_EACH_ROW(selection, call->result->reals[row] = function(call->args[0]->reals[row]));
}

/* The lines for the four operators whose functions have this prefix. */
#define OPERATORS(prefix, run)                                                                     \
	{prefix##PL, run, SF_ADD, 0}, {prefix##MI, run, SF_SUBTRACT, 0},                               \
		{prefix##MUL, run, SF_MULTIPLY, 0},                                                        \
	{                                                                                              \
		prefix##DIV, run, SF_DIVIDE, 0                                                             \
	}

const SfFunctionKernel sf_arithmetic_kernels[] = {
	OPERATORS(F_INT2, integer_arithmetic),
	OPERATORS(F_INT4, integer_arithmetic),
	OPERATORS(F_INT8, integer_arithmetic),
	OPERATORS(F_INT24, integer_arithmetic),
	OPERATORS(F_INT28, integer_arithmetic),
	OPERATORS(F_INT42, integer_arithmetic),
	OPERATORS(F_INT48, integer_arithmetic),
	OPERATORS(F_INT82, integer_arithmetic),
	OPERATORS(F_INT84, integer_arithmetic),
	{F_INT2MOD, integer_arithmetic, SF_MODULO, 0},
	{F_INT4MOD, integer_arithmetic, SF_MODULO, 0},
	{F_INT8MOD, integer_arithmetic, SF_MODULO, 0},
	{F_MOD_INT2_INT2, integer_arithmetic, SF_MODULO, 0},
	{F_MOD_INT4_INT4, integer_arithmetic, SF_MODULO, 0},
	{F_MOD_INT8_INT8, integer_arithmetic, SF_MODULO, 0},
	{F_INT2UM, integer_arithmetic, SF_NEGATE, 0},
	{F_INT4UM, integer_arithmetic, SF_NEGATE, 0},
	{F_INT8UM, integer_arithmetic, SF_NEGATE, 0},
	{F_ABS_INT2, integer_arithmetic, SF_ABS, 0},
	{F_ABS_INT4, integer_arithmetic, SF_ABS, 0},
	{F_ABS_INT8, integer_arithmetic, SF_ABS, 0},

	OPERATORS(F_FLOAT4, float_arithmetic),
	OPERATORS(F_FLOAT8, float_arithmetic),
	OPERATORS(F_FLOAT48, float_arithmetic),
	OPERATORS(F_FLOAT84, float_arithmetic),
	{F_FLOAT4UM, float_function, SF_NEGATE, SF_NEVER_FAILS},
	{F_FLOAT8UM, float_function, SF_NEGATE, SF_NEVER_FAILS},
	{F_ABS_FLOAT4, float_function, SF_ABS, SF_NEVER_FAILS},
	{F_ABS_FLOAT8, float_function, SF_ABS, SF_NEVER_FAILS},
	{F_ROUND_FLOAT8, float_function, SF_ROUND, SF_NEVER_FAILS},
	{F_TRUNC_FLOAT8, float_function, SF_TRUNCATE, SF_NEVER_FAILS},
	{F_FLOOR_FLOAT8, float_function, SF_FLOOR, SF_NEVER_FAILS},
	{F_CEIL_FLOAT8, float_function, SF_CEILING, SF_NEVER_FAILS},
	{F_CEILING_FLOAT8, float_function, SF_CEILING, SF_NEVER_FAILS},

	{F_INT4_BOOL, integer_to_integer, 0, SF_NEVER_FAILS},
	{F_INT4_INT2, integer_to_integer, 0, SF_NEVER_FAILS},
	{F_INT8_INT2, integer_to_integer, 0, SF_NEVER_FAILS},
	{F_INT8_INT4, integer_to_integer, 0, SF_NEVER_FAILS},
	{F_INT2_INT4, integer_to_integer, 0, 0},
	{F_INT2_INT8, integer_to_integer, 0, 0},
	{F_INT4_INT8, integer_to_integer, 0, 0},
	{F_FLOAT4_INT2, integer_to_float, 0, SF_NEVER_FAILS},
	{F_FLOAT4_INT4, integer_to_float, 0, SF_NEVER_FAILS},
	{F_FLOAT4_INT8, integer_to_float, 0, SF_NEVER_FAILS},
	{F_FLOAT8_INT2, integer_to_float, 0, SF_NEVER_FAILS},
	{F_FLOAT8_INT4, integer_to_float, 0, SF_NEVER_FAILS},
	{F_FLOAT8_INT8, integer_to_float, 0, SF_NEVER_FAILS},
	{F_INT2_FLOAT4, float_to_integer, 0, 0},
	{F_INT4_FLOAT4, float_to_integer, 0, 0},
	{F_INT8_FLOAT4, float_to_integer, 0, 0},
	{F_INT2_FLOAT8, float_to_integer, 0, 0},
	{F_INT4_FLOAT8, float_to_integer, 0, 0},
	{F_INT8_FLOAT8, float_to_integer, 0, 0},
	{F_FLOAT8_FLOAT4, float_to_float, 0, SF_NEVER_FAILS},
	{F_FLOAT4_FLOAT8, float_to_float, 0, 0},
	{0}};
