/*
 * variance.c
 *		The variance and standard deviation of exact numbers, from their sums.
 *
 * The server's own final functions take a state whose format is private. These give the same digits
 * at the same scale, with the operators that it offers to everyone.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

#include "agg/variance.h"
#include "column/numeric.h"

#define ADD(a, b) DirectFunctionCall2(numeric_add, a, b)
#define SUBTRACT(a, b) DirectFunctionCall2(numeric_sub, a, b)
#define MULTIPLY(a, b) DirectFunctionCall2(numeric_mul, a, b)
#define IS_GREATER(a, b) DatumGetBool(DirectFunctionCall2(numeric_gt, a, b))

/*
 * Returns the variance of count values, of which a sample has at least two. A NaN or an infinity
 * among them makes the numerator NaN, which counts as greater than any number.
 */
Datum
sf_numeric_variance(int64 count, Datum sum, Datum squares, bool of_sample)
{
	Datum n = sf_numeric_from_scaled(count, 0);
	Datum zero = sf_numeric_from_scaled(0, 0);
	Datum numerator = SUBTRACT(MULTIPLY(n, squares), MULTIPLY(sum, sum));

	if (!IS_GREATER(numerator, zero))
		return zero;
	return DirectFunctionCall2(numeric_div, numerator,
							   MULTIPLY(n, sf_numeric_from_scaled(count - of_sample, 0)));
}

/*
 * Returns the square root of a variance, rounded to the variance's scale. The server's sqrt may
 * give more digits than that, and rounding those again could be off by one. So they are cut off,
 * and the square of the midpoint above them decides whether the last one goes up.
 */
Datum
sf_numeric_deviation(Datum variance)
{
	Datum scale;
	Datum root;
	Datum unit;
	Datum middle;

	if (numeric_is_nan(DatumGetNumeric(variance)))
		return variance;
	scale = DirectFunctionCall1(numeric_scale, variance);
	root = DirectFunctionCall2(numeric_trunc, DirectFunctionCall1(numeric_sqrt, variance), scale);
	unit = NumericGetDatum(int64_div_fast_to_numeric(1, DatumGetInt32(scale)));
	middle = ADD(root, MULTIPLY(unit, sf_numeric_from_scaled(5, 1)));
	return IS_GREATER(MULTIPLY(middle, middle), variance) ? root : ADD(root, unit);
}
