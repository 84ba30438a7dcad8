/*
 * from.c
 *		COPY FROM: the steps that each row goes through.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/tupconvert.h"
#include "access/xact.h"
#include "commands/progress.h"
#include "executor/execPartition.h"
#include "executor/nodeModifyTable.h"
#include "foreign/fdwapi.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "utils/rel.h"

#include "copy/buffer.h"
#include "copy/parser.h"
#include "copy/statement.h"

typedef struct SfCopyFrom
{
	CopyFromState cstate;
	EState *estate;
	ModifyTableState *modify;
	PartitionTupleRouting *routing; /* NULL unless the table is partitioned */
	ExprState *where;
	SfCopyParser *parser;
	TupleTableSlot *row;
	int64 nexcluded;

	bool rows_can_wait; /* unless their partition says otherwise */
	SfCopyBuffer buffer;
	BulkInsertState bulk;       /* for the rows that cannot, once there is one */
	ResultRelInfo *bulk_target; /* the last such row's */
} SfCopyFrom;

/* The options of the table's insert routines. A table that is new has no free space to look for. */
static int
insert_options(CopyFromState cstate)
{
	Relation rel = cstate->rel;
	bool is_new = rel->rd_createSubid != InvalidSubTransactionId ||
				  sf_first_new_storage_subid(rel) != InvalidSubTransactionId;

	return (is_new && RELKIND_HAS_STORAGE(rel->rd_rel->relkind) ? TABLE_INSERT_SKIP_FSM : 0) |
		   (cstate->opts.freeze ? TABLE_INSERT_FROZEN : 0);
}

static bool
has_before_triggers(const ResultRelInfo *info)
{
	return info->ri_TrigDesc != NULL && info->ri_TrigDesc->trig_insert_before_row;
}

/* Sets the executor up for the table, in a memory context that it makes the current one. */
static void
start_executor(SfCopyFrom *self, const SfCopy *copy)
{
	CopyFromState cstate = self->cstate;
	EState *estate = self->estate = CreateExecutorState();
	ResultRelInfo *info;

	MemoryContextSwitchTo(estate->es_query_cxt);
	estate->es_output_cid = GetCurrentCommandId(true);
	sf_init_range_table(estate, copy->pstate);
	info = makeNode(ResultRelInfo);
	ExecInitResultRelation(estate, info, 1);
	ExecOpenIndices(info, false);

	self->modify = makeNode(ModifyTableState);
	self->modify->ps.state = estate;
	self->modify->operation = CMD_INSERT;
	self->modify->mt_nrels = 1;
	self->modify->resultRelInfo = self->modify->rootResultRelInfo = info;

	AfterTriggerBeginQuery();
	if (copy->rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		self->routing = ExecSetupPartitionTupleRouting(estate, copy->rel);
	self->where = ExecInitQual((List *) copy->where, &self->modify->ps);
	self->row = table_slot_create(copy->rel, &estate->es_tupleTable);
	self->parser = sf_parser_create(cstate, estate);

	/* Volatile code might look for the rows before its own. */
	self->rows_can_wait = !has_before_triggers(info) && !cstate->volatile_defexprs &&
						  !contain_volatile_functions(copy->where);
	sf_buffer_init(&self->buffer, cstate, estate, insert_options(cstate));
}

static void
end_executor(SfCopyFrom *self)
{
	ExecResetTupleTable(self->estate->es_tupleTable, false);
	sf_buffer_close(&self->buffer);
	if (self->routing != NULL)
		ExecCleanupTupleRouting(self->modify, self->routing);
	ExecCloseResultRelations(self->estate);
	ExecCloseRangeTableRelations(self->estate);
	FreeExecutorState(self->estate);
}

/* Stores a row that has passed its checks, and returns the indexes whose check is deferred. */
static List *
store_row(SfCopyFrom *self, ResultRelInfo *info, TupleTableSlot *row)
{
	if (self->bulk == NULL)
		self->bulk = GetBulkInsertState();
	if (self->bulk_target != info)
		ReleaseBulkInsertStatePin(self->bulk);
	self->bulk_target = info;
	table_tuple_insert(info->ri_RelationDesc, row, self->estate->es_output_cid,
					   self->buffer.options, self->bulk);
	return info->ri_NumIndices > 0 ? sf_insert_index_entries(info, row, self->estate) : NIL;
}

/* Inserts the row at once, and returns false if a trigger or a foreign table has dropped it. */
static bool
insert_singly(SfCopyFrom *self, ResultRelInfo *info)
{
	EState *estate = self->estate;
	Relation rel = info->ri_RelationDesc;
	const TupleConstr *constraints = RelationGetDescr(rel)->constr;
	TupleConversionMap *map = self->routing != NULL ? sf_root_to_leaf_map(info, estate) : NULL;
	TupleTableSlot *row = self->row;
	List *deferred_checks = NIL;

	if (map != NULL)
		row = execute_attr_map_slot(map->attrMap, row, info->ri_PartitionTupleSlot);
	row->tts_tableOid = RelationGetRelid(rel);
	if (has_before_triggers(info) && !ExecBRInsertTriggers(estate, info, row))
		return false;
	if (constraints != NULL && constraints->has_generated_stored)
		ExecComputeStoredGenerated(info, estate, row, CMD_INSERT);
	if (constraints != NULL && info->ri_FdwRoutine == NULL)
		ExecConstraints(info, row, estate);
	if (rel->rd_rel->relispartition && (self->routing == NULL || has_before_triggers(info)))
		ExecPartitionCheck(info, row, estate, true);

	/* A foreign partition gets here only if it was attached after the rules were checked. */
	if (info->ri_FdwRoutine == NULL)
		deferred_checks = store_row(self, info, row);
	else if ((row = info->ri_FdwRoutine->ExecForeignInsert(estate, info, row, NULL)) == NULL)
		return false;
	row->tts_tableOid = RelationGetRelid(rel);
	ExecARInsertTriggers(estate, info, row, deferred_checks, NULL);
	list_free(deferred_checks);
	return true;
}

static bool
is_excluded(SfCopyFrom *self)
{
	ExprContext *context = GetPerTupleExprContext(self->estate);

	context->ecxt_scantuple = self->row;
	if (ExecQual(self->where, context))
		return false;
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_EXCLUDED, ++self->nexcluded);
	return true;
}

/* Filters the row, finds its partition, and inserts it now or later. */
static void
dispatch_row(SfCopyFrom *self, int record_len)
{
	ResultRelInfo *info = self->modify->resultRelInfo;

	ResetPerTupleExprContext(self->estate);
	ExecStoreVirtualTuple(self->row);
	self->row->tts_tableOid = RelationGetRelid(info->ri_RelationDesc);
	if (self->where != NULL && is_excluded(self))
		return;
	if (self->routing != NULL)
		info = ExecFindPartition(self->modify, info, self->routing, self->row, self->estate);

	if (info->ri_CopyMultiInsertBuffer != NULL ||
		(self->rows_can_wait && !has_before_triggers(info) &&
		 info->ri_RelationDesc->rd_tableam == GetHeapamTableAmRoutine()))
	{
		sf_buffer_add(&self->buffer, sf_buffer_target(&self->buffer, info), self->row, record_len);
		return;
	}
	sf_buffer_flush(&self->buffer, NULL);
	self->buffer.ninserted += insert_singly(self, info);
	pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED, (int64) self->buffer.ninserted);
}

static void
copy_rows(SfCopyFrom *self)
{
	SfCopyBuffer *buffer = &self->buffer;
	TupleTableSlot *row = self->row;
	SfInsertTarget *target = NULL;
	int record_len;

	/* Mostly all rows go straight to the buffer, which needs only their values. */
	if (self->rows_can_wait && self->routing == NULL && self->where == NULL)
		target = sf_buffer_target(buffer, self->modify->resultRelInfo);

	while (sf_parser_next(self->parser, row->tts_values, row->tts_isnull, &record_len))
	{
		if (sf_copy_has_skipped_row(self->cstate))
			pgstat_progress_update_param(SF_PROGRESS_SKIPPED, sf_copy_skipped_rows(self->cstate));
		else if (target != NULL)
			sf_buffer_add(buffer, target, row, record_len);
		else
		{
			dispatch_row(self, record_len);
			ExecClearTuple(row);
		}
		if (SF_COPY_COUNTS_WAITING_ROWS)
			pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED,
										 (int64) buffer->ninserted + buffer->rows.count);
		CHECK_FOR_INTERRUPTS();
	}
	sf_buffer_flush(buffer, NULL);
}

static void
report_skipped_rows(CopyFromState cstate)
{
	unsigned long long count = sf_copy_skipped_rows(cstate);

	if (count > 0 && !sf_copy_is_silent(cstate))
		ereport(NOTICE, (errmsg_plural("%llu row was skipped due to data type incompatibility",
									   "%llu rows were skipped due to data type incompatibility",
									   count, count)));
}

/* Runs a COPY FROM that has passed its checks, and returns the number of rows. */
uint64
sf_copy_from(const SfCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	MemoryContext outer = CurrentMemoryContext;
	SfCopyFrom self = {.cstate =
						   BeginCopyFrom(copy->pstate, copy->rel, NULL, stmt->filename,
										 stmt->is_program, NULL, stmt->attlist, stmt->options)};
	ErrorContextCallback context;

	start_executor(&self, copy);
	ExecBSInsertTriggers(self.estate, self.modify->resultRelInfo);

	context = (ErrorContextCallback){error_context_stack, sf_parser_error_context, self.parser};
	error_context_stack = &context;
	copy_rows(&self);
	error_context_stack = context.previous;
	sf_parser_log_counts(self.parser);
	report_skipped_rows(self.cstate);
	if (self.bulk != NULL)
		FreeBulkInsertState(self.bulk);

	MemoryContextSwitchTo(outer);
	ExecASInsertTriggers(self.estate, self.modify->resultRelInfo, NULL);
	AfterTriggerEndQuery(self.estate);
	end_executor(&self);
	EndCopyFrom(self.cstate);
	return self.buffer.ninserted;
}
