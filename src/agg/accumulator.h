/*
 * accumulator.h
 *		The aggregate functions: what each keeps in a group, and how that becomes its result.
 *
 * An accumulator is one kind of state for one argument, so sum(x) and avg(x) share one. To add an
 * aggregate, write its routines in the file of its topic, and add a line to that file's table.
 * Every aggregate in a table ignores NULLs, and but for count gives NULL when there is no value.
 * Any other is computed by the server's functions, in accumulator_server.c.
 */
#ifndef SF_AGG_ACCUMULATOR_H
#define SF_AGG_ACCUMULATOR_H

#include "nodes/primnodes.h"
#include "utils/datum.h"

#include "rows/group_table.h"

typedef struct SfAccumulator SfAccumulator;
typedef struct SfAggregate SfAggregate;

/* Every state starts with this. */
typedef struct SfStateHead
{
	/*
	 * How many values it has taken, less the rows that its group has counted. Most columns have no
	 * NULLs, and then nothing needs counting for each of their aggregates.
	 */
	int64 count;
} SfStateHead;

/* A state that may point to a value starts with this. The value moves with it between processes. */
typedef struct SfHoldingHead
{
	SfStateHead head;
	Datum held;
	bool holds;
} SfHoldingHead;

typedef struct SfStateRoutines
{
	Size size; /* a multiple of 8 */
	bool may_hold;
	bool is_serial; /* it cannot pass between processes */
	bool sorts;     /* it keeps its rows, beside the table */

	/* Sets up the accumulator, and an initial state that is not zeros. It may be NULL. */
	void (*begin)(SfAccumulator *accumulator, void *initial);

	/* Takes in some rows that have a value, and whose groups have been found. It may be NULL. */
	void (*add)(SfAccumulator *accumulator, const SfVector *values, SfSelection selection);

	/* Takes in another process's state, apart from its count. It may be NULL. */
	void (*merge)(SfAccumulator *accumulator, void *state, const void *other);

	/* Releases what the accumulator has beside memory. It may be NULL. */
	void (*end)(SfAccumulator *accumulator);

	/* In place of add: takes in rows with all of its arguments, NULL or not, and counts none. */
	void (*add_rows)(SfAccumulator *accumulator, const SfVector *const *values,
					 SfSelection selection);

	/*
	 * In place of its functions' finish: fills the results of its aggregates for so many groups. It
	 * is called once for each group, in their order.
	 */
	void (*complete)(SfAccumulator *accumulator, uint32 first, int count);

	/* Is told that the table is about to forget its groups. It may be NULL. */
	void (*clear)(SfAccumulator *accumulator);
} SfStateRoutines;

typedef struct SfAggregateFunction
{
	Oid function;
	const SfStateRoutines *state;
	int variant; /* for the state's routines */

	/* Sets a row of a vector that has been begun, from a state of so many values. */
	void (*finish)(const SfAggregate *aggregate, const void *state, int64 count, SfVector *result,
				   size_t row);
	int form; /* for finish, if it serves several functions */

	bool depends_on_order; /* so DISTINCT needs a sort, and groups are not rolled up */

	/* A state of the same argument that finish needs too, or NULL. */
	const SfStateRoutines *second_state;

	/* For an ordered-set aggregate, says whether a call's direct arguments and order will do. */
	bool (*accepts)(const Aggref *call);
	bool counts_values; /* it takes each distinct value of a group, and how many rows have it */
} SfAggregateFunction;

/* The form of a variance, if it is not that of a population. */
#define SF_OF_SAMPLE 1
#define SF_DEVIATION 2 /* its square root */

/* The lines for all variances and deviations of a type. The other members follow the form. */
/* clang-format off */
#define SF_VARIANCES(type, state, finish, ...) \
	{F_VAR_POP_##type, state, 0, finish, 0, __VA_ARGS__}, \
	{F_VAR_SAMP_##type, state, 0, finish, SF_OF_SAMPLE, __VA_ARGS__}, \
	{F_VARIANCE_##type, state, 0, finish, SF_OF_SAMPLE, __VA_ARGS__}, \
	{F_STDDEV_POP_##type, state, 0, finish, SF_DEVIATION, __VA_ARGS__}, \
	{F_STDDEV_SAMP_##type, state, 0, finish, SF_DEVIATION | SF_OF_SAMPLE, __VA_ARGS__}, \
	{F_STDDEV_##type, state, 0, finish, SF_DEVIATION | SF_OF_SAMPLE, __VA_ARGS__}
/* clang-format on */

struct SfAccumulator
{
	const SfStateRoutines *routines;
	int variant;
	const Aggref *call; /* the first that uses it */
	int argument;       /* among its stream's values, or -1 for count(*) */
	SfGroupTable *table;
	Size offset; /* in the caller's state of a group */

	/* For a state that may hold a value. */
	Oid held_type;
	int16 held_len;
	bool held_by_value;
	FmgrInfo function;

	bool is_distinct; /* its values are not those of the rows that its group has counted */

	/* For the server's aggregates. */
	List *arguments;  /* from its first on: whether a row passes any FILTER, then the call's */
	List *aggregates; /* that use it */
	struct EState *estate;
	Size sort_memory;
	int64 spilled_rows;

	void *private; /* for the routines */
};

/* One of a query's aggregates. */
struct SfAggregate
{
	const Aggref *call;
	const SfAggregateFunction *function;
	SfAccumulator *accumulator;
	SfAccumulator *second; /* of the function's second_state */
	SfVector *results;     /* for a state that has the routine complete */
};

/* The tables, each of which ends with a line of zeros. */
extern const SfAggregateFunction sf_sum_aggregates[];
extern const SfAggregateFunction sf_float_aggregates[];
extern const SfAggregateFunction sf_extreme_aggregates[];
extern const SfAggregateFunction sf_percentile_aggregates[];
extern const SfAggregateFunction sf_mode_aggregates[];
extern const SfAggregateFunction sf_first_aggregates[];

/* Says how the server's own functions compute a call. */
extern const SfAggregateFunction *sf_server_aggregate(const Aggref *call, bool has_keys);

static inline bool
sf_is_server_aggregate(const SfAggregateFunction *function)
{
	return function->state->complete != NULL;
}

/* Stands for any other of the server's aggregates that only combine values with one function. */
extern const SfAggregateFunction sf_folding_aggregate;
extern Oid sf_folding_function(Oid aggregate);

extern void sf_set_average(SfVector *result, size_t row, SfNumber sum, int64 count);

/*
 * Runs a statement with row set to each selected row, and with state pointing to the accumulator's
 * state, of this type, in the row's group.
 */
#define SF_EACH_STATE(accumulator, type, selection, ...)                                           \
	do                                                                                             \
	{                                                                                              \
		char *states = sf_group_state((accumulator)->table, 0) + (accumulator)->offset;            \
		const Size *offsets = (accumulator)->table->offsets;                                       \
                                                                                                   \
		SF_EACH_ROW(selection, {                                                                   \
			type *const state =                                                                    \
				(type *) (states + offsets[row]); /* NOLINT(bugprone-macro-parentheses) */         \
                                                                                                   \
			__VA_ARGS__;                                                                           \
		});                                                                                        \
	} while (0)

/* The state of an accumulator whose table has no keys. A loop can keep it in registers. */
static inline void *
sf_only_state(const SfAccumulator *accumulator)
{
	return accumulator->table->nkeys == 0
			   ? sf_group_state(accumulator->table, 0) + accumulator->offset
			   : NULL;
}

/* Makes a state hold a copy of a value, in place of any that it held. */
static inline void
sf_hold(const SfAccumulator *accumulator, SfHoldingHead *state, Datum value)
{
	MemoryContext outer = MemoryContextSwitchTo(accumulator->table->memory.context);
	Datum copy = datumCopy(value, accumulator->held_by_value, accumulator->held_len);

	MemoryContextSwitchTo(outer);
	if (state->holds && !accumulator->held_by_value)
		pfree(DatumGetPointer(state->held));
	state->held = copy;
	state->holds = true;
}

#endif
