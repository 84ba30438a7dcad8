/*
 * cached_column.h
 *		The columns of a scan's batch, from the column cache.
 */
#ifndef SF_SCAN_CACHED_COLUMN_H
#define SF_SCAN_CACHED_COLUMN_H

#include "scan/cached.h"

extern SfTimeSettings sf_time_settings(void);
extern bool sf_cached_settings_hold(const SfCachedScan *cache);
extern const SfBlockHeader *sf_cached_header(SfCachedScan *cache, SfCachedColumn *column);
extern bool sf_cached_load(SfCachedScan *cache, SfCachedColumn *column);

/* These do nothing, and return false, unless the cache has a part in the scan's batch. */
extern bool sf_cached_vector(SfScan *scan, SfColumn *column);
extern bool sf_cached_is_clean(SfScan *scan, const SfColumn *column);
extern bool sf_cached_fields(SfScan *scan, int index, SfSelection selection,
							 const SfFields *fields);

/* These are for a batch of which sf_batch_is_cached holds. */
extern SfOrigin sf_cached_origin(SfScan *scan, SfRow row);
extern int sf_cached_find_record(SfScan *scan, SfRow row);

#endif
