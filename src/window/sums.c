/*
 * sums.c
 *		count, and sum and avg of exact numbers, over frames.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "agg/accumulator.h"
#include "window/sums.h"

/* Returns an empty sum, or NULL if a call is of another aggregate. */
SfFrameSum *
sf_frame_sum_create(const SfWindowCall *call)
{
	Oid id = call->function->winfnoid;
	bool is_count = id == F_COUNT_ || id == F_COUNT_ANY;
	bool is_sum = id == F_SUM_INT2 || id == F_SUM_INT4 || id == F_SUM_INT8 || id == F_SUM_NUMERIC;
	bool is_average =
		id == F_AVG_INT2 || id == F_AVG_INT4 || id == F_AVG_INT8 || id == F_AVG_NUMERIC;
	SfFrameSum *sum;

	if (!is_count && ((!is_sum && !is_average) || sizeof(SfWide) == sizeof(int64)))
		return NULL;
	sum = palloc(sizeof(SfFrameSum));
	*sum = (SfFrameSum){.scale = -1,
						.is_count = is_count,
						.is_average = is_average,
						.leaving = sf_spool_create_reader(call->window->rows->spool)};
	return sum;
}

/* Can a sum take these values, which have just arrived? */
bool
sf_frame_sum_accepts(SfFrameSum *sum, const SfVector *values, SfSelection selection)
{
	SfRow rows[SF_MAX_BATCH_ROWS];

	if (values->states & SF_PENDING)
		return false;
	if (sum->is_count || sf_rows_with_value(values, selection, rows).count == 0)
		return true;
	if (sum->scale < 0 && !values->is_wide)
		sum->scale = values->scale;
	return !values->is_wide && values->scale == sum->scale;
}

/* Returns a sum that has values. It shows as many decimals as any of those. */
SfNumber
sf_frame_sum_number(const SfFrameSum *sum)
{
	int display = sum->scale;

	while (display > 0 && sum->latest[display] <= sum->start)
		display--;
	return (SfNumber){sum->value, sum->scale, display};
}

/* A page that has only some of the rows that arrived together may have a smaller scale. */
SF_INLINE int64
value_of(const SfFrameSum *sum, const SfVector *values, size_t row)
{
	return values->values[row] * sf_narrow_power(sum->scale - values->scale);
}

/* Makes a sum that of another frame. */
SF_INLINE void
move_to(SfFrameSum *sum, SfSpoolReader *entering, int column, int64 start, int64 end)
{
	if (start >= sum->end)
	{
		sum->start = sum->end = start;
		sum->value = sum->count = 0;
	}
	for (; sum->start < start; sum->start++)
	{
		size_t row = sf_spool_seek(sum->leaving, sum->start);
		const SfVector *values = &sum->leaving->vectors[column];

		if (values->state[row] != 0)
			continue;
		sum->count--;
		if (!sum->is_count)
			sum->value -= value_of(sum, values, row);
	}
	while (sum->end < end)
	{
		size_t row = sf_spool_seek(entering, sum->end++);
		const SfVector *values = &entering->vectors[column];

		if (values->state[row] != 0)
			continue;
		sum->count++;
		if (sum->is_count)
			continue;
		sum->value += value_of(sum, values, row);
		sum->latest[sf_vector_display(values, row)] = sum->end;
	}
}

/* See SfComputeCall. The rows need not be consecutive. */
void
sf_compute_frame_sums(SfWindowCall *call, SfSpoolReader *page, SfSelection selection)
{
	const int64 *starts = call->window->frame_starts;
	const int64 *ends = call->window->frame_ends;
	SfVector *result = call->result;
	SfFrameSum *sum = call->sum;

	if (call->argument.expr == NULL)
	{
		SF_EACH_ROW(selection, result->values[row] = ends[row] - starts[row]);
		return;
	}
	SF_EACH_ROW(selection, {
		move_to(sum, call->reader, call->argument.column, starts[row], ends[row]);
		if (sum->is_count)
			result->values[row] = sum->count;
		else if (sum->count == 0)
			sf_vector_set_state(result, row, SF_NULL);
		else if (result->kind == SF_KIND_WORD)
			result->values[row] = (int64) sum->value;
		else if (sum->is_average)
			sf_set_average(result, row, sf_frame_sum_number(sum), sum->count);
		else
			sf_vector_set_number(result, row, sf_frame_sum_number(sum));
	});
}
