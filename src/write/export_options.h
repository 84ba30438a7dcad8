/*
 * export_options.h
 *		The options of simd_fdw_export.
 */
#ifndef SF_WRITE_EXPORT_OPTIONS_H
#define SF_WRITE_EXPORT_OPTIONS_H

#include "commands/copy.h"

#include "write/writer.h"

typedef struct SfExportOptions
{
	SfWriteOptions write;
	const char *server; /* or NULL */
	bool force_quote_all;
	List *force_quote; /* of String */
} SfExportOptions;

extern SfExportOptions sf_export_options(List *given, const char *path);
extern void sf_apply_copy_options(SfExportOptions *options, const CopyFormatOptions *copy);
extern SfWrittenColumn *sf_exported_columns(const SfExportOptions *options, TupleDesc descriptor,
											Relation rel, List *names, int *count);

#endif
