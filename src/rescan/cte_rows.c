/*
 * cte_rows.c
 *		The rows of a CTE, which all of our scans of it share.
 *
 * The CTE's plan can feed only one store. If all of its scans are ours, that is a spool, which is
 * filled from the plan's batches as far as some scan has asked. Otherwise it is the server's
 * tuplestore, and each of our scans collects the rows of the server's scan below it.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/tuplestore.h"

#include "common/compat.h"
#include "rescan/cte_rows.h"
#include "rows/spool.h"

typedef struct Cte
{
	dlist_node link;
	MemoryContextCallback unlink;
	CteScanState *leader; /* the server's scan that owns the tuplestore */
	List *readers;
	bool has_started;
	bool reads_all;

	/* These are set only if the rows go to a spool. */
	SfBatchInput *input;
	SfProjection *projection;
	SfExprCounters counters;
	SfSpool *spool; /* NULL while it would be empty */
} Cte;

struct SfCteReader
{
	Cte *cte;
	CteScanState *scan;
	SfBatchInput *input;
	SfSpoolReader *position; /* made when needed */
};

/* Those of all queries that are being executed. The server has no room for a link to one. */
static dlist_head open_ctes = DLIST_STATIC_INIT(open_ctes);

static void
unlink_cte(void *cte)
{
	dlist_delete(&((Cte *) cte)->link);
}

static Cte *
find_cte(CteScanState *leader)
{
	dlist_iter each;
	Cte *cte;

	dlist_foreach(each, &open_ctes)
	{
		if (dlist_container(Cte, link, each.cur)->leader == leader)
			return dlist_container(Cte, link, each.cur);
	}
	cte = palloc0(sizeof(Cte));
	cte->leader = leader;
	cte->unlink = (MemoryContextCallback){.func = unlink_cte, .arg = cte};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &cte->unlink);
	dlist_push_head(&open_ctes, &cte->link);
	return cte;
}

/* Adds a reader, while the executor is being started. */
SfCteReader *
sf_cte_open(CteScanState *scan, SfBatchInput *input)
{
	SfCteReader *reader = palloc(sizeof(SfCteReader));

	*reader = (SfCteReader){.cte = find_cte(scan->leader), .scan = scan, .input = input};
	reader->cte->readers = lappend(reader->cte->readers, reader);
	return reader;
}

/*
 * Chooses the store. Every scan has a read pointer, so the next one's number is their count. Rows
 * that must be fetched one by one are better off in the tuplestore.
 */
static void
start(Cte *cte, bool reads_all)
{
	PlanState *plan = cte->leader->cteplanstate;
	SfBatchInput *input;

	cte->has_started = true;
	if (tuplestore_alloc_read_pointer(cte->leader->cte_table, 0) != list_length(cte->readers))
		return;
	input = sf_batch_input_create(plan);
	if (!reads_all && !sf_batch_input_gets_batches(input))
		return;
	cte->input = input;
	cte->projection = sf_projection_create(
		sf_evaluator_create(plan->state, ExecGetResultType(plan), false, &cte->counters),
		sf_batch_input_columns(input));
}

/* Adds the plan's next rows to the spool. Returns false if it has no more. */
static bool
fill_spool(Cte *cte)
{
	SfProjection *projection = cte->projection;

	if (!sf_batch_input_project(cte->input, projection))
		return false;
	sf_spool_add(cte->spool, projection->vectors, projection->selection);
	return true;
}

static SfColumnBatch *
read_spool(SfCteReader *reader)
{
	Cte *cte = reader->cte;
	SfColumnBatch *batch;

	if (cte->reads_all)
		sf_batch_input_read_all(cte->input);
	if (cte->spool == NULL)
		cte->spool = sf_spool_create(cte->projection->nvectors, (Size) work_mem * 1024);
	if (reader->position == NULL)
		reader->position = sf_spool_create_reader(cte->spool);
	do
		batch = sf_spool_read(reader->position);
	while (batch == NULL && fill_spool(cte));
	return batch;
}

/*
 * Returns the reader's next batch, whose rows from zero on are selected and have nothing pending;
 * or NULL. reads_all promises that it will go on to the end.
 */
SfColumnBatch *
sf_cte_read(SfCteReader *reader, bool reads_all)
{
	Cte *cte = reader->cte;
	MemoryContext outer = MemoryContextSwitchTo(cte->leader->ss.ps.state->es_query_cxt);
	SfColumnBatch *batch;

	/* Under other parameters, the readers may want fewer rows. */
	cte->reads_all |=
		(reads_all || cte->leader->eof_cte) && cte->leader->cteplanstate->plan->extParam == NULL;
	if (!cte->has_started)
		start(cte, cte->reads_all);
	if (cte->input == NULL && cte->reads_all)
		sf_batch_input_read_all(reader->input);
	batch = cte->input != NULL ? read_spool(reader) : sf_batch_input_next(reader->input);
	MemoryContextSwitchTo(outer);
	return batch;
}

/* Returns the place in such a batch of a column of the server's scan. */
int
sf_cte_column(const SfCteReader *reader, int column)
{
	const TargetEntry *target = list_nth(reader->scan->ss.ps.plan->targetlist, column);

	return reader->cte->input != NULL ? castNode(Var, target->expr)->varattno - 1 : column;
}

static void
drop_spool(Cte *cte)
{
	ListCell *cell;

	if (cte->spool != NULL)
		sf_spool_close(cte->spool);
	cte->spool = NULL;
	foreach (cell, cte->readers)
		((SfCteReader *) lfirst(cell))->position = NULL;
}

/*
 * Goes back to the first row. If the CTE's parameters have changed, all its scans are rescanned
 * before they read on, and the plan's chgParam is set until the first of them does.
 */
void
sf_cte_rewind(SfCteReader *reader)
{
	Cte *cte = reader->cte;

	if (cte->input != NULL && cte->leader->cteplanstate->chgParam != NULL)
	{
		drop_spool(cte);
		sf_batch_input_rescan(cte->input);
	}
	if (reader->position != NULL)
		sf_spool_rewind(reader->position);
	if (reader->scan->ss.ps.chgParam != NULL)
		ExecReScan(&reader->scan->ss.ps);
	sf_batch_input_rescan(reader->input);
}

/* Shows where the rows have been kept, in EXPLAIN ANALYZE. */
void
sf_cte_explain(const SfCteReader *reader, ExplainState *state)
{
	const Cte *cte = reader->cte;

	if (cte->has_started)
		ExplainPropertyText("CTE Storage",
							cte->input == NULL ? "rows"
							: cte->spool != NULL && sf_spool_spilled_rows(cte->spool) > 0
								? "batches on disk"
								: "batches",
							state);
}

/* Deletes the temporary file, when the executor ends. */
void
sf_cte_close(SfCteReader *reader)
{
	drop_spool(reader->cte);
}
