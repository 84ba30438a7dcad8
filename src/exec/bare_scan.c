/*
 * bare_scan.c
 *		A plan node for a scan that has no foreign table.
 *
 * To the parser and the planner such a scan is an ephemeral named relation, like a trigger's
 * transition table. That needs no catalog entry and no privilege, and only the one statement can
 * see it. Where a transition table has its tuplestore it has the request, so it must get this node.
 */
#include "postgres.h"

#include "nodes/extensible.h"
#include "nodes/makefuncs.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "parser/parse_relation.h"
#include "parser/parsetree.h"

#include "common/compat.h"
#include "exec/bare_scan.h"
#include "scan/rows.h"

#define NODE_NAME "simd_fdw input"

/* SQL has no empty identifier, so no transition table has this name. */
#define RELATION_NAME ""

/* Nothing is joined to the scan, so this only has to keep the planner from choosing JIT. */
#define PLANNED_ROWS 1000

typedef struct BareScan
{
	CustomScanState state;
	SfScan *scan;
} BareScan;

static set_rel_pathlist_hook_type previous_rel_paths;

/* ExecScan's access method. */
static TupleTableSlot *
next_row(ScanState *node)
{
	return sf_scan_next_row(((BareScan *) node)->scan);
}

/* ExecCustomScan. No row is ever rechecked, since the relation cannot be locked. */
static TupleTableSlot *
exec_scan(CustomScanState *node)
{
	return ExecScan(&node->ss, next_row, NULL);
}

/* BeginCustomScan. */
static void
begin_scan(CustomScanState *node, EState *estate, int flags)
{
	BareScan *self = (BareScan *) node;

	self->scan = sf_scan_create(get_ENR(estate->es_queryEnv, RELATION_NAME)->reldata);
	sf_scan_start(self->scan);
}

/* EndCustomScan. */
static void
end_scan(CustomScanState *node)
{
	sf_scan_end(((BareScan *) node)->scan);
}

/* ReScanCustomScan. */
static void
rescan(CustomScanState *node)
{
	elog(ERROR, "a scan without a table cannot be rescanned");
}

static const CustomExecMethods exec_methods = {.CustomName = NODE_NAME,
											   .BeginCustomScan = begin_scan,
											   .ExecCustomScan = exec_scan,
											   .EndCustomScan = end_scan,
											   .ReScanCustomScan = rescan};

/* CreateCustomScanState. */
static Node *
create_state(CustomScan *plan)
{
	BareScan *self = palloc0(sizeof(BareScan));

	NodeSetTag(self, T_CustomScanState);
	self->state.methods = &exec_methods;
	return (Node *) self;
}

static const CustomScanMethods scan_methods = {.CustomName = NODE_NAME,
											   .CreateCustomScanState = create_state};

/* PlanCustomPath. The plan has no scanrelid, for the executor would open that as a table. */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *targets, List *conditions,
		  List *children)
{
	const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
	CustomScan *plan = makeNode(CustomScan);

	for (int i = 0; i < list_length(entry->coltypes); i++)
	{
		Var *column =
			makeVar((int) rel->relid, (AttrNumber) (i + 1), list_nth_oid(entry->coltypes, i),
					list_nth_int(entry->coltypmods, i), list_nth_oid(entry->colcollations, i), 0);

		plan->custom_scan_tlist =
			lappend(plan->custom_scan_tlist,
					makeTargetEntry((Expr *) column, column->varattno, NULL, false));
	}
	plan->scan.plan.targetlist = targets;
	plan->scan.plan.qual = extract_actual_clauses(conditions, false);
	plan->flags = path->flags;
	plan->methods = &scan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = NODE_NAME,
											   .PlanCustomPath = make_plan};

/* set_rel_pathlist hook. */
static void
set_rel_paths(PlannerInfo *root, RelOptInfo *rel, Index index, RangeTblEntry *entry)
{
	CustomPath *path;

	if (previous_rel_paths != NULL)
		previous_rel_paths(root, rel, index, entry);
	if (!sf_is_bare_scan(entry) || IS_DUMMY_REL(rel))
		return;
	path = makeNode(CustomPath);
	path->path.pathtype = T_CustomScan;
	path->path.parent = rel;
	path->path.pathtarget = rel->reltarget;
	path->path.rows = rel->rows;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->methods = &path_methods;
	rel->pathlist = list_make1(path);
}

/* Installs the planner's part. */
void
sf_bare_scan_init(void)
{
	RegisterCustomScanMethods(&scan_methods);
	previous_rel_paths = set_rel_pathlist_hook;
	set_rel_pathlist_hook = set_rel_paths;
}

/*
 * Adds a scan to a statement's range table. Its descriptor must have no dropped column. The parser
 * gets a new query environment, in which the statement must be run.
 */
ParseNamespaceItem *
sf_add_bare_scan(ParseState *pstate, SfScanRequest *request)
{
	EphemeralNamedRelation relation = palloc0(sizeof(EphemeralNamedRelationData));
	RangeVar *name = makeRangeVar(NULL, RELATION_NAME, -1);

	relation->md.name = RELATION_NAME;
	relation->md.tupdesc = request->schema.descriptor;
	relation->md.enrtype = ENR_NAMED_TUPLESTORE;
	relation->md.enrtuples = PLANNED_ROWS;
	relation->reldata = request;
	pstate->p_queryEnv = create_queryEnv();
	register_ENR(pstate->p_queryEnv, relation);
	name->alias = makeAlias("input", NIL);
	return addRangeTableEntryForENR(pstate, name, true);
}

/* Has sf_add_bare_scan made this entry? */
bool
sf_is_bare_scan(const RangeTblEntry *entry)
{
	return entry->rtekind == RTE_NAMEDTUPLESTORE && strcmp(entry->enrname, RELATION_NAME) == 0;
}

/* Tells where a node's latest row is from. The line is 0 if the node is of another kind. */
SfOrigin
sf_bare_scan_origin(PlanState *node)
{
	if (!IsA(node, CustomScanState) || ((CustomScanState *) node)->methods != &exec_methods)
		return (SfOrigin){0};
	return sf_scan_row_origin(((BareScan *) node)->scan);
}
