/*
 * states.c
 *		Passes the states of groups to another table, which may be another process's.
 *
 * They travel as vectors: one of their bytes, and one for each value that they may hold.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "agg/aggregates.h"

/* Returns the types of the vectors in which states travel. */
List *
sf_state_types(const SfAggregates *aggregates)
{
	List *types = aggregates->count > 0 ? list_make1_oid(TEXTOID) : NIL;
	ListCell *cell;

	foreach (cell, aggregates->accumulators)
		if (((SfAccumulator *) lfirst(cell))->routines->may_hold)
			types = lappend_oid(types, ((SfAccumulator *) lfirst(cell))->held_type);
	return types;
}

/* Fills such vectors from the groups whose numbers are first plus each selected row. */
void
sf_export_states(const SfAggregates *aggregates, const SfGroupTable *table, uint32 first,
				 SfSelection selection, SfVector *const *states)
{
	ListCell *cell;

	if (aggregates->count == 0)
		return;
	sf_vector_begin(*states);
	SF_EACH_ROW(selection, (*states)->text[row] = sf_group_state(table, first + row);
				(*states)->len[row] = (uint32) aggregates->state_size);
	foreach (cell, aggregates->accumulators)
	{
		const SfAccumulator *accumulator = lfirst(cell);

		if (!accumulator->routines->may_hold)
			continue;
		sf_vector_begin(*++states);
		SF_EACH_ROW(selection, {
			const SfHoldingHead *state =
				(SfHoldingHead *) (sf_group_state(table, first + row) + accumulator->offset);

			sf_vector_set_datum(*states, row, state->held, !state->holds, CurrentMemoryContext);
		});
	}
}

/* Merges such vectors into the groups that the table has just found for their rows. */
void
sf_merge_states(SfAggregates *aggregates, SfGroupTable *table, const SfVector *const *states)
{
	char *others = palloc(aggregates->state_size);
	ListCell *cell;

	if (aggregates->count == 0)
		return;
	SF_EACH_ROW(table->found, {
		char *own = sf_group_state(table, 0) + table->offsets[row];
		const SfVector *const *held = states;

		/* The copy is aligned, and its pointers can be replaced by ours. */
		memcpy(others, states[0]->text[row], aggregates->state_size);
		SF_ROW_COUNT(own) += SF_ROW_COUNT(others);
		foreach (cell, aggregates->accumulators)
		{
			SfAccumulator *accumulator = lfirst(cell);
			SfHoldingHead *other = (SfHoldingHead *) (others + accumulator->offset);

			if (accumulator->routines->may_hold && (*++held)->state[row] == 0)
				other->held = sf_vector_datum(*held, row);
			((SfStateHead *) (own + accumulator->offset))->count += other->head.count;
			if (accumulator->routines->merge != NULL)
				accumulator->routines->merge(accumulator, own + accumulator->offset, other);
		}
	});
}
