/*
 * insert.c
 *		Inserts a scan's rows into the table of COPY FROM, through the executor.
 *
 * The statement is INSERT ... SELECT, made here as it would be after the rewriter. It cannot go
 * through that, since COPY ignores rules, and takes the input's values for identity columns.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "copy/statement.h"
#include "exec/bare_scan.h"
#include "store/source.h"

/* Returns a value for each column of the table that has a field or a default. */
static List *
make_target_list(Relation rel, int input, List *targets)
{
	TupleDesc descriptor = RelationGetDescr(rel);
	Node **values = palloc0(sizeof(Node *) * descriptor->natts);
	List *entries = NIL;

	for (int i = 0; i < list_length(targets); i++)
	{
		Form_pg_attribute target = list_nth(targets, i);

		if (target != NULL)
			values[target->attnum - 1] =
				(Node *) makeVar(input, (AttrNumber) (i + 1), target->atttypid, target->atttypmod,
								 target->attcollation, 0);
	}
	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (values[i] == NULL && !column->attisdropped && !column->attgenerated)
			values[i] = build_column_default(rel, column->attnum);
		if (values[i] != NULL)
			entries = lappend(entries, makeTargetEntry((Expr *) values[i], column->attnum,
													   pstrdup(NameStr(column->attname)), false));
	}
	return entries;
}

/* A tree mutator that replaces the table's columns in a condition with their values. */
static Node *
use_values(Node *node, void *entries)
{
	const Var *column = (Var *) node;
	const TargetEntry *entry;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, use_values, entries);
	entry = get_tle_by_resno(entries, column->varattno);
	if (entry == NULL)
		return (Node *) makeNullConst(column->vartype, column->vartypmod, column->varcollid);

	/* The condition would see another value than the table. */
	if (contain_volatile_functions((Node *) entry->expr))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("WHERE cannot use column \"%s\", which gets a volatile default",
							   entry->resname)));
	return copyObjectImpl(entry->expr);
}

/* Makes the statement. */
static Query *
make_query(const SfCopy *copy, SfScanRequest *request, List *targets)
{
	Query *query = makeNode(Query);
	RangeTblRef *input = makeNode(RangeTblRef);
	Bitmapset *columns = NULL;

	for (int i = -1; (i = bms_next_member(request->columns, i)) >= 0;)
		columns = bms_add_member(columns, ((Form_pg_attribute) list_nth(targets, i))->attnum -
											  FirstLowInvalidHeapAttributeNumber);
	sf_permissions_of(copy->entry)->requiredPerms = ACL_INSERT;
	sf_permissions_of(copy->entry)->selectedCols = NULL;
	sf_permissions_of(copy->entry)->insertedCols = columns;
	input->rtindex = sf_add_bare_scan(copy->pstate, request)->p_rtindex;

	query->commandType = CMD_INSERT;
	query->canSetTag = true;
	query->stmt_location = copy->planned->stmt_location;
	query->stmt_len = copy->planned->stmt_len;
	query->resultRelation = copy->entry->p_rtindex;
	sf_take_range_table(query, copy->pstate);
	query->targetList = make_target_list(copy->rel, input->rtindex, targets);
	query->jointree = makeFromExpr(
		list_make1(input),
		copy->where != NULL
			? use_values((Node *) make_ands_explicit((List *) copy->where), query->targetList)
			: NULL);
	return query;
}

/*
 * Reads the source that is pinned to a schema's root, and returns the number of rows inserted. For
 * each column of the schema, targets has the table's Form_pg_attribute that it fills, or NULL.
 */
uint64
sf_copy_insert(const SfCopy *copy, const SfSchema *schema, List *targets)
{
	SfFile file = schema->options->root.pinned->file;
	SfScanRequest request = {.schema = *schema, .files = list_make1(&file)};
	QueryDesc *query;

	for (int i = 0; i < list_length(targets); i++)
		if (list_nth(targets, i) != NULL)
			request.columns = bms_add_member(request.columns, i);

	query = sf_copy_start_query(copy, make_query(copy, &request, targets), 0, None_Receiver);
	sf_executor_run(query);
	return sf_copy_end_query(query);
}
