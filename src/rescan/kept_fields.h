/*
 * kept_fields.h
 *		The rows in a scan's cache: their fields as text, with their file and line.
 */
#ifndef SF_RESCAN_KEPT_FIELDS_H
#define SF_RESCAN_KEPT_FIELDS_H

#include "rescan/kept_rows.h"
#include "scan/request.h"

typedef struct SfKeptFields
{
	SfBatchSource source; /* of which the caller sets next_batch */
	SfScan *scan;
	MemoryContext context;
	SfKeptRows *rows;
	List *files;     /* or members of an archive, that rows have come from */
	bool has_groups; /* else all rows are in the first */

	/* A row has its line, counted through all those files, and then the scan's columns. */
	int64 nlines;
	SfVector **vectors;
	int nvectors;
	int *vector_of; /* for each of those columns */
} SfKeptFields;

extern void sf_kept_fields_init(SfKeptFields *kept, SfScan *scan, SfRescanKeys *keys,
								bool has_groups);
extern void sf_keep_fields(SfKeptFields *kept, SfSelection selection, int group,
						   const uint32 *hashes);
extern SfColumnBatch *sf_fetch_kept_fields(SfKeptFields *kept);

#endif
