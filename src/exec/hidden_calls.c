/*
 * hidden_calls.c
 *		Finds the code that making a value of a type runs, which no query tree shows.
 *
 * Converting a field calls its type's input function, and checks every domain that is nested in the
 * type. Whether a scan may run in parallel, or an INSERT in batches, depends on that code. The
 * planner does not see it, so a plan that rests on it has to be told what to depend on.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planmain.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "exec/hidden_calls.h"

/* Callback for check_functions_in_node. */
static bool
depend_on_function(Oid function, void *root)
{
	record_plan_function_dependency(root, function);
	return false;
}

/* Tree walker behind sf_depend_on_functions. */
static bool
depend_on_node(Node *node, void *root)
{
	if (node == NULL)
		return false;
	check_functions_in_node(node, depend_on_function, root);
	return expression_tree_walker(node, depend_on_node, root);
}

/* Has a cached plan made anew when a function of this expression is altered. Root may be NULL. */
void
sf_depend_on_functions(Node *expression, PlannerInfo *root)
{
	if (root != NULL)
		depend_on_node(expression, root);
}

/* Returns the checks of a domain and of the domains below it, and the calls of its base type. */
static List *
domain_calls(Oid domain, PlannerInfo *root)
{
	/* The type cache keeps a pointer to this until the memory context goes. */
	DomainConstraintRef *constraints = palloc(sizeof(DomainConstraintRef));
	List *calls = sf_hidden_calls(getBaseType(domain), root);
	ListCell *cell;

	InitDomainConstraintRef(domain, constraints, CurrentMemoryContext, false);
	foreach (cell, constraints->constraints)
	{
		Expr *check = lfirst_node(DomainConstraintState, cell)->check_expr;

		sf_depend_on_functions((Node *) check, root);
		if (check != NULL)
			calls = lappend(calls, check);
	}
	return calls;
}

/* Makes a cached plan depend on a domain and on the domains below it. */
static void
depend_on_domains(Oid type, PlannerInfo *root)
{
	while (root != NULL && get_typtype(type) == TYPTYPE_DOMAIN)
	{
		record_plan_type_dependency(root, type);
		type = GetSysCacheOid1(TYPEOID, Anum_pg_type_typbasetype, ObjectIdGetDatum(type));
	}
}

/* Returns the calls of a composite type's attributes. */
static List *
composite_calls(Oid type, PlannerInfo *root)
{
	TupleDesc desc = lookup_rowtype_tupdesc_copy(type, -1);
	List *calls = NIL;

	/* Adding an attribute invalidates the type's relation, and not the type. */
	if (root != NULL)
		root->glob->relationOids = lappend_oid(root->glob->relationOids, get_typ_typrelid(type));
	for (int i = 0; i < desc->natts; i++)
		calls = list_concat(calls, sf_hidden_calls(TupleDescAttr(desc, i)->atttypid, root));
	return calls;
}

/* Returns a call of a base type's input function. It is only inspected, so it has no arguments. */
static List *
input_call(Oid type, PlannerInfo *root)
{
	Oid function;
	Oid ioparam;

	getTypeInputInfo(type, &function, &ioparam);
	if (root != NULL)
		record_plan_function_dependency(root, function);
	return list_make1(
		makeFuncExpr(function, VOIDOID, NIL, InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL));
}

/*
 * Returns a list of the expressions that making a value of this type may evaluate. It is empty for
 * a built-in type, whose input function is parallel safe and reads no table of the user's.
 *
 * Unless root is NULL, the plan that is being made is invalidated by any change to the answer.
 */
List *
sf_hidden_calls(Oid type, PlannerInfo *root)
{
	if (type < FirstUnpinnedObjectId)
		return NIL;

	check_stack_depth();
	switch (get_typtype(type))
	{
		case TYPTYPE_DOMAIN:
			depend_on_domains(type, root);
			return domain_calls(type, root);
		case TYPTYPE_COMPOSITE:
			return composite_calls(type, root);
		case TYPTYPE_RANGE:
			return sf_hidden_calls(get_range_subtype(type), root);
		case TYPTYPE_MULTIRANGE:
			return sf_hidden_calls(get_multirange_range(type), root);
		default:
			if (OidIsValid(get_element_type(type)))
				return sf_hidden_calls(get_element_type(type), root);
			return input_call(type, root);
	}
}
