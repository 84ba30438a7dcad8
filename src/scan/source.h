/*
 * source.h
 *		Lets a cache (SfBatchSource) give a scan its batches.
 *
 * For each batch the source either has the scan read on in its files, and may keep what it sees, or
 * begins one of rows that it has kept. The scan converts, checks and reports those as ever, so
 * that its caller notices no difference.
 */
#ifndef SF_SCAN_SOURCE_H
#define SF_SCAN_SOURCE_H

#include "scan/request.h"

#define SF_ALL_FILES (-1)

extern bool sf_scan_is_repeatable(const SfScan *scan);
extern void sf_scan_set_source(SfScan *scan, SfBatchSource *source);
extern Bitmapset *sf_scan_columns(const SfScan *scan);
extern int sf_scan_batch_size(const SfScan *scan);

/* Files are numbered as in sf_scan_files. */
extern bool sf_scan_wants_file(SfScan *scan, int file);
extern void sf_scan_seek(SfScan *scan, int file);

extern SfColumnBatch *sf_scan_read_batch(SfScan *scan);
extern SfColumnBatch *sf_scan_begin_batch(SfScan *scan, int nrows);

/* For the selected rows of a batch that has been read. */
extern void sf_scan_select_good_rows(SfScan *scan, SfRow *rows);
extern const SfFields *sf_scan_fields(SfScan *scan, int column);
extern SfOrigin sf_scan_lines(SfScan *scan, int64 *lines);

#endif
