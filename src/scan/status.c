/*
 * status.c
 *		What a scan tells its caller.
 */
#include "postgres.h"

#include "scan/cached.h"
#include "scan/report.h"
#include "scan/scan.h"

int64
sf_scan_count(const SfScan *scan, SfCounter counter)
{
	return sf_counter_get(scan->queue->counters, counter);
}

const SfOptions *
sf_scan_options(const SfScan *scan)
{
	return scan->options;
}

SfReading
sf_scan_reading(const SfScan *scan)
{
	return scan->reading;
}

/* The SfFiles of a scan that has been started. */
List *
sf_scan_files(const SfScan *scan)
{
	return scan->queue->files;
}

/* The index by which the scan skips, or NULL. Giving the scan a source ends that. */
struct SfIndexScan *
sf_scan_index(const SfScan *scan)
{
	return scan->queue->index;
}

/* Must every row be confirmed, even one that a condition refuses? */
bool
sf_scan_checks_rows(const SfScan *scan)
{
	return scan->checked != NIL;
}

/* Does a column have a default that must be computed once for each row, and in row order? */
bool
sf_scan_has_volatile_default(const SfScan *scan)
{
	return scan->has_volatile_default;
}

/* Where another scan can resume this one. The line is 0 if it has not come to its end. */
SfPosition
sf_scan_stopped_at(const SfScan *scan, bool *left_unfinished)
{
	*left_unfinished = scan->reader->left_unfinished;
	return scan->reader->end;
}

/* Where the batch's current row is from. The line is 0 unless it has just been read from there. */
SfOrigin
sf_scan_row_origin(SfScan *scan)
{
	int nrows = sf_batch_is_cached(scan) ? scan->cache->rows.count : scan->reader->nrows;

	if (!scan->is_reading || scan->is_replaying || scan->batch.current >= nrows)
		return (SfOrigin){0};
	return sf_scan_origin(scan, scan->batch.current);
}

/* The bytes of that row, or NULL if they are binary or the user may not see them. */
const char *
sf_scan_row_record(const SfScan *scan, size_t *len)
{
	*len = 0;
	return sf_may_show_record(scan) ? sf_reader_record(scan->reader, scan->batch.current, len)
									: NULL;
}
