/*
 * files.h
 *		What the paths and descriptions of files tell, in any store.
 */
#ifndef SF_STORE_FILES_H
#define SF_STORE_FILES_H

#include "datatype/timestamp.h"

#include "store/store.h"

/* What stands for NULL in the name of a partition's folder. */
#define SF_NULL_PARTITION "__HIVE_DEFAULT_PARTITION__"

extern bool sf_name_matches(const char *part, const char *name);
extern const char *sf_base_name(const char *path);
extern SfFile *sf_copy_file(SfFile file);
extern size_t sf_decode_percent(char *string);
extern List *sf_distinct(List *sorted, list_sort_comparator compare);
extern int sf_compare_paths(const ListCell *a, const ListCell *b);
extern List *sf_sort_files(List *files);
extern TimestampTz sf_file_modified(const SfFile *file);
extern int64 sf_total_size(List *files);
extern uint64 sf_hash_files(List *files, uint64 hash);
extern const char *sf_file_metadata(const SfOptions *options, const SfColumnOptions *column,
									const SfFile *file, size_t *len);
extern char *sf_partition_value(const char *path, const char *key, size_t *len);

#endif
