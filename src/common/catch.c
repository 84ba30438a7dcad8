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

static const Oid time_types[] = {DATEOID,        TIMEOID,     TIMETZOID, TIMESTAMPOID,
								 TIMESTAMPTZOID, INTERVALOID, InvalidOid};

/* The others whose values are mere data, which names no object and holds no other type's value. */
static const Oid plain_types[] = {
	BITOID,       BOOLOID,     BPCHAROID, BYTEAOID,    CHAROID,      CIDROID,      DATERANGEOID,
	FLOAT4OID,    FLOAT8OID,   INETOID,   INT2OID,     INT4OID,      INT4RANGEOID, INT8OID,
	INT8RANGEOID, JSONBOID,    JSONOID,   JSONPATHOID, MACADDROID,   MONEYOID,     NAMEOID,
	NUMERICOID,   NUMRANGEOID, TEXTOID,   TSRANGEOID,  TSTZRANGEOID, UNKNOWNOID,   UUIDOID,
	VARBITOID,    VARCHAROID,  InvalidOid};

/* Stable functions that depend on nothing but settings and the clock. */
static const Oid readers_of_settings[] = {F_ARRAY_TO_STRING_ANYARRAY_TEXT,
										  F_CONCAT,
										  F_CONCAT_WS,
										  F_CURRENT_SETTING_TEXT,
										  F_CURRENT_SETTING_TEXT_BOOL,
										  F_FORMAT_TEXT_ANY,
										  F_MAKE_TIMESTAMPTZ_INT4_INT4_INT4_INT4_INT4_FLOAT8,
										  F_MAKE_TIMESTAMPTZ_INT4_INT4_INT4_INT4_INT4_FLOAT8_TEXT,
										  F_NOW,
										  F_STATEMENT_TIMESTAMP,
										  F_TO_CHAR_FLOAT8_TEXT,
										  F_TO_CHAR_INT4_TEXT,
										  F_TO_CHAR_INT8_TEXT,
										  F_TO_CHAR_NUMERIC_TEXT,
										  F_TO_DATE,
										  F_TO_NUMBER,
										  F_TO_TIMESTAMP_TEXT_TEXT,
										  F_TRANSACTION_TIMESTAMP,
										  InvalidOid};

static bool
is_listed(Oid oid, const Oid *list)
{
	for (; OidIsValid(*list); list++)
		if (*list == oid)
			return true;
	return false;
}

/* Is a stable function one of those, or one that computes with times and so reads the zone? */
static bool
reads_only_settings(Oid function, const FormData_pg_proc *form)
{
	for (int i = 0; i < form->pronargs; i++)
		if (is_listed(form->proargtypes.values[i], time_types))
			return true;
	return is_listed(function, readers_of_settings);
}

/* A check_function_callback: may a function do more than compute with its input? */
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
	Oid element = get_element_type(exprType(node));
	Oid type = OidIsValid(element) ? element : exprType(node);

	return is_listed(type, plain_types) || is_listed(type, time_types);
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
