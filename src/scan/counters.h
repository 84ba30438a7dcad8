/*
 * counters.h
 *		What a scan has counted. In a parallel scan, all processes share one.
 */
#ifndef SF_SCAN_COUNTERS_H
#define SF_SCAN_COUNTERS_H

#include "port/atomics.h"

typedef enum SfCounter
{
	/* These start again at a rescan. */
	SF_COUNT_BYTES,
	SF_COUNT_ROWS,
	SF_COUNT_SKIPPED,
	SF_COUNT_DROPPED, /* of those, the ones that count as rows too, as only a value is bad */
	SF_COUNT_NULLED,  /* rows in which a bad value became NULL */

	/* These are for the whole execution. */
	SF_COUNT_FILES_READ,
	SF_COUNT_FILES_SKIPPED,
	SF_COUNT_FILES_AHEAD,       /* that were asked for before their turn */
	SF_COUNT_FILES_NOT_INDEXED, /* for which a useful index has no valid entry */
	SF_COUNT_BLOCKS_READ,
	SF_COUNT_BLOCKS_SKIPPED,
	SF_COUNT_CACHE_READ, /* this and the next two are blocks of the column cache */
	SF_COUNT_CACHE_SKIPPED,
	SF_COUNT_CACHE_PARSED,
	SF_COUNT_CACHE_BYTES, /* that were added to it */
	SF_COUNT_CACHE_VALUES,
	SF_COUNT_CHUNKS, /* a file that one process reads is one */
	SF_COUNT_WORKER_CHUNKS,
	SF_COUNT_ONE_PASS_CHUNKS, /* whose seam was derived from their split */
	SF_COUNT_SERIAL_NS,       /* spent on what other processes may be waiting for */
	SF_COUNT_INSPECTED,       /* this and the next four are those of SfReaderCounts */
	SF_COUNT_STRIDED,
	SF_COUNT_VERIFIED,
	SF_COUNT_PLAIN,
	SF_COUNT_RECALLED,
	SF_COUNT_CONVERSIONS, /* fields that a converter was given */
	SF_COUNT_SLOW_CONVERSIONS,
	SF_COUNT_VECTORIZED, /* this and the next are those of SfShortcutCounts */
	SF_COUNT_SAME_SCALE,
	SF_COUNT_USELESS_FILES, /* of which every record was skipped */
	SF_COUNT_WARNED,        /* a bit for each SfFaultKind */
	SF_NCOUNTERS
} SfCounter;

typedef struct SfCounters
{
	pg_atomic_uint64 values[SF_NCOUNTERS];
} SfCounters;

/* Adds to a counter, and returns the sum. */
static inline uint64
sf_counter_add(SfCounters *counters, SfCounter counter, int64 amount)
{
	return pg_atomic_add_fetch_u64(&counters->values[counter], amount);
}

static inline int64
sf_counter_get(SfCounters *counters, SfCounter counter)
{
	return (int64) pg_atomic_read_u64(&counters->values[counter]);
}

/* Sets up counters as a copy of others, or as zeros for NULL. */
static inline void
sf_counters_init(SfCounters *counters, SfCounters *from)
{
	for (int i = 0; i < SF_NCOUNTERS; i++)
		pg_atomic_init_u64(&counters->values[i], from ? sf_counter_get(from, i) : 0);
}

/* Starts the count of another pass. */
static inline void
sf_counters_restart(SfCounters *counters)
{
	for (int i = 0; i < SF_COUNT_FILES_READ; i++)
		pg_atomic_write_u64(&counters->values[i], 0);
}

#endif
