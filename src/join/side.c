/*
 * side.c
 *		The rows of one side of a join.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

#include "join/side.h"

/*
 * Creates a side in the current memory context. The keys and the columns read the child's batches.
 */
SfJoinSide *
sf_side_create(PlanState *child, SfBatchInput *input, List *keys, List *columns, bool reads_all,
			   SfExprCounters *counters)
{
	SfJoinSide *side = palloc0(sizeof(SfJoinSide));

	side->input = input;
	side->reads_all = reads_all;
	side->expressions = list_concat_copy(keys, columns);
	side->nkeys = list_length(keys);
	side->nvectors = list_length(side->expressions);
	side->evaluator =
		sf_evaluator_create(child->state, ExecGetResultType(child), reads_all, counters);
	side->context = CurrentMemoryContext;
	side->block_memory = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw join block",
											   ALLOCSET_START_SMALL_SIZES);
	return side;
}

/* Starts on the rows of the child, which has not run yet or has been rescanned. */
void
sf_side_read_child(SfJoinSide *side)
{
	sf_evaluator_rescan(side->evaluator);
	side->spill = NULL;
	side->child_batch = NULL;
	side->has_peeked = false;
	side->matched = NULL;
}

/* Makes the vectors for rows of a partition, each of which ends in its matched flag. */
static void
make_spilled_vectors(SfJoinSide *side)
{
	MemoryContext outer = MemoryContextSwitchTo(side->context);
	List *types = NIL;

	for (int i = 0; i < side->nvectors; i++)
		types = lappend_oid(types, exprType(list_nth(side->expressions, i)));
	side->spilled = sf_create_vectors(lappend_oid(types, BOOLOID), SF_MAX_BATCH_ROWS);
	MemoryContextSwitchTo(outer);
}

/* Starts on rows that sf_side_spill has written. */
void
sf_side_read_partition(SfJoinSide *side, SfSpill *spill, int partition)
{
	side->spill = spill;
	side->block = sf_spill_chain(spill, partition);
	side->batch = NULL;
	side->vectors = (const SfVector **) side->spilled;
	side->matched = side->spilled[side->nvectors];
}

/* Fetches the child's first batch for later, and returns whether there is any. */
bool
sf_side_peek(SfJoinSide *side)
{
	side->child_batch = sf_batch_input_next(side->input);
	side->has_peeked = true;
	return side->child_batch != NULL;
}

static SfProjection *
projection_of(SfJoinSide *side)
{
	SfProjection **projection = &side->projections[side->wants_columns];

	if (*projection == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(side->context);

		*projection = sf_projection_create(
			side->evaluator, list_truncate(list_copy(side->expressions),
										   side->wants_columns ? side->nvectors : side->nkeys));
		MemoryContextSwitchTo(outer);
	}
	return *projection;
}

/* Moves on to the next rows of the child's current batch, if it has any. */
static bool
next_part(SfJoinSide *side, SfProjection *projection)
{
	if (!(side->reads_all ? sf_projection_next(projection) : sf_projection_next_lazily(projection)))
		return false;
	side->selection = projection->selection;
	side->vectors = projection->vectors;
	side->batch = side->wants_columns ? NULL : side->child_batch;
	side->ends_batch = projection->left.count == 0;
	return true;
}

static bool
next_of_child(SfJoinSide *side)
{
	SfProjection *projection = projection_of(side);

	while (side->child_batch == NULL || side->has_peeked || !next_part(side, projection))
	{
		if (!side->has_peeked)
			side->child_batch = sf_batch_input_next(side->input);
		side->has_peeked = false;
		if (side->child_batch == NULL)
			return false;
		sf_projection_begin(projection, side->child_batch);
	}
	return true;
}

/*
 * Moves on to the next rows, or returns false at the end. Unless all rows are sure to be read, a
 * row that needs the server comes by itself, so that nothing fails for it before its turn.
 */
bool
sf_side_next(SfJoinSide *side)
{
	if (side->spill == NULL)
		return next_of_child(side);
	if (side->block == 0)
		return false;
	MemoryContextReset(side->block_memory);
	side->selection = sf_all_rows(sf_spill_read_block(side->spill, &side->block, side->spilled,
													  side->nvectors + 1, side->block_memory));
	return true;
}

/* Writes some of the current rows, which have no batch, to partitions. matched may be NULL. */
void
sf_side_spill(SfJoinSide *side, SfSpill *spill, const uint32 *partition_of_row,
			  SfSelection selection, const bool *matched)
{
	const SfVector **vectors = palloc((side->nvectors + 1) * sizeof(SfVector *));
	SfVector *flags;

	if (side->spilled == NULL)
		make_spilled_vectors(side);
	flags = side->spilled[side->nvectors];
	SF_EACH_ROW(selection, flags->values[row] = matched != NULL && matched[row]);
	memcpy(vectors, side->vectors, side->nvectors * sizeof(SfVector *));
	vectors[side->nvectors] = flags;
	sf_spill_write(spill, partition_of_row, vectors, side->nvectors + 1, selection);
	pfree(vectors);
}

/* Frees what a side holds outside of its memory context. */
void
sf_side_end(SfJoinSide *side)
{
	sf_evaluator_end(side->evaluator);
}
