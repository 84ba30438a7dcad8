/*
 * file_pruning.c
 *		Finds out while planning which files the conditions on their metadata let through.
 *
 * The result serves only for estimates, since a scan lists and tests the files again.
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

/* Returns the files that may pass the pruner's clauses. */
static List *
test_files(Pruner *pruner, Relation relation, List *files)
{
	TupleTableSlot *slot =
		MakeSingleTupleTableSlot(CreateTupleDescCopy(RelationGetDescr(relation)), &TTSOpsVirtual);
	List *passed = NIL;
	ListCell *cell;

	pruner->econtext = CreateStandaloneExprContext();
	pruner->econtext->ecxt_scantuple = ExecStoreAllNullTuple(slot);
	foreach (cell, files)
	{
		MemoryContext outer = MemoryContextSwitchTo(pruner->econtext->ecxt_per_tuple_memory);

		CHECK_FOR_INTERRUPTS();
		pruner->file = lfirst(cell);
		pruner->passes = true;
		sf_try(test_file, pruner);
		MemoryContextSwitchTo(outer);
		ResetExprContext(pruner->econtext);
		if (pruner->passes)
			passed = lappend(passed, lfirst(cell));
	}
	FreeExprContext(pruner->econtext, true);
	ExecDropSingleTupleTableSlot(slot);
	return passed;
}

/*
 * Returns those of a list of SfFile that may pass some RestrictInfos on metadata columns. The
 * conditions that cannot be tested yet, or not safely, are added to *undecided. Privileges are
 * checked only after planning, so a function that could reveal a file's name is not safe for all.
 */
List *
sf_prune_files(Relation relation, const SfOptions *options, List *files, List *conditions,
			   List **undecided)
{
	Pruner pruner = {.options = options};
	bool may_see =
		pg_class_aclcheck(RelationGetRelid(relation), GetUserId(), ACL_SELECT) == ACLCHECK_OK;
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach (cell, conditions)
	{
		Node *clause = (Node *) lfirst_node(RestrictInfo, cell)->clause;

		if (sf_is_safe_to_try(clause) && !has_unknown_value(clause, NULL) &&
			(may_see || !contain_leaked_vars(clause)))
			pruner.clauses = lappend(pruner.clauses, clause);
		else
			*undecided = lappend(*undecided, lfirst(cell));
	}
	if (pruner.clauses == NIL || !sf_try(prepare_qual, &pruner))
		return files;

	foreach (cell, pull_var_clause((Node *) pruner.clauses, 0))
		columns = bms_add_member(columns, lfirst_node(Var, cell)->varattno - 1);
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		pruner.columns = lappend(pruner.columns, sf_column_sample_create(relation, options, i));
	return test_files(&pruner, relation, files);
}
