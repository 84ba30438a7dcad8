/*
 * file_pruning.h
 *		Finds out ahead of a scan which files the conditions on their metadata let through.
 */
#ifndef SF_STATS_FILE_PRUNING_H
#define SF_STATS_FILE_PRUNING_H

#include "common/options.h"

extern List *sf_prune_files(Relation relation, const SfOptions *options, List *files,
							List *conditions, List **undecided);
extern void sf_filter_listing(Relation relation, SfOptions *options, List *clauses);

#endif
