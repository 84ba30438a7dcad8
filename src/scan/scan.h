/*
 * scan.h
 *		A scan is given a schema and files, and yields column batches.
 *
 * This folder drives those above it. A scan takes files and chunks from a queue that parallel
 * workers share, has a reader split them, and offers the records as column batches, or as rows
 * (rows.h). It also counts progress, and reports bad records as far as privileges and on_error
 * allow. It knows nothing of plans, and tests conditions only on whole files.
 *
 * It works a batch ahead, but only with steps that cannot fail. Whatever can, such as an input
 * function, waits until its row is fetched, unless the reader has promised to read all.
 */
#ifndef SF_SCAN_SCAN_H
#define SF_SCAN_SCAN_H

#include "scan/counters.h"
#include "scan/request.h"

struct ExplainState;

extern SfSchema sf_schema_of_table(Relation relation, const SfOptions *options);
extern SfScan *sf_scan_create(const SfScanRequest *request);
extern void sf_scan_start(SfScan *scan);
extern void sf_scan_set_reading(SfScan *scan, SfReading reading);
extern SfColumnBatch *sf_scan_next_batch(SfScan *scan);
extern void sf_scan_restart(SfScan *scan);
extern void sf_scan_release(SfScan *scan);
extern void sf_scan_end(SfScan *scan);

/* status.c */
extern int64 sf_scan_count(const SfScan *scan, SfCounter counter);
extern const SfOptions *sf_scan_options(const SfScan *scan);
extern SfReading sf_scan_reading(const SfScan *scan);
extern List *sf_scan_files(const SfScan *scan);
extern struct SfIndexScan *sf_scan_index(const SfScan *scan);
extern bool sf_scan_checks_rows(const SfScan *scan);
extern bool sf_scan_has_volatile_default(const SfScan *scan);
extern SfPosition sf_scan_stopped_at(const SfScan *scan, bool *left_unfinished);
extern SfOrigin sf_scan_row_origin(SfScan *scan);
extern const char *sf_scan_row_record(const SfScan *scan, size_t *len);

/* parallel.c: the memory is that which the processes share. */
extern Size sf_scan_shared_size(const SfScan *scan);
extern void sf_scan_share(SfScan *scan, void *memory);
extern void sf_scan_restart_shared(void *memory);
extern void sf_scan_help(SfScan *scan, void *memory);
extern void sf_scan_unshare(SfScan *scan);

/* explain.c */
extern void sf_explain_scan(SfScan *scan, struct ExplainState *state);
extern void sf_explain_chunks(SfScan *scan, struct ExplainState *state);

#endif
