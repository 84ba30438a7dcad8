/*
 * shard.h
 *		A table's share of the files that its pattern matches.
 */
#ifndef SF_STORE_SHARD_H
#define SF_STORE_SHARD_H

#include "store/store.h"

extern List *sf_files_of_shard(const SfOptions *options, List *files);
extern List *sf_list_shard(const SfOptions *options, bool report_errors);

#endif
