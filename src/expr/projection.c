/*
 * projection.c
 *		Some expressions of a batch with nothing left open, for readers that need every value.
 *
 * Most batches have no pending value and no row to recheck, and pass as they are. In the others the
 * server settles those, in row order, and the results go into copies of the vectors. Such a batch
 * may come in several parts, so that long values cannot pile up.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "expr/projection.h"

#define MAX_VALUES_SIZE ((Size) 4 * 1024 * 1024)

/* Creates a projection in the current memory context. */
SfProjection *
sf_projection_create(SfEvaluator *evaluator, List *expressions)
{
	SfProjection *projection = palloc0(sizeof(SfProjection));
	int count = projection->nvectors = list_length(expressions);

	projection->vectors = palloc(count * sizeof(SfVector *));
	projection->evaluated = palloc(count * sizeof(SfVector *));
	projection->copies = palloc0(count * sizeof(SfVector *));
	projection->exprs = palloc(count * sizeof(SfExpr *));
	for (int i = 0; i < count; i++)
		projection->exprs[i] = sf_compile(evaluator, list_nth(expressions, i));
	projection->context = CurrentMemoryContext;
	projection->values =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw values", ALLOCSET_START_SMALL_SIZES);
	projection->row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw row", ALLOCSET_START_SMALL_SIZES);
	return projection;
}

/* Evaluates the expressions for a batch in which some row is selected. */
void
sf_projection_begin(SfProjection *projection, SfColumnBatch *batch)
{
	projection->batch = batch;
	projection->left = batch->selection;
	for (int i = 0; i < projection->nvectors; i++)
		projection->evaluated[i] = sf_evaluate(projection->exprs[i], batch);
}

/* Chooses the vectors for the rows that are left: copies of those that have a pending value. */
static bool
copy_pending_vectors(SfProjection *projection)
{
	bool any = false;

	for (int i = 0; i < projection->nvectors; i++)
	{
		const SfVector *vector = projection->vectors[i] = projection->evaluated[i];

		if (likely(!(vector->states & SF_PENDING)) ||
			!(sf_unite_states(vector->state, projection->left) & SF_PENDING))
			continue;
		if (projection->copies[i] == NULL)
		{
			MemoryContext outer = MemoryContextSwitchTo(projection->context);

			projection->copies[i] = sf_vector_create(vector->type, SF_MAX_BATCH_ROWS);
			MemoryContextSwitchTo(outer);
		}
		sf_vector_begin(projection->copies[i]);
		sf_vector_gather(projection->copies[i], projection->left, vector, NULL);
		projection->vectors[i] = projection->copies[i];
		any = true;
	}
	return any;
}

/* Has the server compute a row's pending values, and returns their size. */
static Size
complete_row(SfProjection *projection, SfRow row)
{
	Size size = 0;

	for (int i = 0; i < projection->nvectors; i++)
	{
		SfVector *copy = projection->copies[i];
		bool is_null;
		Datum value;

		if (!(projection->vectors[i]->state[row] & SF_PENDING))
			continue;
		value = sf_compute(projection->exprs[i], projection->batch, row, &is_null);
		sf_vector_set_datum(copy, row, value, is_null, projection->values);
		size += is_null ? 0 : datumGetSize(value, copy->by_value, copy->type_len);
	}
	return size;
}

/* Takes rows from those that are left, and has the server settle what is open about them. */
static void
settle_rows(SfProjection *projection)
{
	MemoryContext outer = MemoryContextSwitchTo(projection->row_memory);
	SfSelection *left = &projection->left;
	Size size = 0;
	int count = 0;

	MemoryContextReset(projection->values);
	for (; left->count > 0 && size < MAX_VALUES_SIZE; left->rows++, left->count--)
	{
		if (sf_batch_confirm(projection->batch, left->rows[0]))
		{
			size += complete_row(projection, left->rows[0]);
			projection->rows[count++] = left->rows[0];
		}
		MemoryContextReset(projection->row_memory);
	}
	MemoryContextSwitchTo(outer);
	projection->selection = (SfSelection){projection->rows, count};
	for (int i = 0; i < projection->nvectors; i++)
		if (projection->vectors[i] == projection->copies[i])
			sf_vector_finish(projection->copies[i], projection->selection);
}

/* Moves on to the batch's next part, which has at least one row. Returns false after the last. */
bool
sf_projection_next(SfProjection *projection)
{
	while (projection->left.count > 0)
	{
		if (!copy_pending_vectors(projection) && !projection->batch->recheck->any)
		{
			projection->selection = projection->left;
			projection->left.count = 0;
			return true;
		}
		settle_rows(projection);
		if (projection->selection.count > 0)
			return true;
	}
	return false;
}

/* Counts the rows that are left before the first that needs the server. */
static int
count_settled_rows(const SfProjection *projection)
{
	SfSelection left = projection->left;
	bool may_be_open = projection->batch->recheck->any;

	for (int i = 0; i < projection->nvectors; i++)
		may_be_open |= (projection->evaluated[i]->states & SF_PENDING) != 0;
	for (int count = 0; may_be_open && count < left.count; count++)
	{
		if (projection->batch->recheck->has[left.rows[count]])
			return count;
		for (int i = 0; i < projection->nvectors; i++)
			if (projection->evaluated[i]->state[left.rows[count]] & SF_PENDING)
				return count;
	}
	return left.count;
}

/* The same for a reader that may stop early: a row that needs the server is a part by itself. */
bool
sf_projection_next_lazily(SfProjection *projection)
{
	bool found = false;

	while (!found && projection->left.count > 0)
	{
		SfSelection left = projection->left;
		int count = count_settled_rows(projection);

		count = projection->left.count = Max(count, 1);
		found = sf_projection_next(projection);
		projection->left = (SfSelection){left.rows + count, left.count - count};
	}
	return found;
}
