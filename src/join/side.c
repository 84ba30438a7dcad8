/*
 * side.c
 *		The rows of one side of a join.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/memutils.h"

#include "join/side.h"

/*
 * Creates a side in the current memory context. The keys and the columns read the child's batches.
 */
SfJoinSide *
sf_side_create(SfNode *node, int child, List *keys, List *columns)
{
	SfJoinSide *side = palloc0(sizeof(SfJoinSide));

	side->node = node;
	side->child = child;
	side->expressions = list_concat_copy(keys, columns);
	side->nkeys = list_length(keys);
	side->nvectors = list_length(side->expressions);
	side->context = CurrentMemoryContext;
	side->block_memory = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw join block",
											   ALLOCSET_START_SMALL_SIZES);
	return side;
}

/* Starts on the rows of the child, which has not run yet or has been rescanned. */
void
sf_side_read_child(SfJoinSide *side)
{
	side->spill = NULL;
	side->matched = NULL;
}

/* Makes the vectors for rows of a partition, each of which ends in its matched flag. */
static void
make_spilled_vectors(SfJoinSide *side)
{
	MemoryContext outer = MemoryContextSwitchTo(side->context);
	List *types = sf_types_of(side->expressions);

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

static SfProjection *
projection_of(SfJoinSide *side)
{
	SfProjection **projection = &side->projections[side->wants_columns];

	if (*projection == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(side->context);

		*projection =
			sf_node_projection(side->node, side->child,
							   list_truncate(list_copy(side->expressions),
											 side->wants_columns ? side->nvectors : side->nkeys));
		MemoryContextSwitchTo(outer);
	}
	return *projection;
}

static bool
next_of_child(SfJoinSide *side)
{
	SfProjection *projection = projection_of(side);

	if (!sf_batch_input_project(side->node->inputs[side->child], projection))
		return false;
	side->selection = projection->selection;
	side->vectors = projection->vectors;
	side->batch = side->wants_columns ? NULL : projection->batch;
	side->ends_batch = projection->left.count == 0;
	return true;
}

/* Moves on to the next rows, or returns false at the end. */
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
