/*
 * json_steps.c
 *		Recognizes a chain of jsonb's operators that leads from a column to a text.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "expr/json_steps.h"

static List *
add_step(List *path, Datum key, bool has_key, int subscript)
{
	path = lappend(path, makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, key, !has_key, false));
	return lappend(path, makeConst(INT4OID, -1, InvalidOid, sizeof(int32), Int32GetDatum(subscript),
								   false, true));
}

/* Adds the keys of #>, each of which is also a subscript if it reads as a number. */
static List *
add_steps(List *path, ArrayType *array)
{
	Datum *keys;
	bool *nulls;
	int count;

	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &keys, &nulls, &count);
	for (int i = 0; i < count; i++)
	{
		const char *key = nulls[i] ? NULL : TextDatumGetCString(keys[i]);
		char *end = NULL;
		long number = key != NULL ? strtol(key, &end, 10) : -1;

		if (number < 0 || number > PG_INT32_MAX)
			return NIL;
		path = add_step(path, keys[i], true, end > key && *end == '\0' ? (int) number : -1);
	}
	return count > 0 ? path : NIL;
}

static List *
path_of_call(Oid function, List *args)
{
	bool has_key = function == F_JSONB_OBJECT_FIELD || function == F_JSONB_OBJECT_FIELD_TEXT;
	bool has_keys = function == F_JSONB_EXTRACT_PATH || function == F_JSONB_EXTRACT_PATH_TEXT;
	const Const *step;
	OpExpr *from;
	List *path = NIL;

	check_stack_depth();
	if (!has_key && !has_keys && function != F_JSONB_ARRAY_ELEMENT &&
		function != F_JSONB_ARRAY_ELEMENT_TEXT)
		return NIL;
	from = linitial(args);
	step = lsecond(args);
	if (IsA(from, Var))
		path = list_make1(from);
	else if (IsA(from, OpExpr))
		path = path_of_call(get_opcode(from->opno), from->args);
	if (path == NIL || !IsA(step, Const) || step->constisnull)
		return NIL;
	if (has_keys)
		return add_steps(path, DatumGetArrayTypeP(step->constvalue));
	if (has_key)
		return add_step(path, step->constvalue, true, -1);
	return DatumGetInt32(step->constvalue) >= 0
			   ? add_step(path, 0, false, DatumGetInt32(step->constvalue))
			   : NIL;
}

/* Returns a call's arguments as SF_FORM_JSON_PATH has them, or NIL if it is not of that form. */
List *
sf_json_path_arguments(Oid function, List *args)
{
	if (function != F_JSONB_OBJECT_FIELD_TEXT && function != F_JSONB_ARRAY_ELEMENT_TEXT &&
		function != F_JSONB_EXTRACT_PATH_TEXT)
		return NIL;
	return path_of_call(function, args);
}
