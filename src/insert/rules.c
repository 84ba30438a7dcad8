/*
 * rules.c
 *		Decides whether a batched insert would behave as a plain one does.
 *
 * Rows wait in a batch for a while before they reach the table. Code that runs in that time can
 * tell only if it takes a snapshot of its own, which means a volatile function or a trigger. Code
 * that runs for a row after it is stored runs late, so its result must not depend on when it runs.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/transam.h"
#include "catalog/catalog.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_trigger.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planmain.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "exec/hidden_calls.h"
#include "insert/rules.h"

/* Built-in volatile functions that read no table. They are named, as OIDs differ by version. */
static const char *const harmless_functions[] = {
	"clock_timestamp", "currval",       "gen_random_uuid", "lastval",   "nextval", "pg_sleep",
	"random",          "random_normal", "setval",          "timeofday", "uuidv4",  "uuidv7",
};

/* Might this function see rows that the running statement has inserted? */
static bool
function_may_see(Oid function, void *root)
{
	const char *name;

	if (root != NULL)
		record_plan_function_dependency(root, function);

	/* An aggregate is always marked immutable, whatever its support functions do. */
	if (function >= FirstUnpinnedObjectId)
		return func_volatile(function) == PROVOLATILE_VOLATILE ||
			   get_func_prokind(function) == PROKIND_AGGREGATE;
	if (func_volatile(function) != PROVOLATILE_VOLATILE)
		return false;

	name = get_func_name(function);
	for (size_t i = 0; i < lengthof(harmless_functions); i++)
		if (strcmp(name, harmless_functions[i]) == 0)
			return false;
	return true;
}

/*
 * Might this expression or query see rows that the running statement has inserted? Unless root, a
 * PlannerInfo, is NULL, its plan is invalidated by any change that would make the answer yes.
 */
bool
sf_may_see_new_rows(Node *node, void *root)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, sf_may_see_new_rows, root, 0);
	if (check_functions_in_node(node, function_may_see, root))
		return true;
	if ((IsA(node, CoerceToDomain) || IsA(node, CoerceViaIO) || IsA(node, FuncExpr)) &&
		sf_may_see_new_rows((Node *) sf_hidden_calls(exprType(node), root), root))
		return true;
	return expression_tree_walker(node, sf_may_see_new_rows, root);
}

/* Asks the same about a scan of a foreign table, which checks domains and may evaluate defaults. */
bool
sf_columns_may_see_new_rows(Relation rel, PlannerInfo *root)
{
	TupleDesc desc = RelationGetDescr(rel);

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(desc, i);

		if (!column->attisdropped &&
			(sf_may_see_new_rows(build_column_default(rel, i + 1), root) ||
			 sf_may_see_new_rows((Node *) sf_hidden_calls(column->atttypid, root), root)))
			return true;
	}
	return false;
}

/* Does an expression cast to a domain whose checks are not immutable? The server assumes not. */
static bool
has_mutable_domain_check(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, CoerceToDomain))
	{
		Node *checks = (Node *) sf_hidden_calls(exprType(node), NULL);

		if (contain_mutable_functions(checks) || has_mutable_domain_check(checks, context))
			return true;
	}
	return expression_tree_walker(node, has_mutable_domain_check, context);
}

/*
 * Can a trigger's WHEN condition be tested when the batch is written? By then later rows have been
 * read and have drawn their defaults, which even a stable function may notice through currval().
 */
static bool
condition_can_wait(const Trigger *trigger)
{
	Node *condition;

	if (trigger->tgqual == NULL || !TRIGGER_FOR_ROW(trigger->tgtype) ||
		!TRIGGER_FOR_INSERT(trigger->tgtype))
		return true;
	condition = stringToNode(trigger->tgqual);
	return !contain_mutable_functions(condition) && !has_mutable_domain_check(condition, NULL);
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
	for (int i = 0; i < triggers->numtriggers; i++)
		if (!condition_can_wait(&triggers->triggers[i]))
			return false;
	return true;
}

/* Can rows be stored in this very table, which may be a leaf partition, a batch at a time? */
bool
sf_can_insert_batches(Relation rel)
{
	TupleConstr *constr = RelationGetDescr(rel)->constr;

	if (rel->rd_rel->relkind != RELKIND_RELATION || IsSystemRelation(rel) ||
		rel->rd_tableam != GetHeapamTableAmRoutine())
		return false;

	for (int i = 0; constr != NULL && i < constr->num_check; i++)
		if (sf_may_see_new_rows(stringToNode(constr->check[i].ccbin), NULL))
			return false;
	return sf_triggers_allow_batches(rel);
}
