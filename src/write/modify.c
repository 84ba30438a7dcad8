/*
 * modify.c
 *		The wrapper's callbacks for INSERT and COPY FROM.
 *
 * There are none for UPDATE, DELETE and TRUNCATE, so the server itself refuses those.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "foreign/foreign.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "common/option_values.h"
#include "write/modify.h"
#include "write/router.h"
#include "common/compat.h"

typedef struct Insertion
{
	SfTarget *target;
	SfRouter *router;
	CmdType operation; /* an UPDATE or a MERGE can move rows into a foreign partition */
} Insertion;

/*
 * IsForeignRelUpdatable, which both the information schema and the executor ask. The executor holds
 * the lock for writing, and is let through to sf_target_create. For a table without write_to, that
 * raises file_fdw's error, with a hint, where the executor would raise one of another SQLSTATE.
 */
static int
updatable_events(Relation relation)
{
	if (sf_option_is_given(GetForeignTable(RelationGetRelid(relation))->options, "write_to"))
		return 1 << CMD_INSERT;
	return CheckRelationLockedByMe(relation, RowExclusiveLock, false) ? 1 << CMD_INSERT : 0;
}

/* Prepares to insert into a table. No file is made before the first row. */
static void
prepare(ModifyTableState *state, ResultRelInfo *table)
{
	MemoryContext outer = MemoryContextSwitchTo(state->ps.state->es_query_cxt);
	Insertion *insertion = table->ri_FdwState = palloc(sizeof(Insertion));

	insertion->target =
		sf_target_create(table->ri_RelationDesc, sf_written_as(table, state->ps.state));
	insertion->router = sf_router_of(state->ps.state);
	insertion->operation = state->operation;
	MemoryContextSwitchTo(outer);
}

/* BeginForeignInsert. The server lets a read-only transaction write to a temporary table. */
static void
begin_insert(ModifyTableState *state, ResultRelInfo *table)
{
	PreventCommandIfReadOnly("INSERT");
	prepare(state, table);
}

/* BeginForeignModify. */
static void
begin_modify(ModifyTableState *state, ResultRelInfo *table, List *private, int number, int flags)
{
	if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0)
		prepare(state, table);
	else
		begin_insert(state, table);
}

/*
 * The server leaves these checks to the owner of a foreign table's data, and a file has nobody else
 * to make them. The planner trusts constraints and bounds, so a row that broke one could be missed.
 */
static void
check_row(EState *estate, ResultRelInfo *table, TupleTableSlot *slot, CmdType operation)
{
	bool was_routed = table->ri_RootResultRelInfo != NULL &&
					  (table->ri_TrigDesc == NULL || !table->ri_TrigDesc->trig_insert_before_row);

	if (table->ri_WithCheckOptions != NIL && operation != CMD_UPDATE)
		ExecWithCheckOptions(WCO_RLS_INSERT_CHECK, table, slot, estate);
	if (table->ri_WithCheckOptions != NIL && operation != CMD_INSERT)
		ExecWithCheckOptions(WCO_RLS_UPDATE_CHECK, table, slot, estate);
	if (RelationGetDescr(table->ri_RelationDesc)->constr != NULL)
		ExecConstraints(table, slot, estate);
	if (table->ri_RelationDesc->rd_rel->relispartition && !was_routed)
		ExecPartitionCheck(table, slot, estate, true);
}

/* ExecForeignInsert. */
static TupleTableSlot *
insert_row(EState *estate, ResultRelInfo *table, TupleTableSlot *slot, TupleTableSlot *plan_slot)
{
	const Insertion *insertion = table->ri_FdwState;

	check_row(estate, table, slot, insertion->operation);
	sf_router_add_row(insertion->router, insertion->target, slot);
	return slot;
}

/* Returns whether this transaction has made a foreign table, or has changed its options. */
static bool
is_newly_declared(Relation relation)
{
	HeapTuple row = SearchSysCacheCopy1(FOREIGNTABLEREL, RelationGetRelid(relation));

	return TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row->t_data));
}

/*
 * Under allow_no_files 'false', an empty file is what tells an empty table from a missing disk. It
 * is made only along with the table, since later it could hide that the disk has gone.
 */
static void
mark_if_empty(EState *estate, Relation relation, SfTarget *target)
{
	if (!target->has_rows && !target->options->allow_no_files &&
		(estate->es_top_eflags & EXEC_FLAG_EXPLAIN_ONLY) == 0 && is_newly_declared(relation))
		sf_output_close(sf_target_open_file(target, sf_target_null_folder(target)));
}

/* EndForeignModify and EndForeignInsert. By now the statement has no more rows for any table. */
static void
end_insert(EState *estate, ResultRelInfo *table)
{
	const Insertion *insertion = table->ri_FdwState;

	if (insertion == NULL)
		return;
	sf_router_finish(insertion->router);
	mark_if_empty(estate, table->ri_RelationDesc, insertion->target);
}

/* ExplainForeignModify. */
static void
explain_insert(ModifyTableState *node, ResultRelInfo *table, List *private, int number,
			   ExplainState *state)
{
	const SfTarget *target = ((const Insertion *) table->ri_FdwState)->target;
	const SfWriter *writer = target->writer;
	List *names = NIL;

	ExplainPropertyText("Write To", target->options->write_to, state);
	for (int i = 0; i < writer->ncolumns; i++)
	{
		const char *name = target->options->columns[writer->columns[i].index].name;

		if (writer->columns[i].printer.kind != SF_TYPE_OTHER)
			names = lappend(names, pstrdup(quote_identifier(name)));
	}
	if (names != NIL)
		ExplainPropertyList("Fast Printing", names, state);
}

/* Fills in the handler's part for writing. */
void
sf_add_modify_routines(FdwRoutine *routine)
{
	routine->IsForeignRelUpdatable = updatable_events;
	routine->BeginForeignModify = begin_modify;
	routine->BeginForeignInsert = begin_insert;
	routine->ExecForeignInsert = insert_row;
	routine->EndForeignModify = end_insert;
	routine->EndForeignInsert = end_insert;
	routine->ExplainForeignModify = explain_insert;
}
