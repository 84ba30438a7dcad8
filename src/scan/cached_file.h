/*
 * cached_file.h
 *		Takes a scan through a file by the blocks of the column cache.
 */
#ifndef SF_SCAN_CACHED_FILE_H
#define SF_SCAN_CACHED_FILE_H

#include "scan/state.h"

extern void sf_scan_use_cache(SfScan *scan, Relation relation, Bitmapset *tested);
extern void sf_cached_begin_batch(SfScan *scan);
extern void sf_cached_release(SfScan *scan);

#endif
