/*
 * ranges.c
 *		The ranges of one remote file that are in flight or have come, and which to ask for next.
 *
 * A request takes about as long as reading many megabytes does, so speed comes from asking well
 * ahead. But a sample, a footer or a LIMIT needs little. So the distance grows with what has been
 * read in order, and starts again at a jump. A scan that knows its jumps announces them.
 */
#include "postgres.h"

#include "common/settings.h"
#include "remote/ranges.h"
#include "store/stream.h"

#define MB ((int64) 1024 * 1024)
#define LARGE_RANGE (4 * MB)
#define MAX_RANGES 40
#define MAX_AHEAD (56 * MB)

/* So many times what has been read in order is asked for ahead. */
#define GROWTH 16

/* A read that lands this near to those before it is no jump. A chunk's end is looked at first. */
#define NEAR MB

/* Nothing is asked for ahead while the ranges of all files together hold this much. */
#define MAX_HELD (64 * MB)

static int64 held;

/* A memory context callback. */
static void
release(void *request)
{
	held -= (int64) ((SfRequest *) request)->transfer.capacity;
}

static int64
end_of(const SfRequest *request)
{
	return request->offset + request->length;
}

/* Takes over a request that has been sent. */
void
sf_ranges_add(SfRanges *ranges, SfRequest *request)
{
	MemoryContext outer = MemoryContextSwitchTo(request->context);

	sf_call_on_reset(release, request);
	held += (int64) request->transfer.capacity;
	MemoryContextSwitchTo(outer);
	if (list_length(ranges->requests) > MAX_RANGES)
	{
		sf_request_free(linitial(ranges->requests));
		ranges->requests = list_delete_first(ranges->requests);
	}
	ranges->requests = lappend(ranges->requests, request);
}

static SfRequest *
request_at(const SfRanges *ranges, int64 offset)
{
	ListCell *cell;

	foreach (cell, ranges->requests)
		if (((SfRequest *) lfirst(cell))->offset <= offset && offset < end_of(lfirst(cell)))
			return lfirst(cell);
	return NULL;
}

/* Returns the request that has an offset. If there is none, it sends one of up to some length. */
static SfRequest *
cover(SfRanges *ranges, int64 offset, int64 length)
{
	SfRequest *request = request_at(ranges, offset);
	ListCell *cell;

	if (request != NULL)
		return request;
	length = Min(length, ranges->file_size - offset);
	foreach (cell, ranges->requests)
		if (((SfRequest *) lfirst(cell))->offset > offset)
			length = Min(length, ((SfRequest *) lfirst(cell))->offset - offset);
	request = ranges->send(ranges->argument, offset, length);
	sf_ranges_add(ranges, request);
	return request;
}

/* Drops the requests that lie wholly outside a span. */
static void
keep_only(SfRanges *ranges, int64 start, int64 end)
{
	ListCell *cell;

	foreach (cell, ranges->requests)
	{
		SfRequest *request = lfirst(cell);

		if (end_of(request) > start && request->offset < end)
			continue;
		sf_request_free(request);
		ranges->requests = foreach_delete_current(ranges->requests, cell);
	}
}

static bool
has_room(const SfRanges *ranges)
{
	return sf_enable_read_ahead && held < MAX_HELD && list_length(ranges->requests) < MAX_RANGES;
}

static int64
length_for(int64 wanted)
{
	return Max(SF_SMALL_RANGE, Min(wanted, LARGE_RANGE));
}

/* Returns the request that has an offset in the file, and sends those that should follow it. */
SfRequest *
sf_ranges_find(SfRanges *ranges, int64 offset)
{
	SfRequest *request;
	int64 ahead;

	if (ranges->is_guided)
		return cover(ranges, offset, SF_SMALL_RANGE);
	if (offset < ranges->run_start || offset > ranges->run_end + NEAR ||
		(offset < ranges->run_end - NEAR && request_at(ranges, offset) == NULL))
		ranges->run_start = ranges->run_end = offset;
	ahead = offset - ranges->run_start < SF_SMALL_RANGE / 2
				? 0
				: Min((offset - ranges->run_start) * GROWTH, MAX_AHEAD);
	keep_only(ranges, offset - NEAR, offset + MAX_AHEAD + LARGE_RANGE);

	request = cover(ranges, offset, length_for(ahead / 4));
	while (ranges->run_end < Min(offset + ahead, ranges->file_size) && has_room(ranges))
		ranges->run_end = end_of(cover(ranges, ranges->run_end, length_for(ahead / 4)));
	ranges->run_end = Max(ranges->run_end, end_of(request));
	return request;
}

/* Asks for a span, and drops what lies before another offset. Returns false if room is short. */
bool
sf_ranges_expect(SfRanges *ranges, int64 done, int64 start, int64 end)
{
	int64 length = length_for((end - start) / 8) * 5 / 4;

	ranges->is_guided = true;
	keep_only(ranges, done, PG_INT64_MAX);
	end = Min(end, ranges->file_size);
	while (start < end && has_room(ranges))
		start = end_of(cover(ranges, start, Min(length, end - start)));
	return start >= end;
}
