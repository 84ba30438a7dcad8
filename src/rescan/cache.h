/*
 * cache.h
 *		The cache of a scan that is run again.
 *
 * A Foreign Scan that the executor runs once for each row of something else, as in a correlated
 * subquery, is a join, though the planner cannot make it one. It keeps its fields instead.
 */
#ifndef SF_RESCAN_CACHE_H
#define SF_RESCAN_CACHE_H

#include "exec/scan_node.h"

typedef struct SfRescanCache SfRescanCache;

extern void sf_rescan_cache(ForeignScanState *node, bool has_read_all);

/* These take the cache of an SfScanNode, which may be NULL. */
extern void sf_end_rescan_cache(SfRescanCache *cache);
extern void sf_explain_rescan_cache(const SfRescanCache *cache, struct ExplainState *state);

#endif
