/*
 * cached_text.h
 *		Brings the reader to a row of a block of the column cache.
 */
#ifndef SF_SCAN_CACHED_TEXT_H
#define SF_SCAN_CACHED_TEXT_H

#include "scan/cached.h"

extern void sf_text_enter_block(SfCachedScan *cache, SfSeam before);
extern SfSeam sf_text_seam_after_block(SfCachedScan *cache);
extern int sf_text_seek_row(SfCachedScan *cache, int64 row);

#endif
