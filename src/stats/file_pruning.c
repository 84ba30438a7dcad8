/*
 * file_pruning.c
 *		Finds out ahead of a scan which files the conditions on their metadata let through.
 *
 * That serves the planner, and cuts remote listings short. A scan still tests each file.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/rel.h"

#include "common/catch.h"
#include "stats/file_pruning.h"
#include "stats/sample.h"

typedef struct Pruner
{
	const SfOptions *options;
	List *clauses;
	List *columns; /* an empty SfColumnSample for each column that they read */
	ExprState *qual;
	ExprContext *econtext;
	const SfFile *file;
	bool passes;
} Pruner;

typedef struct Filter
{
	SfListFilter base;
	List *pruners; /* one for each clause, as a folder may decide only some */
} Filter;

/* A walker that finds a parameter, or a column whose values cannot be made while planning. */
static bool
has_unknown_value(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return sf_type_of(((Var *) node)->vartype)->key_class == SF_CLASS_NONE;
	return IsA(node, Param) || expression_tree_walker(node, has_unknown_value, context);
}

/* Tests the current file, under sf_try. One with a bad value is left to pass. */
static void
test_file(void *argument)
{
	Pruner *pruner = argument;
	TupleTableSlot *slot = pruner->econtext->ecxt_scantuple;
	ListCell *cell;

	foreach (cell, pruner->columns)
	{
		const SfColumnSample *column = lfirst(cell);

		if (!sf_file_value(pruner->options, column, pruner->file, &slot->tts_values[column->column],
						   &slot->tts_isnull[column->column]))
			return;
	}
	pruner->passes = ExecQual(pruner->qual, pruner->econtext);
}

/* Prepares the clauses, under sf_try. */
static void
prepare_qual(void *argument)
{
	Pruner *pruner = argument;

	fix_opfuncids((Node *) pruner->clauses);
	pruner->qual = ExecInitQual(pruner->clauses, NULL);
}

/* Returns a pruner for some clauses, or NULL. It lives in the current memory context. */
static Pruner *
create_pruner(Relation relation, const SfOptions *options, List *clauses)
{
	Pruner *pruner = palloc(sizeof(Pruner));
	Bitmapset *columns = NULL;
	ListCell *cell;

	*pruner = (Pruner){.options = options, .clauses = clauses};
	if (clauses == NIL || !sf_try(prepare_qual, pruner))
		return NULL;
	foreach (cell, pull_var_clause((Node *) clauses, 0))
		columns = bms_add_member(columns, lfirst_node(Var, cell)->varattno - 1);
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		pruner->columns = lappend(pruner->columns, sf_column_sample_create(relation, options, i));
	pruner->econtext = CreateStandaloneExprContext();
	pruner->econtext->ecxt_scantuple = ExecStoreAllNullTuple(
		MakeSingleTupleTableSlot(CreateTupleDescCopy(RelationGetDescr(relation)), &TTSOpsVirtual));
	return pruner;
}

static bool
may_pass(Pruner *pruner, const SfFile *file)
{
	MemoryContext outer = MemoryContextSwitchTo(pruner->econtext->ecxt_per_tuple_memory);

	CHECK_FOR_INTERRUPTS();
	pruner->file = file;
	pruner->passes = true;
	sf_try(test_file, pruner);
	MemoryContextSwitchTo(outer);
	ResetExprContext(pruner->econtext);
	return pruner->passes;
}

/*
 * Returns whether a clause can be tested yet, and safely. Privileges are checked only after
 * planning, so a function that could reveal a file's name is not safe for all.
 */
static bool
can_test(Relation relation, Node *clause)
{
	return sf_is_safe_to_try(clause) && !has_unknown_value(clause, NULL) &&
		   (pg_class_aclcheck(RelationGetRelid(relation), GetUserId(), ACL_SELECT) == ACLCHECK_OK ||
			!contain_leaked_vars(clause));
}

/*
 * Returns those of a list of SfFile that may pass some RestrictInfos on metadata columns. The
 * conditions that cannot be tested are added to *undecided.
 */
List *
sf_prune_files(Relation relation, const SfOptions *options, List *files, List *conditions,
			   List **undecided)
{
	List *clauses = NIL;
	List *passed = NIL;
	Pruner *pruner;
	ListCell *cell;

	foreach (cell, conditions)
	{
		Node *clause = (Node *) lfirst_node(RestrictInfo, cell)->clause;

		if (can_test(relation, clause))
			clauses = lappend(clauses, clause);
		else
			*undecided = lappend(*undecided, lfirst(cell));
	}
	if ((pruner = create_pruner(relation, options, clauses)) == NULL)
		return files;
	foreach (cell, files)
		if (may_pass(pruner, lfirst(cell)))
			passed = lappend(passed, lfirst(cell));
	FreeExprContext(pruner->econtext, true);
	return passed;
}

/* Returns whether all that a pruner reads are partitions, to which a folder's path gives values. */
static bool
is_decided_by(const Pruner *pruner, const SfFile *folder)
{
	ListCell *cell;

	foreach (cell, pruner->columns)
	{
		const SfColumnOptions *column =
			&pruner->options->columns[((SfColumnSample *) lfirst(cell))->column];
		size_t len;

		if (column->source != SF_SOURCE_PARTITION ||
			sf_partition_value(folder->path, column->header_name, &len) == NULL)
			return false;
	}
	return true;
}

/* SfListFilter.may_want. */
static bool
may_want(SfListFilter *base, const SfFile *file)
{
	ListCell *cell;

	foreach (cell, ((Filter *) base)->pruners)
		if ((file->type != SF_FILE_FOLDER || is_decided_by(lfirst(cell), file)) &&
			!may_pass(lfirst(cell), file))
		{
			base->has_refused = true;
			return false;
		}
	return true;
}

/* Lets the listings of a remote table leave out what fails any of some clauses on metadata. */
void
sf_filter_listing(Relation relation, SfOptions *options, List *clauses)
{
	Filter *filter;
	Pruner *pruner;
	ListCell *cell;

	if (clauses == NIL || !sf_is_remote(&options->root, options->filename))
		return;
	filter = palloc(sizeof(Filter));
	*filter = (Filter){.base.may_want = may_want};
	foreach (cell, clauses)
		if (can_test(relation, lfirst(cell)) &&
			(pruner = create_pruner(relation, options, list_make1(lfirst(cell)))) != NULL)
			filter->pruners = lappend(filter->pruners, pruner);
	options->root.filter = &filter->base;
}
