/*
 * column.h
 *		One column of a scan: its fields, its values, and the slow path for those that need it.
 */
#ifndef SF_SCAN_COLUMN_H
#define SF_SCAN_COLUMN_H

#include "scan/state.h"

extern SfColumn *sf_column_create(SfScan *scan, int index, bool stored);
extern void sf_column_allocate(SfScan *scan, SfColumn *column);
extern void sf_column_set_file(SfScan *scan, SfColumn *column, const SfFile *file);
extern bool sf_column_file_value(SfScan *scan, SfColumn *column);
extern void sf_column_extract(SfScan *scan, SfColumn *column, SfSelection selection);
extern bool sf_column_finish(SfScan *scan, SfColumn *column, SfRow row);

#endif
