/*
 * catch.c
 *		Running optional work, such as an estimate, without letting it fail the statement.
 *
 * A subtransaction is the usual way to catch an error, but it cannot be started in parallel mode
 * before PostgreSQL 17. So errors are caught without one, which is safe only for work that holds
 * nothing but memory when it fails.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "nodes/nodeFuncs.h"
#include "utils/syscache.h"

#include "common/catch.h"

/* Returns whether an error is about the input, rather than a cancel or trouble in the server. */
static bool
is_input_error(int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_DATA_EXCEPTION:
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

/* Returns whether a function may run a query or a user's code, or have a side effect. */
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
	is_safe = form->prolang == INTERNALlanguageId && form->provolatile != PROVOLATILE_VOLATILE &&
			  form->proparallel == PROPARALLEL_SAFE;
	ReleaseSysCache(tuple);
	return !is_safe;
}

/* A walker that finds anything but the server's own plain types and functions. */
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
		case T_CoerceViaIO:
		case T_DistinctExpr:
		case T_FuncExpr:
		case T_MinMaxExpr:
		case T_NullIfExpr:
		case T_NullTest:
		case T_OpExpr:
		case T_RelabelType:
		case T_SQLValueFunction:
		case T_ScalarArrayOpExpr:
			if (exprType(node) >= FirstGenbkiObjectId ||
				check_functions_in_node(node, is_unsafe_function, NULL))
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
