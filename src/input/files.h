/*
 * files.h
 *		From the filename option to the files it stands for.
 */
#ifndef SF_INPUT_FILES_H
#define SF_INPUT_FILES_H

#include "nodes/pg_list.h"

typedef struct SfFile
{
	char *path;
	int64 size; /* when it was listed; -1 unless it is a regular file */
} SfFile;

extern bool sf_is_pattern(const char *filename);
extern List *sf_list_files(const char *filename, bool report_errors);
extern int64 sf_total_size(List *files);
extern const char *sf_full_path(const char *path);
extern char *sf_partition_value(const char *path, const char *key, size_t *len);

#endif
