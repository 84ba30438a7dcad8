/*
 * json_columns.h
 *		Which value of a JSON record each column takes, and in what form.
 */
#ifndef SF_FORMAT_JSON_COLUMNS_H
#define SF_FORMAT_JSON_COLUMNS_H

#include "core/json_tree.h"
#include "format/reader.h"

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
} SfJsonColumns;

extern SfJsonEncoder *sf_json_encoder_create(const SfOptions *options);
extern SfJsonColumns sf_json_columns_create(const SfReader *reader, bool all);

#endif
