/*
 * aggregate.c
 *		Aggregates over frames, with the accumulators of GROUP BY.
 *
 * An accumulator cannot give a value back, so a frame is kept in two parts. The back, from the
 * middle to the frame's end, is one state that takes the rows as they enter. For each row of the
 * front there is a state of all rows from that one to the middle, and a result merges one of those
 * with the back. When the start passes the middle, the whole frame becomes the front. So each row
 * is taken in three times at most, however long the frames are. To save memory, only the page in
 * which the frame starts has a state for each row; later pages have one for their first.
 *
 * The sum of floats depends on their order. It has no front, and starts again for each frame.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

#include "window/aggregate.h"
#include "window/sums.h"

/* To take in so few rows again is cheaper than to keep a front. */
#define SHORT_FRAME 16

/* No sum of smaller floats overflows, and no sum of their squares. */
#define LARGE_FLOAT 1e24

typedef struct SfFrameAggregate
{
	const SfAggregate *item;
	SfAccumulator *accumulators[2];
	int naccumulators;
	Size size; /* of a state */
	const char *initial;
	bool may_merge;

	int64 middle;
	int64 end;
	char *back;   /* the accumulators add to this state alone, so the front is made in it too */
	char *merged; /* for a result */

	/* A stack of the front's states, with the earliest row on top, and where each starts. */
	char *front;
	int64 *front_starts;
	Size nfront;
	Size capacity;

	SfSpoolReader *front_reader;
	SfVector *computed; /* one value that was pending */
	MemoryContext scratch;
} SfFrameAggregate;

/* Here a state's first head counts all of its values. */
SF_INLINE int64 *
count_of(const SfFrameAggregate *aggregate, char *state)
{
	return &((SfStateHead *) (state + aggregate->accumulators[0]->offset))->count;
}

/* Frees what a state holds, and makes it empty. */
SF_INLINE void
clear(const SfFrameAggregate *aggregate, char *state)
{
	for (int i = 0; i < aggregate->naccumulators; i++)
	{
		const SfAccumulator *accumulator = aggregate->accumulators[i];
		const SfHoldingHead *head = (SfHoldingHead *) (state + accumulator->offset);

		if (accumulator->routines->may_hold && head->holds && !accumulator->held_by_value)
			pfree(DatumGetPointer(head->held));
	}
	memcpy(state, aggregate->initial, aggregate->size);
}

/* Takes into a state another, whose rows come after its own. */
static void
merge(const SfFrameAggregate *aggregate, char *state, char *other)
{
	if (*count_of(aggregate, other) == 0)
		return;
	*count_of(aggregate, state) += *count_of(aggregate, other);
	for (int i = 0; i < aggregate->naccumulators; i++)
	{
		SfAccumulator *accumulator = aggregate->accumulators[i];

		if (accumulator->routines->merge != NULL)
			accumulator->routines->merge(accumulator, state + accumulator->offset,
										 other + accumulator->offset);
	}
}

/* Adds some values, of which none is pending, to the back. */
SF_INLINE void
add_values(const SfFrameAggregate *aggregate, const SfVector *values, SfSelection selection)
{
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection filled = sf_rows_with_value(values, selection, rows);

	*count_of(aggregate, aggregate->back) += filled.count;
	for (int i = 0; i < aggregate->naccumulators && filled.count > 0; i++)
		if (aggregate->accumulators[i]->routines->add != NULL)
			aggregate->accumulators[i]->routines->add(aggregate->accumulators[i], values, filled);
}

/* Has the server compute a row's value, and adds that. */
static void
add_pending(const SfWindowCall *call, SfSpoolReader *reader, SfRow row)
{
	SfVector *computed = call->aggregate->computed;
	bool is_null;
	Datum value = sf_compute(call->argument.expr, &reader->batch, row, &is_null);

	sf_vector_begin(computed);
	sf_vector_set_datum(computed, 0, value, is_null, CurrentMemoryContext);
	add_values(call->aggregate, computed, sf_all_rows(1));
}

/* Frees what accumulators have left in the current memory context, which is the scratch one. */
SF_INLINE void
tidy(const SfFrameAggregate *aggregate)
{
	if (unlikely(!aggregate->scratch->isReset))
		MemoryContextReset(aggregate->scratch);
}

/* Adds the rows between two positions to the back. */
SF_INLINE void
add_rows(const SfWindowCall *call, SfSpoolReader *reader, int64 start, int64 end)
{
	while (start < end)
	{
		size_t first = sf_spool_seek(reader, start);
		SfSelection selection = {reader->batch.selection.rows + first,
								 (int) (Min(end, reader->end) - start)};
		const SfVector *values = &reader->vectors[call->argument.column];

		if (likely(!(values->states & SF_PENDING)))
			add_values(call->aggregate, values, selection);
		else
			SF_EACH_ROW(selection, {
				if (values->state[row] & SF_PENDING)
					add_pending(call, reader, (SfRow) row);
				else
					add_values(call->aggregate, values, (SfSelection){each, 1});
			});
		tidy(call->aggregate);
		start += selection.count;
	}
}

SF_INLINE char *
top_of_front(const SfFrameAggregate *aggregate)
{
	return aggregate->front + (aggregate->nfront - 1) * aggregate->size;
}

/* Where the rows of the front's top state start. */
SF_INLINE int64
top_start(const SfFrameAggregate *aggregate)
{
	return aggregate->nfront > 0 ? aggregate->front_starts[aggregate->nfront - 1]
								 : aggregate->middle;
}

/* Puts a state on top of the front that starts at an earlier row. The back must be empty. */
static void
push(const SfWindowCall *call, int64 start)
{
	SfFrameAggregate *aggregate = call->aggregate;

	if (aggregate->nfront == aggregate->capacity)
	{
		aggregate->capacity *= 2;
		aggregate->front = repalloc_huge(aggregate->front, aggregate->capacity * aggregate->size);
		aggregate->front_starts =
			repalloc_huge(aggregate->front_starts, aggregate->capacity * sizeof(int64));
	}
	add_rows(call, aggregate->front_reader, start, top_start(aggregate));
	if (aggregate->nfront > 0)
		merge(aggregate, aggregate->back, top_of_front(aggregate));
	aggregate->front_starts[aggregate->nfront++] = start;
	memcpy(top_of_front(aggregate), aggregate->back, aggregate->size);
	memcpy(aggregate->back, aggregate->initial, aggregate->size);
}

/* Makes the front's top the state that starts at a position, which is not past the middle. */
static void
move_front(const SfWindowCall *call, int64 start)
{
	SfFrameAggregate *aggregate = call->aggregate;
	SfSpoolReader *reader = aggregate->front_reader;

	for (; aggregate->nfront > 0 && top_start(aggregate) < start; aggregate->nfront--)
		clear(aggregate, top_of_front(aggregate));
	if (top_start(aggregate) <= start)
		return;
	memcpy(aggregate->merged, aggregate->back, aggregate->size);
	memcpy(aggregate->back, aggregate->initial, aggregate->size);
	while (top_start(aggregate) > start)
	{
		sf_spool_seek(reader, top_start(aggregate) - 1);
		push(call, reader->first > start ? reader->first : top_start(aggregate) - 1);
	}
	memcpy(aggregate->back, aggregate->merged, aggregate->size);
	memcpy(aggregate->merged, aggregate->initial, aggregate->size);
}

/* Makes the states those of another frame. */
SF_INLINE void
move_to(const SfWindowCall *call, int64 start, int64 end)
{
	SfFrameAggregate *aggregate = call->aggregate;

	if (start > aggregate->middle)
	{
		bool slides = aggregate->may_merge && start < aggregate->end && end - start > SHORT_FRAME;

		for (; aggregate->nfront > 0; aggregate->nfront--)
			clear(aggregate, top_of_front(aggregate));
		clear(aggregate, aggregate->back);
		aggregate->middle = aggregate->end = slides ? end : start;
	}
	if (aggregate->nfront > 0 || start < aggregate->middle)
		move_front(call, start);
	add_rows(call, call->reader, aggregate->end, end);
	aggregate->end = end;
}

/* Sets the result for some rows that have different frames. */
static void
compute_frames(SfWindowCall *call, SfSelection selection)
{
	SfFrameAggregate *aggregate = call->aggregate;
	const SfAggregate *item = aggregate->item;
	bool is_count = aggregate->accumulators[0]->routines->add == NULL;
	MemoryContext outer = CurrentMemoryContext;

	SF_EACH_ROW(selection, {
		char *state = aggregate->back;

		MemoryContextSwitchTo(aggregate->scratch);
		move_to(call, call->window->frame_starts[row], call->window->frame_ends[row]);
		if (aggregate->nfront > 0)
		{
			state = aggregate->merged;
			merge(aggregate, state, top_of_front(aggregate));
			merge(aggregate, state, aggregate->back);
			tidy(aggregate);
		}
		MemoryContextSwitchTo(outer);
		if (*count_of(aggregate, state) > 0 || is_count)
			item->function->finish(item, state + item->accumulator->offset,
								   *count_of(aggregate, state), call->result, row);
		else
			sf_vector_set_state(call->result, row, SF_NULL);
		if (state == aggregate->merged)
			clear(aggregate, state);
	});
}

/* See SfComputeCall. A row that has the frame of the one before it gets a copy of its result. */
static void
compute(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	const int64 *starts = call->window->frame_starts;
	const int64 *ends = call->window->frame_ends;
	SfRow source_rows[SF_MAX_BATCH_ROWS];
	SfRow first_rows[SF_MAX_BATCH_ROWS];
	SfRow other_rows[SF_MAX_BATCH_ROWS];
	SfSelection firsts = {first_rows, 0};
	SfSelection others = {other_rows, 0};
	size_t latest = selection.rows[0];

	SF_EACH_ROW(selection, {
		bool is_first =
			(firsts.count == 0) | (starts[row] != starts[latest]) | (ends[row] != ends[latest]);

		latest = is_first ? row : latest;
		source_rows[row] = (SfRow) latest;
		first_rows[firsts.count] = other_rows[others.count] = (SfRow) row;
		firsts.count += is_first;
		others.count += !is_first;
	});
	if (call->sum != NULL)
		sf_compute_frame_sums(call, page, firsts);
	else
		compute_frames(call, firsts);
	sf_vector_gather(call->result, others, call->result, source_rows);
}

/* Makes the accumulators of a call that has an argument, with a table that has one group. */
static SfFrameAggregate *
create_aggregate(const SfWindowCall *call)
{
	SfFrameAggregate *aggregate = palloc0(sizeof(SfFrameAggregate));
	List *arguments = call->function->args;
	SfAggregates *all = sf_aggregates_create(list_make1(sf_window_aggref(call->function)),
											 list_make1_int(0), arguments, false);
	SfMemoryBudget *budget = palloc0(sizeof(SfMemoryBudget));
	SfGroupTable *table;

	budget->context = CurrentMemoryContext;
	table = sf_groups_create(NULL, 0, all->state_size, budget);
	sf_aggregates_attach(all, table);
	sf_groups_find(table, NULL, sf_all_rows(0));

	aggregate->item = all->items;
	aggregate->accumulators[0] = all->items->accumulator;
	aggregate->accumulators[1] = all->items->second;
	aggregate->naccumulators = all->items->second != NULL ? 2 : 1;
	aggregate->size = all->state_size;
	aggregate->initial = table->initial_state;
	aggregate->back = sf_group_state(table, 0);
	aggregate->merged = memcpy(palloc(aggregate->size), aggregate->initial, aggregate->size);
	aggregate->capacity = 1;
	aggregate->front = palloc(aggregate->size);
	aggregate->front_starts = palloc(sizeof(int64));
	aggregate->front_reader = sf_spool_create_reader(call->window->rows->spool);
	aggregate->computed = sf_vector_create(exprType(linitial(arguments)), 1);
	aggregate->may_merge =
		!all->items->function->depends_on_order || aggregate->computed->kind != SF_KIND_FLOAT;
	aggregate->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw frame", ALLOCSET_START_SMALL_SIZES);
	return aggregate;
}

/* Sets up the call of an aggregate, and tells its window what it needs. */
void
sf_begin_frame_aggregate(SfWindowCall *call)
{
	sf_window_need_frame(call->window);
	call->compute = compute;
	call->sum = sf_frame_sum_create(call);
	if (call->argument.expr != NULL)
		call->aggregate = create_aggregate(call);
}

/*
 * Has the accumulators go on from the shortcut's frame. If frames only grow, their first rows are
 * gone, and the sum takes the place of those.
 */
static void
give_up_sum(SfWindowCall *call)
{
	SfFrameAggregate *aggregate = call->aggregate;
	const SfFrameSum *sum = call->sum;
	Oid type = aggregate->computed->type;

	call->sum = NULL;
	aggregate->middle = aggregate->end = sum->start;
	if (call->window->needs_whole_frame)
		return;
	aggregate->end = sum->end;
	if (sum->count > 0 && sum->scale >= 0)
	{
		SfVector *total =
			sf_vector_create(type == INT2OID || type == INT4OID ? INT8OID : NUMERICOID, 1);

		sf_vector_begin(total);
		if (total->kind == SF_KIND_WORD)
			total->values[0] = (int64) sum->value;
		else
			sf_vector_set_number(total, 0, sf_frame_sum_number(sum));
		add_values(aggregate, total, sf_all_rows(1));
	}
	*count_of(aggregate, aggregate->back) = sum->count;
}

/* Shows an aggregate some values that have just arrived. */
void
sf_frame_aggregate_sees(SfWindowCall *call, const SfVector *values, SfSelection selection)
{
	if (call->sum != NULL && !sf_frame_sum_accepts(call->sum, values, selection))
		give_up_sum(call);
}

/* Could an aggregate overflow with these values? */
bool
sf_frame_aggregate_may_fail(const SfWindowCall *call, const SfVector *values, SfSelection selection)
{
	bool any = false;

	if (!call->aggregate->item->function->depends_on_order)
		return false;
	if (values->kind != SF_KIND_FLOAT)
		return true;
	SF_EACH_ROW(selection, any |= values->state[row] == 0 &&
								  fabs(values->reals[row]) > LARGE_FLOAT &&
								  isfinite(values->reals[row]));
	return any;
}
