/*
 * option_types.h
 *		What a table's options and its columns' look like once they have been checked.
 */
#ifndef SF_COMMON_OPTION_TYPES_H
#define SF_COMMON_OPTION_TYPES_H

#include "datatype/timestamp.h"
#include "nodes/bitmapset.h"
#include "nodes/pg_list.h"
#include "utils/relcache.h"

#include "core/split.h"

/* Encodings that the server does not know, numbered after its own. */
#define SF_UTF16LE 1000
#define SF_UTF16BE 1001

/* header 'names' searches this many lines. */
#define SF_MAX_TITLE_LINES 100

typedef enum SfFormatKind
{
#define SF_FORMAT(symbol, name, routines, null_marker) symbol,
#include "common/format_list.h"
#undef SF_FORMAT
} SfFormatKind;

typedef enum SfHeaderKind
{
	SF_HEADER_SKIP, /* header_count records, perhaps none */
	SF_HEADER_MATCH,
	SF_HEADER_NAMES
} SfHeaderKind;

typedef enum SfRepeatedHeader
{
	SF_REPEATED_DROP,
	SF_REPEATED_KEEP
} SfRepeatedHeader;

typedef enum SfOnError
{
	SF_ON_ERROR_STOP,
	SF_ON_ERROR_IGNORE,
	SF_ON_ERROR_SET_NULL
} SfOnError;

typedef enum SfVerbosity
{
	SF_VERBOSITY_DEFAULT,
	SF_VERBOSITY_VERBOSE,
	SF_VERBOSITY_SILENT
} SfVerbosity;

typedef enum SfInvalidBytes
{
	SF_INVALID_ERROR,
	SF_INVALID_REPLACE
} SfInvalidBytes;

/* What position and width count. */
typedef enum SfWidthUnit
{
	SF_WIDTH_CHARACTERS,
	SF_WIDTH_BYTES
} SfWidthUnit;

typedef enum SfUnfinishedLine
{
	SF_UNFINISHED_READ,
	SF_UNFINISHED_SKIP
} SfUnfinishedLine;

typedef enum SfPercent
{
	SF_PERCENT_NONE,
	SF_PERCENT_NUMBER,  /* 12.5% is 12.5 */
	SF_PERCENT_FRACTION /* 12.5% is 0.125 */
} SfPercent;

/* Where a column's values come from. */
typedef enum SfColumnSource
{
	SF_SOURCE_FIELD,
	SF_SOURCE_FILENAME,
	SF_SOURCE_LINE_NUMBER,
	SF_SOURCE_PARTITION,
	SF_SOURCE_MODIFIED,
	SF_SOURCE_SIZE,
	SF_SOURCE_MEMBER, /* of a zip */
	SF_SOURCE_NOTHING /* a dropped or generated column */
} SfColumnSource;

/* Returns whether a column's value is known before its file is opened. */
static inline bool
sf_is_file_metadata(SfColumnSource source)
{
	return source == SF_SOURCE_FILENAME || source == SF_SOURCE_PARTITION ||
		   source == SF_SOURCE_MODIFIED || source == SF_SOURCE_SIZE;
}

/* Options that a table sets for all its columns, and that a column may replace. NULL is unset. */
typedef struct SfValueOptions
{
	bool force_not_null;
	bool force_null;
	bool trim;
	bool trim_given;
	List *null_values;         /* of C strings */
	char *decimal_separator;   /* one character, perhaps of several bytes */
	char *thousands_separator; /* likewise; '' is none */
	List *currency;            /* of C strings */
	SfPercent percent;
	bool negative_parentheses;
	bool trailing_minus;
	bool unicode_minus;
	List *true_values; /* of C strings */
	List *false_values;
	char *date_format;
	char *timestamp_format;
	char *timezone;

	/* These follow from other options. */
	bool ignores_settings;  /* JSON, or write_to: the session does not say what a value means */
	bool has_implied_point; /* implied_decimals */
} SfValueOptions;

typedef struct SfColumnOptions
{
	List *given; /* the DefElems that it was made from */
	char *name;
	char *header_name;  /* unless it is set, written_name or else the column's name */
	List *header_names; /* header_name, and then its elements if it is an array */
	char *written_name;
	bool added;
	bool optional;
	char *missing_value;
	bool not_null;
	bool has_default;
	Oid type; /* InvalidOid if there is no table yet */
	SfColumnSource source;
	char *json_path;
	int64 position; /* from 1; like the next two, 0 if it is not set */
	int64 width;
	int64 implied_decimals;
	SfValueOptions value;
} SfColumnOptions;

typedef struct SfServerOptions
{
	char *directory;
	bool cache;
	char *endpoint;
	char *region;
	char *ca_file;
	char *credential_command;
} SfServerOptions;

/* The options of a user mapping. With no key, requests are anonymous. */
typedef struct SfCredentials
{
	char *access_key_id;
	char *secret_access_key;
	char *session_token;
} SfCredentials;

/* Where paths are resolved. store/root.h has the functions that take one. */
typedef struct SfRoot
{
	const char *directory; /* paths are relative to it and stay beneath it; NULL for anywhere */
	bool is_authorized;    /* with no directory: the right to the paths has already been checked */

	/* With no directory: C strings. A link past a wildcard must stay in a fixed folder of these. */
	List *patterns;

	/* If set, reading any path reads this open file, as far as it went when it was opened. */
	const struct SfSource *pinned;

	/* For remote files. */
	Oid server;
	Oid user;                    /* whose mapping counts */
	const char *query;           /* see sf_take_query */
	TimestampTz deadline;        /* see sf_wait_only_briefly; or 0 */
	struct SfListFilter *filter; /* or NULL */
} SfRoot;

typedef struct SfOptions
{
	SfRoot root;    /* where filename is resolved */
	char *filename; /* that option, or else path */
	char *path;
	char *program;
	char *write_to;
	List *dropped_names;       /* of C strings */
	List *dropped_positions;   /* likewise, counted from 1 */
	Bitmapset *dropped_fields; /* the same from 0, if columns take their fields by position */
	char *archive_members;
	bool allow_no_files;
	int64 shard;       /* counted from 1 */
	int64 shard_count; /* or 0 for all files */
	bool follow_links;
	bool parallel;
	bool cache;

	int encoding; /* unless it is given, a byte order mark overrides it */
	bool encoding_given;
	SfInvalidBytes invalid_bytes;

	SfFormatKind format;
	char *delimiter;
	bool delimiter_given;
	char *quote; /* '' for none, as in text */
	char *escape;
	bool backslash_escapes;
	bool formula_text;
	SfStrayQuotes stray_quotes;
	char *null_marker;
	char *default_marker;
	char *comment;
	char *log_format;
	char *json_root;
	SfWidthUnit width_unit;
	int max_record_size;

	SfHeaderKind header;
	int64 header_count;
	bool header_has_names; /* it is true, match or names, and not a number of records */
	SfRepeatedHeader repeated_header;
	int64 skip;
	int64 skip_after_header;
	bool row_names;
	int64 skip_footer;
	bool footer_notes;
	List *footer_labels; /* of C strings */
	bool footer_labels_given;
	SfUnfinishedLine unfinished_line;
	bool trailing_delimiter;
	bool ignore_trailing_empty;
	bool ignore_control_z;
	bool skip_empty_rows;
	bool skip_empty_rows_given;
	bool null_padding;
	bool ignore_extra_fields;

	SfOnError on_error;
	SfVerbosity log_verbosity;
	int64 reject_limit; /* 0 for none */

	SfValueOptions value;
	List *given; /* the DefElems that it was made from */
	Oid table;   /* InvalidOid if there is none yet */
	int ncolumns;
	SfColumnOptions *columns; /* by attribute number - 1 */
} SfOptions;

/* Do the columns find their fields by name, and not by position? */
static inline bool
sf_finds_by_name(const SfOptions *options)
{
	return options->header == SF_HEADER_NAMES || options->format == SF_FORMAT_JSON;
}

/* The first field from this one on that is not a dropped column's. */
static inline int
sf_skip_dropped_fields(const SfOptions *options, int field)
{
	while (options->dropped_fields != NULL && bms_is_member(field, options->dropped_fields))
		field++;
	return field;
}

/*
 * May a table's files be as people and spreadsheets save them, with padding, empty rows and totals?
 * What a table has written itself is all data.
 */
static inline bool
sf_reads_sheets(const SfOptions *options)
{
	return options->header == SF_HEADER_NAMES && options->write_to == NULL;
}

#endif
