/*
 * column_batch.h
 *		A scan's column batch, whose columns are converted when they are asked for.
 */
#ifndef SF_SCAN_COLUMN_BATCH_H
#define SF_SCAN_COLUMN_BATCH_H

#include "scan/state.h"

extern bool sf_has_json_text(const SfOptions *options, const SfColumnOptions *column);
extern void sf_scan_allocate_batch(SfScan *scan);
extern void sf_scan_check_rows(SfScan *scan);

#endif
