/*
 * rows.h
 *		From a scan's batches to one row at a time in its slot.
 */
#ifndef SF_SCAN_ROWS_H
#define SF_SCAN_ROWS_H

#include "scan/state.h"

extern TupleTableSlot *sf_scan_next_row(SfScan *scan);
extern TupleTableSlot *sf_scan_fetch_row(SfScan *scan, SfRow row);

#endif
