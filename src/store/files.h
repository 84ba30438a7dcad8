/*
 * files.h
 *		From a file name or a pattern to the files that it stands for.
 */
#ifndef SF_STORE_FILES_H
#define SF_STORE_FILES_H

#include "datatype/timestamp.h"

#include "common/options.h"
#include "store/root.h"

/* A file as it was when it was listed. Unless it is a regular file, size is -1 and the rest 0. */
typedef struct SfFile
{
	char *path; /* relative to the root's directory, if there is one */
	int64 size;
	int64 mtime; /* in nanoseconds since 1970 */
	int64 ctime;
	uint64 device;
	uint64 inode;
} SfFile;

extern bool sf_is_pattern(const SfRoot *root, const char *filename);
extern bool sf_name_matches(const char *part, const char *name);
extern List *sf_list_files(const SfRoot *root, const char *filename, bool report_errors);
extern SfFile sf_file_from_stat(char *path, const struct stat *status);
extern TimestampTz sf_file_modified(const SfFile *file);
extern int64 sf_total_size(List *files);
extern const char *sf_file_metadata(const SfOptions *options, const SfColumnOptions *column,
									const SfFile *file, size_t *len);
extern char *sf_partition_value(const char *path, const char *key, size_t *len);

#endif
