/*
 * safety.c
 *		Whether a scan may run in a parallel worker.
 *
 * A scan calls input functions, domain checks and defaults that the planner does not see.
 */
#include "postgres.h"

#include <sys/stat.h>

#include "access/table.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/typcache.h"

#include "fdw/safety.h"
#include "input/root.h"

static char type_hazard(Oid type);

/* The worse of two PROPARALLEL values, whose letters are r, s and u. */
static char
worse(char a, char b)
{
	if (a == PROPARALLEL_UNSAFE || b == PROPARALLEL_SAFE)
		return a;
	return b;
}

/* The hazard of an expression, which may be NULL. */
static char
expression_hazard(Expr *expression)
{
	Query *query = makeNode(Query);

	query->targetList = list_make1(makeTargetEntry(expression, 1, NULL, false));
	return max_parallel_hazard(query);
}

/* The hazard of a domain's checks, those of the domains below it included. */
static char
checks_hazard(Oid domain)
{
	DomainConstraintRef *checks = palloc(sizeof(DomainConstraintRef));
	char hazard = PROPARALLEL_SAFE;
	ListCell *cell;

	InitDomainConstraintRef(domain, checks, CurrentMemoryContext, false);
	foreach (cell, checks->constraints)
		hazard =
			worse(hazard, expression_hazard(((DomainConstraintState *) lfirst(cell))->check_expr));
	return hazard;
}

/* The hazard of reading a composite type's attributes. */
static char
attributes_hazard(Oid type)
{
	TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type, -1);
	char hazard = PROPARALLEL_SAFE;

	for (int i = 0; i < descriptor->natts; i++)
		if (!TupleDescAttr(descriptor, i)->attisdropped)
			hazard = worse(hazard, type_hazard(TupleDescAttr(descriptor, i)->atttypid));
	return hazard;
}

/* The hazard of reading a value of a type. */
static char
type_hazard(Oid type)
{
	Oid function;
	Oid ioparam;

	check_stack_depth();
	switch (get_typtype(type))
	{
		case TYPTYPE_DOMAIN:
			return worse(checks_hazard(type), type_hazard(getBaseType(type)));
		case TYPTYPE_COMPOSITE:
			return attributes_hazard(type);
		case TYPTYPE_RANGE:
			return type_hazard(get_range_subtype(type));
		case TYPTYPE_MULTIRANGE:
			return type_hazard(get_multirange_range(type));
		default:
			if (OidIsValid(get_element_type(type)))
				return type_hazard(get_element_type(type));
			getTypeInputInfo(type, &function, &ioparam);
			return func_parallel(function);
	}
}

/* The hazard of converting a table's columns. */
static char
columns_hazard(Relation relation, const SfOptions *options)
{
	char hazard = PROPARALLEL_SAFE;

	for (int i = 0; i < options->ncolumns; i++)
	{
		if (options->columns[i].source == SF_SOURCE_NOTHING)
			continue;
		hazard = worse(hazard, type_hazard(TupleDescAttr(RelationGetDescr(relation), i)->atttypid));
		if (options->columns[i].has_default)
			hazard =
				worse(hazard, expression_hazard((Expr *) build_column_default(relation, i + 1)));
	}
	return hazard;
}

/*
 * What is unsafe fails even in the leader, if any other part of the plan is parallel. This cannot
 * wait for IsForeignScanParallelSafe: the server does not ask that of a temporary table, nor of a
 * child whose parent must stay in the leader.
 */
void
sf_forbid_parallel_mode_if_unsafe(PlannerInfo *root, Relation relation, const SfOptions *options)
{
	if (!root->glob->parallelModeOK || columns_hazard(relation, options) != PROPARALLEL_UNSAFE)
		return;
	root->glob->parallelModeOK = false;
	for (; root != NULL; root = root->parent_root)
		for (int i = 1; i < root->simple_rel_array_size; i++)
			if (root->simple_rel_array[i] != NULL)
				root->simple_rel_array[i]->consider_parallel = false;
}

/* IsForeignScanParallelSafe. */
bool
sf_is_parallel_safe(PlannerInfo *root, RelOptInfo *rel, RangeTblEntry *entry)
{
	Relation relation = table_open(entry->relid, NoLock);
	SfOptions *options = sf_options_of_table(relation);
	char hazard = columns_hazard(relation, options);
	struct stat status;

	table_close(relation, NoLock);

	/* Several processes would each get a part of what is written to a FIFO. */
	if (options->filename != NULL &&
		sf_root_stat(&options->root, options->filename, &status) == 0 && !S_ISREG(status.st_mode))
		return false;
	return options->parallel && hazard == PROPARALLEL_SAFE;
}
