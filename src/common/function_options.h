/*
 * function_options.h
 *		What the options of a load, an export and inference look like once they have been read.
 */
#ifndef SF_COMMON_FUNCTION_OPTIONS_H
#define SF_COMMON_FUNCTION_OPTIONS_H

#include "datatype/timestamp.h"

#include "common/option_types.h"

typedef enum SfOnChange
{
	SF_ON_CHANGE_ERROR,
	SF_ON_CHANGE_SKIP,
	SF_ON_CHANGE_RELOAD,
	SF_ON_CHANGE_REPLACE
} SfOnChange;

typedef enum SfOnNewField
{
	SF_NEW_FIELD_ERROR,
	SF_NEW_FIELD_IGNORE,
	SF_NEW_FIELD_ADD,
	SF_NEW_FIELD_DEFAULT /* like error, but the keys of JSON are not looked at */
} SfOnNewField;

typedef struct SfLoadOptions
{
	bool keeps_rejects; /* on_error 'reject' */
	bool skips_files;   /* on_file_error 'skip' */
	bool dry_run;
	bool share;
	SfOnChange on_change;
	SfOnNewField on_new_field;
	List *key;             /* of column names */
	List *given;           /* the DefElems that these were made from */
	const char *statement; /* these three may be NULL */
	const char *ledger;
	const char *rejects;
	int64 max_files;
	int64 reject_limit;
	TimestampTz settled_before; /* a file last modified before this has stopped growing */
	int64 settle_time;          /* how long ago that is, in nanoseconds */
	bool settle_time_given;
} SfLoadOptions;

/* Those of an export that are not left to the server's COPY. */
typedef struct SfOwnExportOptions
{
	SfFormatKind format;
	char *server;
	bool escape_formulas;
	bool byte_order_mark;
} SfOwnExportOptions;

/* Those of inference that are not the table's. */
typedef struct SfInferenceOptions
{
	int64 sample_rows;
	bool all_text;
	bool flatten;
	char *types; /* a JSON object */
} SfInferenceOptions;

#endif
