/*
 * skipping.c
 *		Lets a scan skip by its table's index.
 */
#include "postgres.h"

#include "index/index_scan.h"
#include "scan/skipping.h"
#include "scan/state.h"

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
 * evaluation. The scan must read the table's own files, with its own options.
 */
void
sf_scan_use_index(SfScan *scan, Relation relation, EState *estate, List *conditions)
{
	SfIndexRequest request = {.relation = relation,
							  .options = scan->options,
							  .estate = estate,
							  .conditions = conditions,
							  .counts_only = needs_only_counts(scan)};

	scan->queue->index = sf_index_scan_create(&request);
}
