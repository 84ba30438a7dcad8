/*
 * skipping.h
 *		Lets a scan skip by its table's index.
 */
#ifndef SF_SCAN_SKIPPING_H
#define SF_SCAN_SKIPPING_H

#include "scan/scan.h"

extern void sf_scan_use_index(SfScan *scan, Relation relation, EState *estate, List *conditions);

#endif
