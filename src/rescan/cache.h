/*
 * cache.h
 *		The cache of a scan that is run again.
 *
 * A Foreign Scan that the executor runs once for each row of something else, as in a correlated
 * subquery, is a join, though the planner cannot make it one. It keeps its fields instead.
 *
 *	cache.c				fills the cache, and gives the scan its batches
 *	keys.c				which conditions choose the rows to keep, and which find them again
 *	kept_rows.c			rows as records, and records as fields
 *	record_store.c		records by their hash, in memory and in temporary files
 */
#ifndef SF_RESCAN_CACHE_H
#define SF_RESCAN_CACHE_H

#include "scan/state.h"

struct ExplainState;

/* For a scan that is a plan node. */
extern void sf_rescan_with_cache(SfScan *scan);
extern void sf_end_rescan_cache(SfScan *scan);
extern void sf_explain_rescan_cache(SfScan *scan, struct ExplainState *state);

#endif
