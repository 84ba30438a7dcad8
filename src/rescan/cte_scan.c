/*
 * cte_scan.c
 *		The operators that read a CTE, and that look rows up in the result of any other plan.
 *
 * If the conditions have keys (keys.h), the second pass begins to keep the rows under their hashes.
 * From then on a pass takes those that have been kept for its parameters, and then reads on.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/restrictinfo.h"

#include "common/compat.h"
#include "common/settings.h"
#include "exec/subquery_scan.h"
#include "expr/equality.h"
#include "rescan/cte_rows.h"
#include "rescan/kept_rows.h"
#include "rescan/rescan.h"

/*
 * A CTE's columns mostly have no statistics, so a few conditions make an estimate of one row. It
 * would then seem free to pair all rows of two scans before joining them with a third.
 */
#define FEWEST_ROWS 100

typedef struct CteNode
{
	SfNode node;
	SfCteReader *reader;      /* of a CTE */
	SfProjection *projection; /* of the columns of any other child */
	SfColumnBatch *source;    /* the reader's latest batch */
	bool gives_kept_rows;     /* in the current batch */
	bool has_changed;         /* the child's rows are not known to be the same in the next pass */
	int64 npasses;
	bool has_read_all;
	SfKeptRows *kept; /* NULL before the second pass */
} CteNode;

static void
begin(SfNode *node)
{
	((CteNode *) node)->reader =
		sf_cte_open(castNode(CteScanState, outerPlanState(node)), node->inputs[0]);
}

static void
begin_lookup(SfNode *node)
{
	PlanState *child = outerPlanState(node);
	List *columns = sf_batch_input_columns(node->inputs[0]);

	((CteNode *) node)->projection = sf_projection_create(
		sf_evaluator_create(child->state, ExecGetResultType(child), false, node->counters),
		columns);
}

static bool
has_cache(const CteNode *state)
{
	return state->kept != NULL && !state->has_changed &&
		   sf_count_rescan_keys(state->kept->keys) > 0;
}

static void
empty_cache(CteNode *state)
{
	if (state->kept != NULL)
		sf_kept_rows_clear(state->kept);
}

static void
begin_pass(SfNode *node)
{
	CteNode *state = (CteNode *) node;
	ScanState *scan = &node->scan.ss;

	if (state->npasses++ == 1 && sf_enable_rescan_cache)
	{
		MemoryContext outer = MemoryContextSwitchTo(scan->ps.state->es_query_cxt);

		state->kept = sf_kept_rows_create(sf_rescan_keys_create(
			scan, scan->ps.plan->qual, node->counters,
			node->reads_all ||
				(state->has_read_all && outerPlan(scan->ps.plan)->extParam == NULL)));
		MemoryContextSwitchTo(outer);
	}
	if (!has_cache(state))
		return;
	sf_kept_rows_begin_pass(state->kept);
	sf_search_kept_rows(state->kept, 0);
}

/* Keeps the rows of a batch that some pass may want. */
static void
keep_rows(CteNode *state, SfColumnBatch *batch)
{
	TupleDesc columns = state->node.scan.ss.ss_ScanTupleSlot->tts_tupleDescriptor;
	const SfVector **vectors = MemoryContextAlloc(batch->memory, columns->natts * sizeof(void *));
	uint32 hashes[SF_MAX_BATCH_ROWS];

	sf_hash_rows_to_keep(state->kept->keys, batch, hashes);
	if (batch->selection.count == 0)
		return;
	for (int i = 0; i < columns->natts; i++)
		vectors[i] = sf_batch_column(batch, i);
	sf_keep_rows(state->kept, vectors, columns->natts, batch->selection, 0, hashes);
}

/* Reads on in the CTE or the child, and returns how many rows that gave. */
static int
read_rows(CteNode *state)
{
	SfNode *node = &state->node;
	SfProjection *projection = state->projection;

	if (state->reader != NULL)
	{
		state->source = sf_cte_read(state->reader, node->reads_all);
		return state->source != NULL ? state->source->selection.count : 0;
	}
	if (node->reads_all)
		sf_batch_input_read_all(node->inputs[0]);
	return sf_batch_input_project(node->inputs[0], projection) ? projection->selection.count : 0;
}

static SfColumnBatch *
next_batch(SfNode *node)
{
	CteNode *state = (CteNode *) node;
	int count = has_cache(state) ? sf_next_kept_rows(state->kept, SF_MAX_BATCH_ROWS) : 0;

	state->gives_kept_rows = count > 0;
	if (count > 0)
		return sf_node_batch(node, count);
	count = read_rows(state);
	state->has_read_all |= count == 0;
	if (count == 0)
		return NULL;
	if (has_cache(state))
		keep_rows(state, sf_node_batch(node, count));
	return sf_node_batch(node, count);
}

static void
fill_column(SfNode *node, int column, SfSelection selection, SfVector *vector)
{
	CteNode *state = (CteNode *) node;

	if (state->gives_kept_rows)
	{
		sf_hashed_rows_load(state->kept->hashed, column, selection, vector);
		return;
	}
	sf_vector_begin(vector);
	if (state->reader != NULL)
		sf_vector_gather(vector, selection,
						 sf_batch_column(state->source, sf_cte_column(state->reader, column)),
						 NULL);
	else
		sf_vector_gather(vector, selection, state->projection->vectors[column],
						 state->projection->selection.rows);
	sf_vector_finish(vector, selection);
}

/* A walker. The server may not count a parameter in a window's run condition among a plan's. */
static bool
hides_parameter(PlanState *node, void *context)
{
	return (IsA(node, WindowAggState) &&
			sf_changes_on_rescan((Node *) ((WindowAgg *) node->plan)->runCondition)) ||
		   planstate_tree_walker(node, hides_parameter, context);
}

/* The child lacks our conditions, so a parameter that has changed for it is its own. */
static bool
rescan(SfNode *node)
{
	CteNode *state = (CteNode *) node;
	PlanState *child = outerPlanState(node);

	if (child->chgParam == NULL && has_cache(state) && !sf_kept_rows_are_stale(state->kept))
		return true;
	empty_cache(state);
	if (state->reader != NULL)
		sf_cte_rewind(state->reader);
	else
	{
		state->has_changed = child->chgParam != NULL || hides_parameter(child, NULL);
		sf_batch_input_rescan(node->inputs[0]);
	}
	return false;
}

static void
end(SfNode *node)
{
	empty_cache((CteNode *) node);
	if (((CteNode *) node)->reader != NULL)
		sf_cte_close(((CteNode *) node)->reader);
}

static void
explain(SfNode *node, List *ancestors, ExplainState *es)
{
	const CteNode *state = (CteNode *) node;

	if (state->reader != NULL)
		sf_cte_explain(state->reader, es);
	if (has_cache(state))
		sf_explain_kept_rows(state->kept, es);
}

SfOperator sf_cte_operator = {.name = "simd_fdw CTE",
							  .size = sizeof(CteNode),
							  .is_scan = true,
							  .begin = begin,
							  .begin_pass = begin_pass,
							  .next_batch = next_batch,
							  .fill_column = fill_column,
							  .end = end,
							  .rescan = rescan,
							  .explain = explain};

SfOperator sf_lookup_operator = {.name = "simd_fdw lookup",
								 .size = sizeof(CteNode),
								 .is_scan = true,
								 .begin = begin_lookup,
								 .begin_pass = begin_pass,
								 .next_batch = next_batch,
								 .fill_column = fill_column,
								 .end = end,
								 .rescan = rescan,
								 .explain = explain};

/* A statement that writes in a CTE may start scans of any other at any time, to refetch a row. */
static bool
has_modifying_cte(const PlannerInfo *root)
{
	while (root->parent_root != NULL)
		root = root->parent_root;
	return root->parse->hasModifyingCTE;
}

/* Puts the operator above the server's scan, which is a CTE's only path. */
void
sf_scan_cte_on_batches(PlannerInfo *root, RelOptInfo *rel)
{
	Path *scan = linitial(rel->pathlist);
	List *keys = sf_correlated_keys(root, rel->baserestrictinfo);
	Path *path;

	if (!SF_SERVER_IS_TESTED || has_modifying_cte(root))
		return;
	path = linitial(rel->pathlist) = sf_take_over_scan(&sf_cte_operator, root, scan);
	if (path == scan)
		return;
	if (keys == NIL)
		path->rows = rel->rows = Max(rel->rows, Min(rel->tuples, FEWEST_ROWS));
	if (sf_changes_on_rescan((Node *) extract_actual_clauses(rel->baserestrictinfo, false)))
		path->pathkeys = NIL;
	path->total_cost = path->startup_cost +
					   sf_cost_with_keys(root, rel, keys, path->total_cost - path->startup_cost);
}
