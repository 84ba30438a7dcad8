/*
 * option_table.h
 *		The one table of options: those of tables, columns and servers, and those of our functions.
 */
#ifndef SF_COMMON_OPTION_TABLE_H
#define SF_COMMON_OPTION_TABLE_H

#include "common/option_types.h"
#include "common/type_groups.h"

/* Where options are given, a bit for each, and the struct that they are read into. */
typedef enum SfOptionPlace
{
	SF_ON_TABLE = 1 << 0,                     /* SfOptions */
	SF_ON_COLUMN = 1 << 1,                    /* SfColumnOptions */
	SF_ON_SERVER = 1 << 2,                    /* SfServerOptions */
	SF_ON_LOAD = 1 << 3,                      /* SfLoadOptions */
	SF_ON_EXPORT = 1 << 4,                    /* SfOwnExportOptions */
	SF_ON_INFERENCE = 1 << 5,                 /* SfInferenceOptions */
	SF_ON_MAPPING = 1 << 6,                   /* SfCredentials */
	SF_ON_VALUES = SF_ON_TABLE | SF_ON_COLUMN /* the SfValueOptions in either */
} SfOptionPlace;

/* What a value looks like, and the C type of its field. */
typedef enum SfOptionType
{
	SF_OPTION_UNREAD,            /* has no field: whoever was given it reads it */
	SF_OPTION_STRING,            /* char * */
	SF_OPTION_STRINGS,           /* List of C strings, from an array */
	SF_OPTION_STRING_OR_STRINGS, /* the same, or from one string */
	SF_OPTION_BOOLEAN,           /* bool */
	SF_OPTION_WORD,              /* an enum, or bool for one of two; in any case */
	SF_OPTION_EXACT_WORD,        /* the same, in lower case */
	SF_OPTION_COUNT,             /* int64 */
	SF_OPTION_POSITIVE,          /* int64, not zero */
	SF_OPTION_SIZE,              /* int, in bytes */
	SF_OPTION_ENCODING,          /* int */
	SF_OPTION_HEADER             /* three fields of SfOptions */
} SfOptionType;

#define SF_ANY_VALUE "*"

typedef struct SfOption
{
	const char *name;
	SfOptionPlace place;
	SfOptionType type;
	size_t offset; /* of its field */
	size_t size;
	int formats; /* of the tables that take it, a bit for each SfFormatKind */

	/*
	 * The value that it may have beside write_to. That is SF_ANY_VALUE if the writer obeys it, or
	 * never makes what it concerns. Most options change how a file is read, and the writer would
	 * have to undo that, so they may only state their default, or with NULL are refused.
	 */
	const char *writable;

	const char *const *words; /* in the order of the field's enum, and then NULL */
	SfTypeGroup group;        /* of the columns that it concerns; zero for all */
	Oid role;                 /* whose privileges it takes to set it, if any */
} SfOption;

extern const SfOption sf_all_options[]; /* ends with one that has no name */

extern const SfOption *sf_find_option(const char *name, SfOptionPlace place, bool missing_ok);
extern const char *sf_format_name(SfFormatKind format);

#endif
