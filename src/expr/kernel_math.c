/*
 * kernel_math.c
 *		Roots, logarithms and powers of floats, and the cast from a float to numeric.
 *
 * The functions are the C library's, as the server's are. Every argument for which the server
 * raises an error or has a rule of its own is declined.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "catalog/pg_type.h"
#include "utils/fmgroids.h"

#include "expr/kernel.h"

/* The decimal logarithm of 2, as a fraction of 2^12. */
#define LOG10_OF_2 1233

static void
square_root(SfCall *call, SfSelection selection)
{
	const double *a = call->args[0]->reals;
	double *result = call->result->reals;

	SF_ACCEPT_ROWS(call, selection, a[row] >= 0 && isfinite(result[row] = sqrt(a[row])));
}

/* The variant is the base, or zero for e. */
static void
logarithm(SfCall *call, SfSelection selection)
{
	double (*function)(double) = call->variant == 10 ? log10 : log;
	const double *a = call->args[0]->reals;
	double *result = call->result->reals;

	SF_ACCEPT_ROWS(call, selection, a[row] > 0 && isfinite(result[row] = function(a[row])));
}

static void
exponential(SfCall *call, SfSelection selection)
{
	const double *a = call->args[0]->reals;
	double *result = call->result->reals;

	SF_ACCEPT_ROWS(call, selection, isnormal(result[row] = exp(a[row])));
}

/* A result of zero is an underflow unless the base is zero. */
static void
power(SfCall *call, SfSelection selection)
{
	const double *a = call->args[0]->reals;
	const double *b = call->args[1]->reals;
	double *result = call->result->reals;

	SF_ACCEPT_ROWS(
		call, selection,
		isfinite(a[row]) && isfinite(b[row]) &&
			(isnormal(result[row] = pow(a[row], b[row])) || (a[row] == 0 && b[row] > 0)));
}

static void
sign(SfCall *call, SfSelection selection)
{
	const double *a = call->args[0]->reals;

	SF_EACH_ROW(selection, call->result->reals[row] = (a[row] > 0) - (a[row] < 0));
}

/*
 * Rounds a float to so many significant digits, as the server does by printing it. The float is an
 * integer over a power of two, so its digits come exactly from a product and a shift. Fails for one
 * that is so large or small that the product would not fit.
 */
SF_INLINE bool
round_to_digits(double real, int ndigits, SfNumber *number)
{
	int exponent;
	SfWide mantissa;
	SfWide product;
	SfWide half;
	int64 digits;
	int shift;
	int scale;

	*number = (SfNumber){0};
	if (!(fabs(real) >= 1e-3 && fabs(real) < (double) sf_narrow_power(ndigits - 1)) ||
		sizeof(SfWide) == sizeof(int64))
		return real == 0;
	mantissa = (int64) (frexp(fabs(real), &exponent) * (double) (INT64CONST(1) << DBL_MANT_DIG));
	shift = DBL_MANT_DIG - exponent;

	/* The binary exponent gives the right scale, or one that leaves a digit too many. */
	scale = ndigits - 1 - (((exponent - 1) * LOG10_OF_2) >> 12);
	if ((mantissa * sf_narrow_power(scale)) >> shift >= sf_narrow_power(ndigits))
		scale--;
	product = mantissa * sf_narrow_power(scale);

	/* A tie goes to the even digit. */
	half = (SfWide) 1 << (shift - 1);
	digits = (int64) ((product + half - 1 + ((product >> shift) & 1)) >> shift);
	for (; scale >= 4 && digits % 10000 == 0; scale -= 4)
		digits /= 10000;
	for (; scale > 0 && digits % 10 == 0; scale--)
		digits /= 10;
	*number = (SfNumber){real < 0 ? -digits : digits, scale, scale};
	return true;
}

static void
float_to_numeric(SfCall *call, SfSelection selection)
{
	const double *reals = call->args[0]->reals;
	int ndigits = call->args[0]->type == FLOAT4OID ? FLT_DIG : DBL_DIG;

	sf_begin_numbers(call);
	SF_EACH_ROW(selection, {
		SfNumber number;

		if (likely(round_to_digits(reals[row], ndigits, &number)))
			sf_vector_set_number(call->result, row, number);
		else
			sf_decline(call, row);
	});
	sf_vector_finish(call->result, selection);
}

const SfFunctionKernel sf_math_kernels[] = {{F_SQRT_FLOAT8, square_root, 0, 0},
											{F_DSQRT, square_root, 0, 0},
											{F_LN_FLOAT8, logarithm, 0, 0},
											{F_LOG_FLOAT8, logarithm, 10, 0},
											{F_LOG10_FLOAT8, logarithm, 10, 0},
											{F_EXP_FLOAT8, exponential, 0, 0},
											{F_POWER_FLOAT8_FLOAT8, power, 0, 0},
											{F_POW_FLOAT8_FLOAT8, power, 0, 0},
											{F_DPOW, power, 0, 0},
											{F_SIGN_FLOAT8, sign, 0, SF_NEVER_FAILS},
											{F_NUMERIC_FLOAT4, float_to_numeric, 0, SF_NEVER_FAILS},
											{F_NUMERIC_FLOAT8, float_to_numeric, 0, SF_NEVER_FAILS},
											{0}};
