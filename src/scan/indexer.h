/*
 * indexer.h
 *		Scans those of a table's files that lack a valid entry in its index, and stores theirs.
 */
#ifndef SF_SCAN_INDEXER_H
#define SF_SCAN_INDEXER_H

#include "common/options.h"

extern int64 sf_update_index(Relation relation, SfOptions *options, List *files);

#endif
