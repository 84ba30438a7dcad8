/*
 * functions.c
 *		The window functions that rank a row, and those that fetch a value from another.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "window/functions.h"

#define NO_ROW (-1)

/* Runs a statement for each selected row, with its position and the start of its partition. */
#define EACH_POSITION(...)                                                                         \
	SF_EACH_ROW(selection, {                                                                       \
		int64 position pg_attribute_unused() = page->first + (int64) row;                          \
		int64 first pg_attribute_unused() = call->window->partition_starts[row];                   \
                                                                                                   \
		__VA_ARGS__;                                                                               \
	})

static void
compute_row_number(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	EACH_POSITION(call->result->values[row] = position - first + 1);
}

static void
compute_rank(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	EACH_POSITION(call->result->values[row] = call->window->peers_starts[row] - first + 1);
}

static void
compute_dense_rank(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	int64 rank = call->number;

	EACH_POSITION(call->result->values[row] = rank =
					  position == first ? 1 : rank + (position == call->window->peers_starts[row]));
	call->number = rank;
}

static void
compute_percent_rank(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	const SfWindow *window = call->window;

	EACH_POSITION(call->result->reals[row] =
					  (double) (window->peers_starts[row] - first) /
					  (double) Max(window->partition_ends[row] - first - 1, 1));
}

static void
compute_cume_dist(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	const SfWindow *window = call->window;

	EACH_POSITION(call->result->reals[row] = (double) (window->peers_ends[row] - first) /
											 (double) (window->partition_ends[row] - first));
}

/* The first buckets take one row more than the others. A bucket is worked out once for its rows. */
static void
compute_ntile(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	int64 bucket = 0;
	int64 bucket_end = 0;

	EACH_POSITION({
		if (position >= bucket_end)
		{
			int64 size = (call->window->partition_ends[row] - first) / call->number;
			int64 nlarger = (call->window->partition_ends[row] - first) % call->number;
			int64 index = position - first;

			bucket =
				1 + (index < nlarger * (size + 1) ? index / (size + 1) : (index - nlarger) / size);
			bucket_end = first + bucket * size + Min(bucket, nlarger);
		}
		call->result->values[row] = bucket;
	});
}

/* Sets some rows of the result from rows of a reader's page. */
static void
copy_values(SfWindowCall *call, const SfWindowArgument *argument, SfSpoolReader *reader,
			SfSelection selection, const SfRow *source_rows)
{
	const SfVector *source = &reader->vectors[argument->column];
	bool is_lasting = !reader->is_copy || source->by_value ||
					  (source->kind == SF_KIND_NUMERIC && !source->is_wide);

	if (is_lasting && !(source->states & SF_PENDING))
	{
		sf_vector_gather(call->result, selection, source, source_rows);
		return;
	}
	SF_EACH_ROW(selection, {
		SfRow from = source_rows != NULL ? source_rows[row] : (SfRow) row;
		bool is_null = source->state[from] != 0;
		Datum value = is_null ? (Datum) 0 : sf_vector_datum(source, from);

		if (source->state[from] & SF_PENDING)
			value = sf_compute(argument->expr, &reader->batch, from, &is_null);
		sf_vector_set_datum(call->result, row, value, is_null, CurrentMemoryContext);
	});
}

/* Sets each row of the result to the argument at its position, a page of those at a time. */
static void
fetch(SfWindowCall *call, SfSpoolReader *page, SfSelection selection, const int64 *positions)
{
	SfSpoolReader *reader = call->reader;
	SfRow source_rows[SF_MAX_BATCH_ROWS];
	SfRow found_rows[SF_MAX_BATCH_ROWS];
	SfRow missing_rows[SF_MAX_BATCH_ROWS];
	SfSelection found = {found_rows, 0};
	SfSelection missing = {missing_rows, 0};

	SF_EACH_ROW(selection, {
		if (positions[row] == NO_ROW)
		{
			missing_rows[missing.count++] = (SfRow) row;
			continue;
		}
		if (unlikely(positions[row] >= reader->end) && found.count > 0)
		{
			copy_values(call, &call->argument, reader, found, source_rows);
			found.count = 0;
		}
		source_rows[row] = (SfRow) sf_spool_seek(reader, positions[row]);
		found_rows[found.count++] = (SfRow) row;
	});
	if (found.count > 0)
		copy_values(call, &call->argument, reader, found, source_rows);
	if (call->fallback.expr != NULL)
		copy_values(call, &call->fallback, page, missing, NULL);
	else
		SF_EACH_ROW(missing, sf_vector_set_state(call->result, row, SF_NULL));
}

/* lag and lead, whose number is the distance to the other row. */
static void
compute_neighbor(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	int64 positions[SF_MAX_BATCH_ROWS];

	EACH_POSITION({
		int64 other = position + call->number;

		positions[row] =
			other >= first && other < call->window->partition_ends[row] ? other : NO_ROW;
	});
	fetch(call, page, selection, positions);
}

/* nth_value and first_value; and last_value, whose number is zero. */
static void
compute_nth_value(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	int64 positions[SF_MAX_BATCH_ROWS];

	SF_EACH_ROW(selection, {
		int64 start = call->window->frame_starts[row];
		int64 end = call->window->frame_ends[row];
		int64 other = call->number > 0 ? start + call->number - 1 : end - 1;

		positions[row] = other >= start && other < end ? other : NO_ROW;
	});
	fetch(call, page, selection, positions);
}

static const SfWindowFunction functions[] = {
	{F_ROW_NUMBER, compute_row_number, 0, false},
	{F_RANK_, compute_rank, 0, false},
	{F_DENSE_RANK_, compute_dense_rank, 0, false},
	{F_PERCENT_RANK_, compute_percent_rank, 0, true},
	{F_CUME_DIST_, compute_cume_dist, 0, true},
	{F_NTILE, compute_ntile, 1, true},
	{F_LAG_ANYELEMENT, compute_neighbor, 0, false},
	{F_LAG_ANYELEMENT_INT4, compute_neighbor, 2, true},
	{F_LAG_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE, compute_neighbor, 2, true},
	{F_LEAD_ANYELEMENT, compute_neighbor, 0, true},
	{F_LEAD_ANYELEMENT_INT4, compute_neighbor, 2, true},
	{F_LEAD_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE, compute_neighbor, 2, true},
	{F_FIRST_VALUE, compute_nth_value, 0, false},
	{F_LAST_VALUE, compute_nth_value, 0, false},
	{F_NTH_VALUE, compute_nth_value, 2, false}};

/* Returns how a function that is no aggregate is computed, or NULL if only the server can. */
const SfWindowFunction *
sf_find_window_function(Oid function)
{
	for (size_t i = 0; i < lengthof(functions); i++)
		if (functions[i].function == function)
			return &functions[i];
	return NULL;
}

/* Sets up the call of such a function, and tells its window what it needs. */
void
sf_begin_window_call(SfWindowCall *call)
{
	Oid id = call->function->winfnoid;
	const SfWindowFunction *function = sf_find_window_function(id);
	SfWindow *window = call->window;

	call->compute = function->compute;
	call->number = id != F_LAST_VALUE;
	if (function->constant > 0)
		call->number = DatumGetInt32(
			list_nth_node(Const, call->function->args, function->constant - 1)->constvalue);
	if (id == F_LAG_ANYELEMENT || id == F_LAG_ANYELEMENT_INT4 ||
		id == F_LAG_ANYCOMPATIBLE_INT4_ANYCOMPATIBLE)
		call->number = -call->number;

	if (call->compute == compute_neighbor)
	{
		window->rows_before = Max(window->rows_before, -call->number);
		window->rows_after = Max(window->rows_after, call->number);
	}
	else if (call->compute == compute_nth_value)
	{
		sf_window_need_frame(window);
		window->needs_whole_frame |= id != F_LAST_VALUE;
	}
	else if (function->looks_ahead)
		window->rows_after = SF_ALL_ROWS;
	window->needs_peers_end |= id == F_CUME_DIST_;
}
