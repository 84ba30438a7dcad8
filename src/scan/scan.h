/*
 * scan.h
 *		A scan of one foreign table, for the executor, ANALYZE, the index and simd_fdw_rejects.
 *
 * This folder drives those above it. A scan takes files and chunks from a queue that parallel
 * workers share, has a reader split them, and offers the records as column batches or as rows. It
 * also counts progress, and reports bad records as far as privileges and on_error allow.
 *
 * It works a batch ahead, but only with steps that cannot fail. Whatever can, such as an input
 * function or a condition, waits until its row is fetched, unless the reader has promised to read
 * all.
 */
#ifndef SF_SCAN_SCAN_H
#define SF_SCAN_SCAN_H

#include "scan/rows.h"
#include "scan/state.h"

extern SfScan *sf_scan_create(const SfScanRequest *request);
extern void sf_scan_start(SfScan *scan);
extern void sf_scan_restart(SfScan *scan);
extern void sf_scan_end(SfScan *scan);
extern void sf_scan_update_counters(SfScan *scan);
extern SfColumnBatch *sf_scan_next_batch(SfScan *scan);

#endif
