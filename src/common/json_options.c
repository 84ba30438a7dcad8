/*
 * json_options.c
 *		The jsonb argument in which a function takes its options.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "utils/fmgrprotos.h"

#include "common/json_options.h"
#include "common/option_values.h"

/* A JSON string, number or boolean as an option's value. */
static char *
scalar_text(const char *name, JsonbValue *value)
{
	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	if (value->type == jbvBool)
		return value->val.boolean ? "true" : "false";
	if (value->type != jbvNumeric)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"%s\" must be a string, a number or a boolean", name)));
	return DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
}

/* The same, or a JSON array of those as an array literal. */
static char *
option_text(const char *name, JsonbValue *value)
{
	List *strings = NIL;

	if (value->type != jbvBinary || !JsonContainerIsArray(value->val.binary.data))
		return scalar_text(name, value);
	for (uint32 i = 0; i < JsonContainerSize(value->val.binary.data); i++)
		strings = lappend(
			strings, scalar_text(name, getIthJsonbValueFromContainer(value->val.binary.data, i)));
	return sf_array_literal(strings);
}

/* A JSON object as a list of DefElem. */
List *
sf_options_from_json(Jsonb *json)
{
	JsonbIterator *iterator = JsonbIteratorInit(&json->root);
	JsonbIteratorToken token;
	JsonbValue value;
	List *options = NIL;
	char *name = NULL;

	if (!JB_ROOT_IS_OBJECT(json))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("options must be a JSON object"),
				 errhint("For example: {\"delimiter\": \";\", \"header\": true}.")));
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			name = scalar_text("", &value);
		else if (token == WJB_VALUE)
			options = lappend(
				options, makeDefElem(name, (Node *) makeString(option_text(name, &value)), -1));
	}
	return options;
}
