/*
 * skipping.c
 *		Lets a scan use its table's index and column cache.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"

#include "cache/cache.h"
#include "index/index_scan.h"
#include "scan/cached_file.h"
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

/* Returns the indexes of the columns that some conditions read. */
static Bitmapset *
tested_columns(const SfScan *scan, List *conditions)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach (cell, pull_var_clause((Node *) conditions, PVC_RECURSE_PLACEHOLDERS))
	{
		AttrNumber attribute = lfirst_node(Var, cell)->varattno;

		if (attribute <= 0)
			return scan->converted;
		columns = bms_add_member(columns, attribute - 1);
	}
	return columns;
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
							  .counts_only = needs_only_counts(scan),
							  .has_cache = sf_has_cache(scan->options)};

	scan->queue->index = sf_index_scan_create(&request);
	if (request.has_cache)
		sf_scan_use_cache(scan, relation, tested_columns(scan, conditions));
}
