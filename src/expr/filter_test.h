/*
 * filter_test.h
 *		A test of one column, as the files of the filter share it.
 */
#ifndef SF_EXPR_FILTER_TEST_H
#define SF_EXPR_FILTER_TEST_H

#include "catalog/pg_type.h"

#include "core/parse_number.h"
#include "expr/filter_shape.h"
#include "expr/vector.h"

/* A string with SF_PADDING after it. */
typedef struct SfString
{
	char *text;
	uint32 len;
	uint64 hash;
} SfString;

/* The operands, in the units of a vector. */
typedef struct SfBounds
{
	int64 low; /* a comparison holds from here */
	uint64 span;
	bool outside; /* or else everywhere but there */
	int64 *keys;  /* a list's, in order */
	int nkeys;
} SfBounds;

/* What is worked out from the operand, once it has been evaluated. */
typedef struct SfOperands
{
	Datum *values; /* those that are not NULL */
	int count;
	int outcomes;
	bool nulls_pass;
	SfBounds *bounds[SF_MAX_SCALED_DIGITS + 1]; /* by the vector's scale, made when needed */
	SfString *strings;                          /* in order of hash */
	List *parts;                                /* of a pattern */
} SfOperands;

typedef struct SfTest
{
	SfTestShape shape;
	SfVector *vector;
	bool loads; /* no test before it has read the column for these rows */
	ExprState *operand;
	bool is_reached; /* the executor has evaluated the operand for a row of an earlier batch */
	SfOperands *operands;
} SfTest;

/*
 * The body of a function that writes to out, and counts, the selected rows that pass a test. match
 * is evaluated for rows with a value. A pending row passes, since it has been doubted.
 */
#define SF_RETURN_MATCHES(test, selection, out, match)                                             \
	do                                                                                             \
	{                                                                                              \
		const uint8 *states = (test)->vector->fields.state;                                        \
		uint8 passing = SF_PENDING | ((test)->operands->nulls_pass ? SF_NULL : 0);                 \
		size_t nkept = 0;                                                                          \
                                                                                                   \
		if ((test)->vector->states == 0)                                                           \
		{                                                                                          \
			SF_EACH_ROW(selection, (out)[nkept] = (SfRow) row; nkept += (match));                  \
			return (int) nkept;                                                                    \
		}                                                                                          \
		SF_EACH_ROW(selection, (out)[nkept] = (SfRow) row;                                         \
					nkept += states[row] != 0 ? (states[row] & passing) != 0 : (match));           \
		return (int) nkept;                                                                        \
	} while (0)

/* Local times do not keep their order in UTC, so this comparison is not a range of them. */
static inline bool
sf_is_zoned_comparison(const SfTestShape *shape)
{
	return shape->column_type == TIMESTAMPOID && shape->operand_type == TIMESTAMPTZOID;
}

/* Is the result of a comparison function among these outcomes? */
SF_INLINE bool
sf_is_outcome(int outcomes, int order)
{
	return outcomes >> ((order > 0) + (order >= 0)) & 1;
}

/* Each may keep what it works out in the current memory context. out may be the selection's. */
extern int sf_test_numbers(SfTest *test, SfSelection selection, SfRow *out);
extern int sf_test_strings(SfTest *test, SfSelection selection, SfRow *out, SfDoubts *doubts);

extern List *sf_pattern_parts(Datum pattern);

#endif
