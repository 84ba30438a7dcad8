/*
 * json_columns.h
 *		Which value of a JSON record each column takes, and in what form.
 */
#ifndef SF_FORMAT_JSON_COLUMNS_H
#define SF_FORMAT_JSON_COLUMNS_H

#include "format/json_walk.h"
#include "format/line_format.h"

/* What a column's type wants of a value. */
typedef enum SfJsonTarget
{
	SF_TARGET_TEXT, /* a string's meaning, and any other value as it is written */
	SF_TARGET_JSON, /* every value as it is written */
	SF_TARGET_ARRAY /* like text, but an array as an SQL array's literal */
} SfJsonTarget;

typedef struct SfJsonColumn
{
	int node;          /* in the tree; SF_JSON_NO_NODE if the column is not read */
	List *other_nodes; /* of its other names, for a record that lacks the first */
	SfJsonTarget target;
	SfJsonArrayStyle style;
} SfJsonColumn;

typedef struct SfJsonColumns
{
	SfJsonTree *tree;
	SfJsonColumn *columns; /* as in SfOptions */
	bool takes_record;     /* some column of the table shows all of it */
	bool has_subscripts;   /* the table takes the elements of arrays by their positions */
	bool has_nonfinite;    /* some record so far has had NaN or Infinity */
	SfJsonTree *root;      /* a node for each step of json_root, or NULL */

	/* The array that names the elements of the open file's records, if it has one. */
	SfScratch names; /* the elements' nodes, and then its text */
	const char *names_text;
	size_t names_len; /* or 0 */
	SfJsonElements elements;
	SfJsonTree *all_keys; /* of the columns that are not used too; made when first needed */
} SfJsonColumns;

extern SfJsonEncoder *sf_json_encoder_create(const SfOptions *options);
extern char *sf_extend_json_path(const char *path, const char *key);
extern SfJsonColumns sf_json_columns_create(const SfReader *reader, bool all);
extern bool sf_json_take_names(const SfReader *reader, SfJsonColumns *wanted, const char *text,
							   size_t len);

/* json_values.c */
extern SfVerdict sf_check_json_escapes(const SfReader *reader, const SfJsonColumns *wanted,
									   const char *text, const SfFieldSpan *spans, SfFault *fault);
extern void sf_extract_json(const SfReader *reader, const SfJsonColumns *wanted, int index,
							SfSelection selection, const SfFields *fields, SfScratch *decoded);

/* Is a record the array of names? */
static inline bool
sf_json_repeats_names(const SfJsonColumns *wanted, const char *text, size_t len)
{
	return len == wanted->names_len && memcmp(text, wanted->names_text, len) == 0;
}

#endif
