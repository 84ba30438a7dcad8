/*
 * catch.c
 *		Running optional work, such as an estimate, without letting it fail the statement.
 *
 * A subtransaction is the usual way to catch an error, but it cannot be started in parallel mode
 * before PostgreSQL 17. So errors are caught without one, which is safe only for work that holds
 * nothing but memory when it fails. That is our own reading of files, and expressions that are made
 * of what the lists below allow. Being built into the server is not enough: array_in, for example,
 * checks a domain, which may run any query.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "common/catch.h"

/* Returns whether an error is about the input, rather than a cancel or trouble in the server. */
static bool
is_input_error(int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_DATA_EXCEPTION:
		case ERRCODE_FDW_ERROR:
		case ERRCODE_FEATURE_NOT_SUPPORTED:
		case ERRCODE_INVALID_CATALOG_NAME:
		case ERRCODE_INVALID_SCHEMA_NAME:
		case ERRCODE_PROGRAM_LIMIT_EXCEEDED:
		case ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION:
		case ERRCODE_SYSTEM_ERROR:
			return true;
		default:
			return false;
	}
}

/*
 * Calls a function, and returns false if it raised an error about its input. Whatever it acquires
 * must be released with a memory context.
 */
bool
sf_try(void (*function)(void *argument), void *argument)
{
	MemoryContext context = CurrentMemoryContext;
	volatile bool succeeded = true;

	PG_TRY();
	{
		function(argument);
	}
	PG_CATCH();
	{
		if (!is_input_error(geterrcode()))
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
		succeeded = false;
	}
	PG_END_TRY();
	return succeeded;
}

static bool
is_time_type(Oid type)
{
	return type == DATEOID || type == TIMEOID || type == TIMETZOID || type == TIMESTAMPOID ||
		   type == TIMESTAMPTZOID || type == INTERVALOID;
}

/* Are a type's values mere data, which names no object and holds no value of another type? */
static bool
is_plain_type(Oid type)
{
	switch (type)
	{
		case BITOID:
		case BOOLOID:
		case BPCHAROID:
		case BYTEAOID:
		case CHAROID:
		case CIDROID:
		case DATERANGEOID:
		case FLOAT4OID:
		case FLOAT8OID:
		case INETOID:
		case INT2OID:
		case INT4OID:
		case INT4RANGEOID:
		case INT8OID:
		case INT8RANGEOID:
		case JSONBOID:
		case JSONOID:
		case JSONPATHOID:
		case MACADDROID:
		case MONEYOID:
		case NAMEOID:
		case NUMERICOID:
		case NUMRANGEOID:
		case TEXTOID:
		case TSRANGEOID:
		case TSTZRANGEOID:
		case UNKNOWNOID:
		case UUIDOID:
		case VARBITOID:
		case VARCHAROID:
			return true;
		default:
			return is_time_type(type);
	}
}

/* Is a stable function one that depends on nothing but settings and the clock? */
static bool
reads_only_settings(Oid function, const FormData_pg_proc *form)
{
	switch (function)
	{
		case F_ARRAY_TO_STRING_ANYARRAY_TEXT:
		case F_CONCAT:
		case F_CONCAT_WS:
		case F_CURRENT_SETTING_TEXT:
		case F_CURRENT_SETTING_TEXT_BOOL:
		case F_FORMAT_TEXT_ANY:
		case F_MAKE_TIMESTAMPTZ_INT4_INT4_INT4_INT4_INT4_FLOAT8:
		case F_MAKE_TIMESTAMPTZ_INT4_INT4_INT4_INT4_INT4_FLOAT8_TEXT:
		case F_NOW:
		case F_STATEMENT_TIMESTAMP:
		case F_TO_CHAR_FLOAT8_TEXT:
		case F_TO_CHAR_INT4_TEXT:
		case F_TO_CHAR_INT8_TEXT:
		case F_TO_CHAR_NUMERIC_TEXT:
		case F_TO_DATE:
		case F_TO_NUMBER:
		case F_TO_TIMESTAMP_TEXT_TEXT:
		case F_TRANSACTION_TIMESTAMP:
			return true;
		default:
			break;
	}

	/* Those that compute with dates and times are stable because of the time zone. */
	for (int i = 0; i < form->pronargs; i++)
		if (is_time_type(form->proargtypes.values[i]))
			return true;
	return false;
}

/*
 * A check_function_callback, which finds a function that may do more than compute with its input.
 */
static bool
is_unsafe_function(Oid function, void *context)
{
	HeapTuple tuple;
	Form_pg_proc form;
	bool is_safe;

	if (function >= FirstGenbkiObjectId)
		return true;
	tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(tuple))
		return true;
	form = (Form_pg_proc) GETSTRUCT(tuple);
	is_safe = form->prolang == INTERNALlanguageId &&
			  (form->provolatile == PROVOLATILE_IMMUTABLE ||
			   (form->provolatile == PROVOLATILE_STABLE && reads_only_settings(function, form)));
	ReleaseSysCache(tuple);
	return !is_safe;
}

/* Is an expression's value of a plain type, or an array of one? */
static bool
has_plain_type(const Node *node)
{
	return is_plain_type(exprType(node)) || is_plain_type(get_element_type(exprType(node)));
}

/* A walker that finds anything but plain types, and the server's functions that compute on them. */
static bool
has_unsafe_node(Node *node, void *context)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Const:
		case T_Param:
		case T_Var:
		case T_ArrayCoerceExpr:
		case T_ArrayExpr:
		case T_BoolExpr:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_DistinctExpr:
		case T_FuncExpr:
		case T_MinMaxExpr:
		case T_NullIfExpr:
		case T_NullTest:
		case T_OpExpr:
		case T_RelabelType:
		case T_SQLValueFunction:
		case T_ScalarArrayOpExpr:
			if (!has_plain_type(node) || check_functions_in_node(node, is_unsafe_function, NULL))
				return true;
			break;
		case T_CoerceViaIO:
			/* The input and output functions of plain types are safe, stable or not. */
			if (!has_plain_type(node))
				return true;
			break;
		case T_List:
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, has_unsafe_node, context);
}

/*
 * Returns whether an expression may be evaluated under sf_try. The caller must see to it that no
 * parameter still waits for its subquery.
 */
bool
sf_is_safe_to_try(Node *expression)
{
	return !has_unsafe_node(expression, NULL);
}
