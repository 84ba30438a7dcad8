/*
 * convert.h
 *		Converts one column of a scan's batch, once, to a vector or to Datums.
 */
#ifndef SF_SCAN_CONVERT_H
#define SF_SCAN_CONVERT_H

#include "scan/state.h"

extern const SfVector *sf_column_fast_vector(SfScan *scan, SfColumn *column);
extern const SfVector *sf_column_vector(SfScan *scan, SfColumn *column);
extern void sf_column_load_datums(SfScan *scan, SfColumn *column, SfSelection selection);

#endif
