/*
 * kept_rows.h
 *		The rows in a scan's cache: their fields as text, with their file and line.
 *
 * Rows are kept in groups, each of which is searched by itself. See cache.c.
 */
#ifndef SF_RESCAN_KEPT_ROWS_H
#define SF_RESCAN_KEPT_ROWS_H

#include "rescan/record_store.h"
#include "scan/state.h"

typedef struct SfKeptRows
{
	SfReplay replay; /* gives the scan the fields of the current batch */
	MemoryContext context;
	SfRecordStore *store;
	List *sources; /* the files, or members of an archive, that rows have come from */

	/* A record has the number of its source, its line, and then a field for each of these. */
	SfColumn **columns;
	int ncolumns;

	int group;            /* that is being searched */
	const char **records; /* of the current batch */
} SfKeptRows;

extern void sf_kept_rows_init(SfKeptRows *kept, const SfScan *scan);
extern void sf_kept_rows_clear(SfKeptRows *kept);
extern void sf_keep_rows(SfKeptRows *kept, SfScan *scan, int group, const uint32 *hashes);
extern void sf_search_kept_rows(SfKeptRows *kept, int group, uint32 hash);
extern bool sf_fetch_kept_row(SfKeptRows *kept, SfRow row, MemoryContext memory);

#endif
