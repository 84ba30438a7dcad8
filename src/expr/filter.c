/*
 * filter.c
 *		Conditions that are tested a batch at a time.
 *
 * With only AND and OR above the tests, unknown is as good as false. And a row that a test cannot
 * decide may pass it: if the row still fails, it would have failed whatever its value.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "expr/filter.h"
#include "expr/filter_test.h"

/* A test, or else the AND or OR of some branches. */
typedef struct Branch
{
	SfTest *test;
	bool is_or;
	List *branches;
} Branch;

struct SfFilter
{
	SfScan *scan;
	Branch *root;
	List *tests;
	SfVector **vectors;    /* by column */
	MemoryContext context; /* holds the operands */
	pg_tz *zone;           /* the session's, when they were evaluated */
};

static int run_branch(SfFilter *filter, const Branch *branch, SfSelection selection, SfRow *out,
					  SfDoubts *doubts);

/* A test for a condition that the planner has accepted. Adds its column to those loaded. */
static SfTest *
make_test(SfFilter *filter, Expr *condition, Bitmapset **loaded)
{
	SfTest *test = palloc0(sizeof(SfTest));
	int index;

	if (!sf_test_shape(condition, &test->shape))
		elog(ERROR, "simd_fdw cannot test a pushed condition");
	index = test->shape.column->varattno - 1;
	if (filter->vectors[index] == NULL)
		filter->vectors[index] = sf_vector_create(filter->scan, test->shape.column);
	test->vector = filter->vectors[index];
	test->loads = !bms_is_member(index, *loaded);
	test->operand = ExecInitExpr(test->shape.operand, filter->scan->request.node);
	*loaded = bms_add_member(*loaded, index);
	filter->tests = lappend(filter->tests, test);
	return test;
}

/* Each branch sees only rows that the one before saw, so it can use the columns read for that. */
static Branch *
make_branch(SfFilter *filter, Expr *condition, Bitmapset **loaded)
{
	Branch *branch = palloc0(sizeof(Branch));
	Bitmapset *inner = NULL;
	ListCell *cell;

	check_stack_depth();
	if (!is_andclause(condition) && !is_orclause(condition))
	{
		branch->test = make_test(filter, condition, loaded);
		return branch;
	}
	branch->is_or = is_orclause(condition);
	foreach (cell, ((BoolExpr *) condition)->args)
	{
		bool is_first = branch->branches == NIL;

		branch->branches = lappend(branch->branches,
								   make_branch(filter, lfirst(cell), is_first ? loaded : &inner));
		if (is_first)
			inner = bms_copy(*loaded);
	}
	return branch;
}

/* A filter for the AND of some conditions, in the current memory context. */
SfFilter *
sf_filter_create(SfScan *scan, List *conditions)
{
	SfFilter *filter = palloc0(sizeof(SfFilter));
	Bitmapset *loaded = NULL;

	filter->scan = scan;
	filter->vectors = palloc0(scan->options->ncolumns * sizeof(SfVector *));
	filter->context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw filter", ALLOCSET_DEFAULT_SIZES);
	filter->root = make_branch(filter, make_ands_explicit(conditions), &loaded);
	return filter;
}

/* Has the operands evaluated anew, for parameters may have changed. */
void
sf_filter_forget_operands(SfFilter *filter)
{
	ListCell *cell;

	foreach (cell, filter->tests)
	{
		SfTest *test = lfirst(cell);

		test->operands = NULL;
		test->is_reached = false;
	}
	MemoryContextReset(filter->context);
}

/* Takes a list's elements. No value is unequal to a NULL, and even NULL is to all of none. */
static void
take_elements(SfOperands *operands, ArrayType *array)
{
	int16 len;
	bool by_value;
	char align;
	bool *nulls;
	int count;

	get_typlenbyvalalign(ARR_ELEMTYPE(array), &len, &by_value, &align);
	deconstruct_array(array, ARR_ELEMTYPE(array), len, by_value, align, &operands->values, &nulls,
					  &count);
	for (int i = 0; i < count; i++)
		if (!nulls[i])
			operands->values[operands->count++] = operands->values[i];

	if (operands->outcomes == SF_UNEQUAL && count == 0)
		*operands = (SfOperands){.outcomes = SF_ANY_OUTCOME, .nulls_pass = true};
	else if (operands->count == 0 || (operands->outcomes == SF_UNEQUAL && operands->count < count))
		operands->outcomes = 0;
}

/* Evaluates a test's operand, into the current memory context. */
static SfOperands *
evaluate_operand(const SfTest *test, ExprContext *econtext)
{
	SfOperands *operands = palloc0(sizeof(SfOperands));
	Oid type = test->shape.operand_type;
	bool is_null;
	Datum value;

	operands->outcomes = test->shape.outcomes;
	operands->nulls_pass = test->shape.nulls_pass;
	if (test->shape.kind == SF_TEST_NULL)
		return operands;

	value = ExecEvalExprSwitchContext(test->operand, econtext, &is_null);
	if (is_null)
		operands->outcomes = 0;
	else if (test->shape.kind == SF_TEST_LIST)
		take_elements(operands, DatumGetArrayTypePCopy(value));
	else
	{
		operands->values = palloc(sizeof(Datum));
		operands->values[operands->count++] =
			datumCopy(value, get_typbyval(type), get_typlen(type));
	}
	return operands;
}

/* Runs a test whose vector and operands are ready. */
static int
apply_test(SfTest *test, SfSelection selection, SfRow *out, SfDoubts *doubts)
{
	int outcomes = test->operands->outcomes;

	if (outcomes == 0 || outcomes == SF_ANY_OUTCOME)
		SF_RETURN_MATCHES(test, selection, out, outcomes != 0);
	if (test->vector->kind == SF_KIND_TEXT || test->vector->kind == SF_KIND_UUID)
		return sf_test_strings(test, selection, out, doubts);
	return sf_test_numbers(test, selection, out);
}

/* Can an operand be had without running anything? A subquery runs when it is first read. */
static bool
is_at_hand(const Expr *operand, const ExprContext *econtext)
{
	const Param *parameter = (const Param *) operand;

	if (operand != NULL && IsA(operand, Param) && parameter->paramkind == PARAM_EXEC)
		return econtext->ecxt_param_exec_vals[parameter->paramid].execPlan == NULL;
	return sf_operand_is_given(operand);
}

/*
 * Runs a test. An operand that must be computed may fail, and the rows that have come this far may
 * never be fetched, or be doubted ones that an earlier test refuses. So they are left to the
 * executor, until that is sure to have computed it.
 */
static int
run_test(SfFilter *filter, SfTest *test, SfSelection selection, SfRow *out, SfDoubts *doubts)
{
	MemoryContext outer;
	int count;

	if (test->loads)
		sf_vector_load(filter->scan, test->vector, selection, doubts);
	if (!test->is_reached && !is_at_hand(test->shape.operand, filter->scan->econtext))
	{
		test->is_reached = sf_any_sure_row(doubts, selection);
		count = 0;
		SF_EACH_ROW(selection, sf_doubt_row(doubts, row); out[count++] = (SfRow) row);
		return count;
	}
	outer = MemoryContextSwitchTo(filter->context);
	if (test->operands == NULL)
		test->operands = evaluate_operand(test, filter->scan->econtext);
	count = apply_test(test, selection, out, doubts);
	MemoryContextSwitchTo(outer);
	return count;
}

/* Writes out, and counts, the selected rows whose mark is as wanted. */
static int
select_marked(SfSelection selection, const bool *marks, bool wanted, SfRow *out)
{
	int count = 0;

	SF_EACH_ROW(selection, out[count] = (SfRow) row; count += marks[row] == wanted);
	return count;
}

/* Offers each branch the rows that none has passed yet. */
static int
run_or(SfFilter *filter, List *branches, SfSelection selection, SfRow *out, SfDoubts *doubts)
{
	bool passed[SF_MAX_BATCH_ROWS] = {0};
	SfRow passing[SF_MAX_BATCH_ROWS];
	SfRow failing[SF_MAX_BATCH_ROWS];
	SfSelection left = selection;

	for (int i = 0; i < list_length(branches) && left.count > 0; i++)
	{
		SfSelection found = {passing,
							 run_branch(filter, list_nth(branches, i), left, passing, doubts)};

		/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): as many as were counted */
		SF_EACH_ROW(found, passed[row] = true);
		if (found.count > 0)
			left = (SfSelection){failing, select_marked(left, passed, false, failing)};
	}
	return select_marked(selection, passed, true, out);
}

/* Writes out, and counts, the rows that pass a branch. The selection is not empty. */
static int
run_branch(SfFilter *filter, const Branch *branch, SfSelection selection, SfRow *out,
		   SfDoubts *doubts)
{
	if (branch->test != NULL)
		return run_test(filter, branch->test, selection, out, doubts);
	check_stack_depth();
	if (branch->is_or)
		return run_or(filter, branch->branches, selection, out, doubts);
	for (int i = 0; i < list_length(branch->branches) && selection.count > 0; i++)
		selection = (SfSelection){
			out, run_branch(filter, list_nth(branch->branches, i), selection, out, doubts)};
	return selection.count;
}

/* Writes out, and counts, the selected rows that pass, or that may if they are doubted. */
int
sf_filter_run(SfFilter *filter, SfSelection selection, SfRow *out, SfDoubts *doubts)
{
	if (filter->zone != session_timezone)
		sf_filter_forget_operands(filter);
	filter->zone = session_timezone;
	return run_branch(filter, filter->root, selection, out, doubts);
}
