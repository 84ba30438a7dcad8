/*
 * frame.c
 *		Where each row's partition, peers and frame start and end.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "window/frame.h"
#include "window/private.h"

/* No offset that the planner accepts takes a timestamp between these out of its range. */
#define EARLIEST_PLAIN_DAY (INT64CONST(-2000) * 365)
#define LATEST_PLAIN_DAY (INT64CONST(100000) * 365)

bool
sf_has_range_offset(const WindowClause *clause)
{
	return (clause->frameOptions & FRAMEOPTION_RANGE) &&
		   (clause->frameOptions & (FRAMEOPTION_START_OFFSET | FRAMEOPTION_END_OFFSET));
}

/* Turns an offset into the units of a key's words, if it is the same distance from every key. */
static bool
find_distance(const Const *offset, Oid key_type, int64 *distance)
{
	SfTypeClass class = sf_type_of(key_type)->key_class;
	const Interval *interval;

	if (class == SF_CLASS_INTEGER)
	{
		*distance = sf_integer_of_datum(offset->constvalue, offset->constlen);
		return *distance < SF_ALL_ROWS;
	}
	if (offset->consttype != INTERVALOID || class == SF_CLASS_TIME)
		return false;
	interval = DatumGetIntervalP(offset->constvalue);
	*distance =
		class == SF_CLASS_DATE ? interval->day : interval->day * USECS_PER_DAY + interval->time;
	return interval->month == 0 && (class != SF_CLASS_DATE || interval->time == 0) &&
		   (class != SF_CLASS_TIMESTAMPTZ || interval->day == 0);
}

/* Sets up an edge. The key is NULL for ROWS. */
static void
begin_edge(SfWindow *window, SfEdge *edge, const Const *offset, bool precedes, const Var *key)
{
	const WindowClause *clause = window->clause;

	edge->is_end = edge == &window->end;
	if (clause->frameOptions & (edge->is_end ? FRAMEOPTION_END_UNBOUNDED_FOLLOWING
											 : FRAMEOPTION_START_UNBOUNDED_PRECEDING))
		edge->distance = edge->is_end ? SF_ALL_ROWS : -SF_ALL_ROWS;
	if (offset == NULL)
		return;
	edge->offset = offset->constvalue;
	edge->subtracts = key == NULL || clause->inRangeAsc ? precedes : !precedes;
	if (key == NULL)
		edge->distance = Min(DatumGetInt64(edge->offset), SF_ALL_ROWS);
	else
	{
		edge->has_distance = find_distance(offset, getBaseType(key->vartype), &edge->distance);
		edge->reader = sf_spool_create_reader(window->rows->spool);
		edge->scratch =
			AllocSetContextCreate(CurrentMemoryContext, "simd_fdw edge", ALLOCSET_SMALL_SIZES);
		edge->peers = -1;
		fmgr_info(edge->is_end ? clause->endInRangeFunc : clause->startInRangeFunc,
				  &edge->in_range);
	}
	if (edge->subtracts)
		edge->distance = -edge->distance;
}

/* Creates a window whose own keys are the first of these, and whose functions need nothing yet. */
SfWindow *
sf_window_create(const WindowClause *clause, List *keys, SfWindowRows *rows)
{
	SfWindow *window = palloc0(sizeof(SfWindow));
	int nkeys = list_length(clause->partitionClause);
	const Var *key = sf_has_range_offset(clause) ? list_nth(keys, nkeys) : NULL;

	window->clause = clause;
	window->rows = rows;
	window->range_column = key != NULL ? sf_column_of(key) : -1;
	window->partition = (SfBoundary){.reader = sf_spool_create_reader(rows->spool), .nkeys = nkeys};
	window->peers = (SfBoundary){.reader = sf_spool_create_reader(rows->spool),
								 .nkeys = nkeys + list_length(clause->orderClause)};
	begin_edge(window, &window->start, (Const *) clause->startOffset,
			   clause->frameOptions & FRAMEOPTION_START_OFFSET_PRECEDING, key);
	begin_edge(window, &window->end, (Const *) clause->endOffset,
			   clause->frameOptions & FRAMEOPTION_END_OFFSET_PRECEDING, key);
	return window;
}

/* Notes that a function looks at frames. */
void
sf_window_need_frame(SfWindow *window)
{
	int options = window->clause->frameOptions;

	window->needs_frame = true;
	window->needs_whole_frame |= !(options & FRAMEOPTION_START_UNBOUNDED_PRECEDING);
	window->needs_peers_end |=
		(options & FRAMEOPTION_RANGE) && (options & FRAMEOPTION_END_CURRENT_ROW);
	if (options & FRAMEOPTION_END_UNBOUNDED_FOLLOWING)
		window->rows_after = SF_ALL_ROWS;
	else if (options & FRAMEOPTION_ROWS)
		window->rows_after =
			Max(window->rows_after, Max(window->start.distance, window->end.distance));
}

/* Goes on with the search for an end, through the rows that have arrived. */
SF_INLINE void
search(SfBoundary *boundary, const SfWindowRows *rows)
{
	SfSpoolReader *reader = boundary->reader;

	while (boundary->end < rows->count)
	{
		int64 row = (int64) sf_spool_seek(reader, boundary->end);
		int64 nrows = reader->end - reader->first;
		const int64 *equal = reader->vectors[rows->equal_column].values;

		while (row < nrows && equal[row] >= boundary->nkeys)
			row++;
		boundary->end = reader->first + row;
		if (row < nrows)
			break;
	}
	boundary->is_found = boundary->end < rows->count || rows->is_complete;
}

/* Finds the end for a position. Fails unless it is known, or lies more than reach rows ahead. */
SF_INLINE bool
find_end(SfBoundary *boundary, const SfWindowRows *rows, int64 position, int64 reach, int64 *end)
{
	if (boundary->end <= position || !boundary->is_found)
	{
		boundary->end = Max(boundary->end, position + 1);
		search(boundary, rows);
		if (!boundary->is_found && position + reach >= boundary->end)
			return false;
	}
	*end = boundary->end;
	return true;
}

/* Finds the partition and the peers of a row. Fails if it must wait. */
SF_INLINE bool
find_partition(SfWindow *window, int64 position, int row, int64 equal_keys)
{
	window->partition_starts[row] = window->latest_partition =
		equal_keys < window->partition.nkeys ? position : window->latest_partition;
	window->peers_starts[row] = window->latest_peers =
		equal_keys < window->peers.nkeys ? position : window->latest_peers;
	if (window->rows_after == 0 && window->range_column < 0)
		window->partition_ends[row] = position + 1;
	else if (!find_end(&window->partition, window->rows, position, window->rows_after,
					   &window->partition_ends[row]))
		return false;
	return !window->needs_peers_end ||
		   find_end(&window->peers, window->rows, position, SF_ALL_ROWS, &window->peers_ends[row]);
}

SF_INLINE void
find_rows_frame(SfWindow *window, int64 position, int row)
{
	int64 limit = window->partition_ends[row];
	int64 start = Min(Max(position + window->start.distance, window->partition_starts[row]), limit);

	window->frame_starts[row] = start;
	window->frame_ends[row] = Min(Max(position + 1 + window->end.distance, start), limit);
}

/* Can an offset be added to this key, or taken from it, with no overflow and no error? */
SF_INLINE bool
is_plain_key(const SfVector *keys, size_t row)
{
	int64 day = keys->type == TIMESTAMPOID || keys->type == TIMESTAMPTZOID ? USECS_PER_DAY : 1;
	int64 key = keys->values[row];

	if (keys->kind != SF_KIND_WORD)
		return true;
	if (day > 1 || keys->type == DATEOID)
		return key > EARLIEST_PLAIN_DAY * day && key < LATEST_PLAIN_DAY * day;
	return key > -SF_ALL_ROWS && key < SF_ALL_ROWS;
}

/* Does an edge lie after a row, by the server's function? The base is the current row's key. */
static bool
lies_after(const SfWindow *window, SfEdge *edge, const SfVector *keys, size_t row, Datum base)
{
	MemoryContext outer = MemoryContextSwitchTo(edge->scratch);
	Datum key = sf_vector_datum(keys, row);
	bool is_inside = DatumGetBool(FunctionCall5Coll(
		&edge->in_range, window->clause->inRangeColl, key, base, edge->offset,
		BoolGetDatum(edge->subtracts), BoolGetDatum(edge->is_end == window->clause->inRangeAsc)));

	MemoryContextSwitchTo(outer);
	MemoryContextReset(edge->scratch);
	return is_inside == edge->is_end;
}

/* Moves an edge on to where it is for a row, but not past the limit. */
SF_INLINE void
move_edge(const SfWindow *window, SfEdge *edge, const SfVector *current, size_t row, int64 limit)
{
	const WindowClause *clause = window->clause;
	bool is_null = current->state[row] != 0;
	bool by_words = edge->has_distance && !is_null && is_plain_key(current, row);
	int64 word = by_words ? current->values[row] + edge->distance : 0;
	Datum base = is_null || by_words ? (Datum) 0 : sf_vector_datum(current, row);

	for (; edge->position < limit; edge->position++)
	{
		size_t other = sf_spool_seek(edge->reader, edge->position);
		const SfVector *keys = &edge->reader->vectors[window->range_column];
		bool goes_on;

		if (unlikely(is_null || keys->state[other] != 0))
			goes_on = is_null == (keys->state[other] != 0) ? edge->is_end
														   : is_null != clause->inRangeNullsFirst;
		else if (by_words)
			goes_on = clause->inRangeAsc ? keys->values[other] < word + edge->is_end
										 : keys->values[other] > word - edge->is_end;
		else
			goes_on = lies_after(window, edge, keys, other, base);
		if (!goes_on)
			break;
	}
}

/* Finds an edge for a row, from a position that it cannot lie before. Fails if it must wait. */
SF_INLINE bool
find_edge(SfWindow *window, SfEdge *edge, const SfSpoolReader *page, int row, int64 *position)
{
	const SfVector *keys = &page->vectors[window->range_column];
	const SfWindowRows *rows = window->rows;
	int64 limit = window->partition_ends[row];

	if (edge->peers != window->peers_starts[row])
	{
		if (!rows->reads_all && page->first + row > rows->due && keys->state[row] == 0 &&
			!is_plain_key(keys, row))
			return false;
		edge->position = Max(edge->position, *position);
		move_edge(window, edge, keys, row, limit);
		if (edge->position == rows->count && !rows->is_complete)
			return false;
		edge->peers = window->peers_starts[row];
	}
	*position = edge->position;
	return true;
}

/* Fails if it must wait. */
SF_INLINE bool
find_range_frame(SfWindow *window, const SfSpoolReader *page, int row)
{
	int options = window->clause->frameOptions;
	int64 start = options & FRAMEOPTION_START_CURRENT_ROW ? window->peers_starts[row]
														  : window->partition_starts[row];
	int64 end;

	if ((options & FRAMEOPTION_START_OFFSET) &&
		!find_edge(window, &window->start, page, row, &start))
		return false;
	end = start;
	if (!(options & FRAMEOPTION_END_OFFSET))
		end = options & FRAMEOPTION_END_CURRENT_ROW ? window->peers_ends[row]
													: window->partition_ends[row];
	else if (!find_edge(window, &window->end, page, row, &end))
		return false;
	window->frame_starts[row] = start;
	window->frame_ends[row] = Max(start, end);
	return true;
}

/*
 * Fills the arrays for more rows of a page, until one must wait for rows that have not arrived, or
 * for its turn to raise an error. Returns the position of that row.
 */
int64
sf_window_find_bounds(SfWindow *window, const SfSpoolReader *page)
{
	const int64 *equal_keys = page->vectors[window->rows->equal_column].values;
	bool has_rows = window->needs_frame && (window->clause->frameOptions & FRAMEOPTION_ROWS);
	bool has_range = window->needs_frame && !has_rows;
	int64 position = window->found;

	for (int row = (int) (position - page->first); position < page->end; row++, position++)
	{
		if (!find_partition(window, position, row, equal_keys[row]) ||
			(has_range && !find_range_frame(window, page, row)))
			break;
		if (has_rows)
			find_rows_frame(window, position, row);
	}
	return window->found = position;
}

/* Returns the first position that is still needed for the rows after this one. */
int64
sf_window_oldest_needed(const SfWindow *window, int64 position, size_t row)
{
	int64 oldest = Max(position + 1 - window->rows_before, window->partition_starts[row]);

	if (window->needs_whole_frame)
		return Min(oldest, window->frame_starts[row]);
	return window->needs_frame ? Min(oldest, window->frame_ends[row] - 1) : oldest;
}
