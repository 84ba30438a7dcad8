/*
 * column_batch.h
 *		A scan's column batch, whose columns are converted when they are asked for.
 */
#ifndef SF_SCAN_COLUMN_BATCH_H
#define SF_SCAN_COLUMN_BATCH_H

#include "scan/state.h"

extern void sf_scan_allocate_batch(SfScan *scan);
extern void sf_scan_check_rows(SfScan *scan);

#endif
