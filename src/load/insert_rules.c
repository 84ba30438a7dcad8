/*
 * insert_rules.c
 *		What a batched insert can do without anyone seeing a difference.
 *
 * Rows wait in a batch for a while before they reach the table. Only code that runs in that time
 * and takes a snapshot of its own can tell, and that means a volatile function or a trigger.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/transam.h"
#include "catalog/catalog.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "load/insert_rules.h"

/* Built-in volatile functions that read no table. Names, because the OIDs differ by version. */
static const char *const blind_functions[] = {
	"clock_timestamp", "currval",       "gen_random_uuid", "lastval",   "nextval", "pg_sleep",
	"random",          "random_normal", "setval",          "timeofday", "uuidv4",  "uuidv7",
};

static bool type_may_see(Oid type);

/* Might this function see rows that the running statement has inserted? */
static bool
function_may_see(Oid function, void *context)
{
	const char *name;

	/* An aggregate is always marked immutable, whatever its support functions do. */
	if (function >= FirstUnpinnedObjectId)
		return func_volatile(function) == PROVOLATILE_VOLATILE ||
			   get_func_prokind(function) == PROKIND_AGGREGATE;
	if (func_volatile(function) != PROVOLATILE_VOLATILE)
		return false;

	name = get_func_name(function);
	for (size_t i = 0; i < lengthof(blind_functions); i++)
		if (strcmp(name, blind_functions[i]) == 0)
			return false;
	return true;
}

/* The same for the constraints of a domain and of the domains below it. */
static bool
domain_may_see(Oid domain)
{
	/* The type cache keeps a pointer to this until the memory context goes. */
	DomainConstraintRef *ref = palloc(sizeof(DomainConstraintRef));
	ListCell *cell;

	InitDomainConstraintRef(domain, ref, CurrentMemoryContext, false);
	foreach (cell, ref->constraints)
		if (sf_may_see_new_rows((Node *) lfirst_node(DomainConstraintState, cell)->check_expr))
			return true;
	return type_may_see(getBaseType(domain));
}

/* The same for the types of a row's fields. */
static bool
fields_may_see(TupleDesc desc)
{
	for (int i = 0; i < desc->natts; i++)
		if (type_may_see(TupleDescAttr(desc, i)->atttypid))
			return true;
	return false;
}

/* The same for making a value of this type, which checks every domain nested in it. */
static bool
type_may_see(Oid type)
{
	if (type < FirstNormalObjectId)
		return false;

	check_stack_depth();
	switch (get_typtype(type))
	{
		case TYPTYPE_DOMAIN:
			return domain_may_see(type);
		case TYPTYPE_COMPOSITE:
			return fields_may_see(lookup_rowtype_tupdesc_copy(type, -1));
		case TYPTYPE_RANGE:
			return type_may_see(get_range_subtype(type));
		case TYPTYPE_MULTIRANGE:
			return type_may_see(get_multirange_range(type));
		default:
			return type_may_see(get_element_type(type));
	}
}

/* Tree walker behind sf_may_see_new_rows. */
static bool
node_may_see(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, node_may_see, context, 0);
	if (check_functions_in_node(node, function_may_see, context))
		return true;
	if ((IsA(node, CoerceToDomain) || IsA(node, CoerceViaIO) || IsA(node, FuncExpr)) &&
		type_may_see(exprType(node)))
		return true;
	return expression_tree_walker(node, node_may_see, context);
}

/* Might this expression or query see rows that the running statement has inserted? */
bool
sf_may_see_new_rows(Node *node)
{
	return node_may_see(node, NULL);
}

/* The same for reading a foreign table, whose scan checks domains and may evaluate defaults. */
bool
sf_columns_may_see_new_rows(Relation rel)
{
	TupleDesc desc = RelationGetDescr(rel);

	for (int i = 0; i < desc->natts; i++)
		if (!TupleDescAttr(desc, i)->attisdropped &&
			sf_may_see_new_rows(build_column_default(rel, i + 1)))
			return true;
	return fields_may_see(desc);
}

/* Do the table's INSERT triggers all wait for the statement's end, and need no transition table? */
bool
sf_triggers_allow_batches(Relation rel)
{
	const TriggerDesc *triggers = rel->trigdesc;

	if (triggers == NULL)
		return true;
	if (triggers->trig_insert_before_row || triggers->trig_insert_instead_row ||
		triggers->trig_insert_new_table)
		return false;

	/* A WHEN condition does not wait. */
	for (int i = 0; i < triggers->numtriggers; i++)
	{
		const char *condition = triggers->triggers[i].tgqual;

		if (condition != NULL && sf_may_see_new_rows(stringToNode(condition)))
			return false;
	}
	return true;
}

/* Can rows be stored in this very table, which may be a leaf partition, a batch at a time? */
bool
sf_table_takes_batches(Relation rel)
{
	TupleConstr *constr = RelationGetDescr(rel)->constr;

	if (rel->rd_rel->relkind != RELKIND_RELATION || IsSystemRelation(rel) ||
		rel->rd_tableam != GetHeapamTableAmRoutine())
		return false;

	for (int i = 0; constr != NULL && i < constr->num_check; i++)
		if (sf_may_see_new_rows(stringToNode(constr->check[i].ccbin)))
			return false;
	return sf_triggers_allow_batches(rel);
}
