/*
 * aggregate_cell.h
 *		One aggregate's state in each group.
 */
#ifndef SF_AGG_AGGREGATE_CELL_H
#define SF_AGG_AGGREGATE_CELL_H

#include "agg/aggregate_term.h"
#include "agg/group.h"

typedef enum SfFunction
{
	SF_FUNCTION_UNKNOWN,
	SF_FUNCTION_COUNT,
	SF_FUNCTION_SUM,
	SF_FUNCTION_FLOAT_SUM,
	SF_FUNCTION_MIN,
	SF_FUNCTION_MAX,
	SF_FUNCTION_AVG /* which the planner takes apart */
} SfFunction;

typedef struct SfCell
{
	union
	{
		int64 value;
		double real;
		text *string;
	};
	int32 carry; /* a sum has so many times 2^64 more */
	int32 nnulls;
	int32 display;
} SfCell;

typedef struct SfAccumulator
{
	SfFunction function;
	Oid type;
	Oid collation;
	const SfVector *vector; /* NULL for count(*) */
	ExprState *argument;    /* the same, for doubted rows */
	Size offset;            /* of its cell in a group */
	int scale;              /* of the cells */

	/* A float sum outlives the cells, since it must take all rows in their order. */
	double total;
	bool has_total;
} SfAccumulator;

extern SfFunction sf_function_of(const Aggref *call);
extern void sf_accumulator_init(SfAccumulator *accumulator, const Aggref *call, SfTerms *terms);
extern void sf_accumulator_place(SfAccumulator *accumulator, SfGroups *table, int number);
extern void sf_accumulate(SfAccumulator *accumulator, SfGroups *table, SfSelection selection);
extern Datum sf_result_of_group(const SfAccumulator *accumulator, const SfGroup *group,
								bool is_last, bool *is_null);
extern Datum sf_result_of_row(SfAccumulator *accumulator, ExprContext *econtext, bool *is_null);

#endif
