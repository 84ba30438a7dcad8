/*
 * skipping.c
 *		Lets a scan skip by its table's index.
 */
#include "postgres.h"

#include "index/index_scan.h"
#include "scan/skipping.h"

/* Returns whether all that a scan reads of its rows is the same throughout a file. */
static bool
needs_only_counts(const SfScan *scan)
{
	for (int i = 0; i < scan->options->ncolumns; i++)
		if (scan->columns[i] != NULL && scan->columns[i]->stored &&
			!sf_is_file_metadata(scan->options->columns[i].source))
			return false;
	return true;
}

/*
 * Lets a new scan leave out rows that fail any of some conditions, which are in the order of their
 * evaluation. A scan that was given its files or options is not what the index describes.
 */
void
sf_scan_use_index(SfScan *scan, List *conditions)
{
	SfIndexRequest request = {.relation = scan->request.relation,
							  .options = scan->options,
							  .estate = scan->request.estate,
							  .conditions = conditions,
							  .counts_only = needs_only_counts(scan)};

	if (scan->request.files == NIL && scan->request.options == NULL)
		scan->queue->index = sf_index_scan_create(&request);
}
