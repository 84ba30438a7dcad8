/*
 * cache_fill.h
 *		Adds the missing columns of a block that is read as text to the column cache.
 */
#ifndef SF_SCAN_CACHE_FILL_H
#define SF_SCAN_CACHE_FILL_H

#include "scan/cached.h"

extern void sf_fill_begin_block(SfCachedScan *cache);
extern void sf_fill_add_batch(SfCachedScan *cache);
extern void sf_fill_stop(SfCachedScan *cache);
extern void sf_fill_finish_block(SfCachedScan *cache);

#endif
