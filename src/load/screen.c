/*
 * screen.c
 *		Predicts which buffered rows the target will refuse.
 *
 * Each row is cast to the target's columns, routed to its partition, and tested against that
 * table's NOT NULL, CHECK, unique and foreign key constraints. A column with a volatile default or
 * a generated one is unknown here, and constraints on it are not tested. For an upsert, the screen
 * also finds the rows that are new or unchanged.
 *
 * The server cannot be asked this without writing the row, which a dry run must not do. And to let
 * the insert find the bad rows costs the work on the good ones before each, which stay as dead
 * rows.
 *
 * A cast, a condition or the routing can raise an error. So the work is done in passes, each in a
 * subtransaction, and all that holds a resource belongs to the pass.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/tupconvert.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "executor/execPartition.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "rewrite/rewriteHandler.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "common/compat.h"
#include "load/attempt.h"
#include "load/load_statement.h"
#include "load/screen.h"

struct SfScreen
{
	const SfLoad *load;
	List *columns;         /* a target list that makes the target's row of the source's */
	List *unknown_names;   /* of the columns that it leaves NULL */
	bool tests_all_rows;   /* if not, only those that an upsert will never be given */
	Bitmapset *compared;   /* the target's columns that are loaded, if keys are looked up */
	MemoryContext context; /* for the latest list of rows */

	List *rows;
	int next;
	bool tests_unique_keys;
	SfClaims *claims;
};

/* The constraints of the target, or of one of its leaf partitions. */
typedef struct Leaf
{
	Oid relid;
	TupleConversionMap *map;
	TupleTableSlot *slot;
	ExprState *checks;
	List *keys; /* of SfKey */
	SfKey *upsert_key;
} Leaf;

typedef struct Pass
{
	SfScreen *screen;
	EState *estate;
	TupleTableSlot *source_row;
	ProjectionInfo *projection;
	ResultRelInfo *target;
	ModifyTableState *router; /* NULL for a plain table, and on an untested version */
	List *partitions;         /* in its absence, the leaves and their bounds */
	List *bounds;
	HTAB *leaves;
	Leaf *latest;
	List *keys; /* all that have been opened */
} Pass;

/* Such a trigger may change or drop the row, so nothing can be predicted. */
static bool
has_before_trigger(Relation table)
{
	return table->trigdesc != NULL && (table->trigdesc->trig_insert_before_row ||
									   table->trigdesc->trig_insert_before_statement);
}

/* Returns the column of the source that a column of the target is loaded from, or NULL. */
static Form_pg_attribute
source_column(const SfLoad *load, Form_pg_attribute attribute)
{
	int index = get_attnum(RelationGetRelid(load->source), NameStr(attribute->attname)) - 1;

	return index >= 0 && bms_is_member(index, load->statement->columns)
			   ? TupleDescAttr(RelationGetDescr(load->source), index)
			   : NULL;
}

/* Returns what the insert computes for a column of the target, or NULL if it is unknown. */
static Node *
column_expression(const SfLoad *load, Form_pg_attribute attribute)
{
	Form_pg_attribute own = source_column(load, attribute);
	Node *expression;

	if (attribute->attisdropped || attribute->attgenerated)
		return NULL;
	if (own != NULL)
	{
		Var *variable =
			makeVar(1, own->attnum, own->atttypid, own->atttypmod, own->attcollation, 0);

		expression = coerce_to_target_type(NULL, (Node *) variable, own->atttypid,
										   attribute->atttypid, attribute->atttypmod,
										   COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
		assign_expr_collations(NULL, expression);
	}
	else if ((expression = build_column_default(load->target, attribute->attnum)) == NULL)
		return (Node *) makeNullConst(attribute->atttypid, attribute->atttypmod,
									  attribute->attcollation);
	if (expression == NULL)
		return NULL;
	expression = (Node *) expression_planner((Expr *) expression);
	return contain_volatile_functions(expression) ? NULL : expression;
}

/* Returns a table's unknown and system columns, numbered as pull_varattnos does. */
static Bitmapset *
unknown_columns(const SfScreen *screen, Relation table)
{
	Bitmapset *columns = bms_add_range(NULL, 1, -FirstLowInvalidHeapAttributeNumber);
	ListCell *cell;

	for (int i = 0; i < RelationGetNumberOfAttributes(table); i++)
		if (TupleDescAttr(RelationGetDescr(table), i)->attgenerated)
			columns = bms_add_member(columns, i + 1 - FirstLowInvalidHeapAttributeNumber);
	foreach (cell, screen->unknown_names)
		columns = bms_add_member(columns, get_attnum(RelationGetRelid(table), lfirst(cell)) -
											  FirstLowInvalidHeapAttributeNumber);
	return columns;
}

/* Returns a screen for a load's plain insert, or NULL if nothing can be predicted. */
SfScreen *
sf_screen_create(const SfLoad *load)
{
	Relation target = load->target;
	SfScreen *screen = palloc0(sizeof(SfScreen));

	if (load->options.statement != NULL || has_before_trigger(target) ||
		check_enable_rls(RelationGetRelid(target), InvalidOid, true) == RLS_ENABLED)
		return NULL;
	screen->load = load;
	screen->tests_all_rows = load->options.keeps_rejects || load->options.dry_run;
	for (int i = 0; i < RelationGetNumberOfAttributes(target); i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(target), i);
		Node *expression = column_expression(load, attribute);

		if (load->statement->plain != NULL && source_column(load, attribute) != NULL)
			screen->compared = bms_add_member(screen->compared, i);
		if (expression == NULL)
		{
			screen->unknown_names =
				lappend(screen->unknown_names, pstrdup(NameStr(attribute->attname)));
			expression = (Node *) makeNullConst(INT4OID, -1, InvalidOid);
		}
		screen->columns = lappend(
			screen->columns, makeTargetEntry((Expr *) expression, attribute->attnum, NULL, false));
	}
	screen->context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw screen", ALLOCSET_DEFAULT_SIZES);
	for (int i = -1; (i = bms_next_member(screen->compared, i)) >= 0;)
		if (bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber,
						  unknown_columns(screen, target)))
			screen->compared = NULL;
	return has_partition_attrs(target, unknown_columns(screen, target), NULL) ? NULL : screen;
}

/* Prepares a table's NOT NULL and CHECK constraints, and its bound if rows are not routed to it. */
static ExprState *
prepare_checks(const Pass *pass, Relation table, const Bitmapset *unknown)
{
	TupleDesc descriptor = RelationGetDescr(table);
	List *all = table == pass->target->ri_RelationDesc ? RelationGetPartitionQual(table) : NIL;
	List *known = NIL;
	ListCell *cell;

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);
		NullTest test = {.xpr.type = T_NullTest, .nulltesttype = IS_NOT_NULL, .location = -1};

		if (!column->attnotnull)
			continue;
		test.arg = (Expr *) makeVar(1, column->attnum, column->atttypid, column->atttypmod,
									column->attcollation, 0);
		all = lappend(all, copyObjectImpl(&test));
	}
	for (int i = 0; descriptor->constr != NULL && i < descriptor->constr->num_check; i++)
		if (sf_check_is_enforced(&descriptor->constr->check[i]))
			all = lappend(all, stringToNode(descriptor->constr->check[i].ccbin));
	foreach (cell, all)
		if (sf_is_predictable(lfirst(cell), unknown))
			known = lappend(known, lfirst(cell));
	return ExecPrepareCheck(known, pass->estate);
}

/* Prepares the tests for a table, when its first row arrives. */
static void
open_leaf(Pass *pass, Leaf *leaf, Relation table)
{
	const SfScreen *screen = pass->screen;
	Bitmapset *unknown = unknown_columns(screen, table);
	List *unique_keys = NIL;

	*leaf = (Leaf){.relid = RelationGetRelid(table)};
	if (has_before_trigger(table))
		return;
	leaf->map =
		convert_tuples_by_name(RelationGetDescr(screen->load->target), RelationGetDescr(table));
	if (leaf->map != NULL)
		leaf->slot = ExecInitExtraTupleSlot(pass->estate, RelationGetDescr(table), &TTSOpsVirtual);
	leaf->checks = prepare_checks(pass, table, unknown);
	leaf->keys = sf_open_foreign_keys(table, unknown, pass->estate);
	if (screen->tests_unique_keys || screen->compared != NULL)
		unique_keys = sf_open_unique_keys(table, unknown, pass->estate);
	pass->keys = list_concat(list_concat(pass->keys, unique_keys), leaf->keys);
	if (screen->tests_unique_keys)
		leaf->keys = list_concat(unique_keys, leaf->keys);
	else if (unique_keys != NIL)
		leaf->upsert_key = linitial(unique_keys);
}

/* Tries the bound of each leaf partition in turn. Returns NULL if none takes the row. */
static Relation
search_partitions(const Pass *pass, TupleTableSlot *row)
{
	GetPerTupleExprContext(pass->estate)->ecxt_scantuple = row;
	for (int i = 0; i < list_length(pass->bounds); i++)
		if (ExecCheck(list_nth(pass->bounds, i), GetPerTupleExprContext(pass->estate)))
			return list_nth(pass->partitions, i);
	return NULL;
}

/* Returns the table that a row goes to. If there is none, returns NULL or raises an error. */
static Leaf *
find_leaf(Pass *pass, TupleTableSlot *row)
{
	Relation table = pass->target->ri_RelationDesc;
	Oid relid;
	bool found;

	if (pass->router != NULL)
		table = ExecFindPartition(pass->router, pass->target,
								  pass->router->mt_partition_tuple_routing, row, pass->estate)
					->ri_RelationDesc;
	else if (table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE &&
			 (table = search_partitions(pass, row)) == NULL)
		return NULL;
	relid = RelationGetRelid(table);
	if (pass->latest == NULL || pass->latest->relid != relid)
	{
		pass->latest = hash_search(pass->leaves, &relid, HASH_ENTER, &found);
		if (!found)
			open_leaf(pass, pass->latest, table);
	}
	return pass->latest;
}

static void
screen_row(Pass *pass, SfBufferedRow *row)
{
	const SfScreen *screen = pass->screen;
	bool is_tested = screen->tests_all_rows || row->is_superseded;
	ExprContext *econtext = GetPerTupleExprContext(pass->estate);
	TupleTableSlot *slot = ExecClearTuple(pass->source_row);
	MemoryContext outer;
	Leaf *leaf;

	if (!is_tested && screen->compared == NULL)
		return;
	ResetExprContext(econtext);
	sf_fill_slot(slot, row);
	econtext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
	slot = ExecProject(pass->projection);
	if ((leaf = find_leaf(pass, slot)) == NULL)
	{
		row->prediction = SF_ROW_BAD;
		return;
	}
	econtext->ecxt_scantuple =
		leaf->map != NULL ? execute_attr_map_slot(leaf->map->attrMap, slot, leaf->slot) : slot;

	outer = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	if (leaf->upsert_key != NULL)
		row->lookup = sf_look_up_key(leaf->upsert_key, screen->claims, screen->compared);
	if (is_tested)
		row->prediction = ExecCheck(leaf->checks, econtext)
							  ? sf_test_keys(leaf->keys, screen->claims, row)
							  : SF_ROW_BAD;
	MemoryContextSwitchTo(outer);
}

/*
 * The server routes rows only for a ModifyTable node, and nothing documents which of its fields it
 * reads. So on an untested version there is no router, and search_partitions stands in.
 */
static ModifyTableState *
create_router(ResultRelInfo *target, EState *estate)
{
	ModifyTableState *router = makeNode(ModifyTableState);

	router->ps.state = estate;
	router->operation = CMD_INSERT;
	router->mt_nrels = 1;
	router->resultRelInfo = router->rootResultRelInfo = target;
	router->mt_partition_tuple_routing =
		ExecSetupPartitionTupleRouting(estate, target->ri_RelationDesc);
	return router;
}

/* Prepares for search_partitions. */
static void
open_partitions(Pass *pass)
{
	Relation root = pass->target->ri_RelationDesc;
	List *members = find_all_inheritors(RelationGetRelid(root), AccessShareLock, NULL);
	ListCell *cell;

	foreach (cell, members)
		if (get_rel_relkind(lfirst_oid(cell)) != RELKIND_PARTITIONED_TABLE)
		{
			Relation table = table_open(lfirst_oid(cell), NoLock);
			List *bound = map_partition_varattnos(RelationGetPartitionQual(table), 1, root, table);

			pass->partitions = lappend(pass->partitions, table);
			pass->bounds = lappend(pass->bounds, ExecPrepareCheck(bound, pass->estate));
		}
}

/* Sets up a pass in its executor state's memory, which must be current. */
static void
begin_pass(Pass *pass)
{
	const SfLoad *load = pass->screen->load;
	EState *estate = pass->estate;
	HASHCTL leaves = {
		.keysize = sizeof(Oid), .entrysize = sizeof(Leaf), .hcxt = CurrentMemoryContext};

	pass->source_row =
		ExecInitExtraTupleSlot(estate, RelationGetDescr(load->source), &TTSOpsVirtual);
	pass->projection = ExecBuildProjectionInfo(
		pass->screen->columns, GetPerTupleExprContext(estate),
		ExecInitExtraTupleSlot(estate, RelationGetDescr(load->target), &TTSOpsVirtual), NULL, NULL);
	pass->leaves =
		hash_create("simd_fdw partitions", 16, &leaves, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	pass->target = makeNode(ResultRelInfo);
	InitResultRelInfo(pass->target, load->target, 0, NULL, 0);
	if (load->target->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		return;
	if (SF_SERVER_IS_TESTED)
		pass->router = create_router(pass->target, estate);
	else
		open_partitions(pass);
}

/* Screens the remaining rows, given the SfScreen. */
static void
run_pass(void *argument)
{
	SfScreen *screen = argument;
	Pass pass = {.screen = screen, .estate = CreateExecutorState()};
	MemoryContext outer = MemoryContextSwitchTo(pass.estate->es_query_cxt);

	PushActiveSnapshot(GetTransactionSnapshot());
	pass.estate->es_snapshot = GetActiveSnapshot();
	begin_pass(&pass);
	for (; screen->next < list_length(screen->rows); screen->next++)
	{
		CHECK_FOR_INTERRUPTS();
		screen_row(&pass, list_nth(screen->rows, screen->next));
	}

	sf_close_keys(pass.keys);
	ExecResetTupleTable(pass.estate->es_tupleTable, false);
	if (pass.router != NULL)
		ExecCleanupTupleRouting(pass.router, pass.router->mt_partition_tuple_routing);
	for (int i = 0; i < list_length(pass.partitions); i++)
		table_close(list_nth(pass.partitions, i), NoLock);
	PopActiveSnapshot();
	MemoryContextSwitchTo(outer);
	FreeExecutorState(pass.estate);
}

/*
 * Makes predictions for a list of SfBufferedRow. Those that were taken for duplicates before learn
 * which of their keys the table has now, until the next call. Unique keys are of no use for rows
 * that may take the place of others.
 */
void
sf_screen_rows(SfScreen *screen, List *rows, bool tests_unique_keys, MemoryContext scratch)
{
	MemoryContextReset(screen->context);
	screen->claims = sf_claims_create(screen->context);
	screen->tests_unique_keys = tests_unique_keys;
	screen->rows = rows;
	for (screen->next = 0; screen->next < list_length(rows); screen->next++)
		if (sf_attempt_rows(scratch, run_pass, screen) != NULL)
			((SfBufferedRow *) list_nth(rows, screen->next))->prediction = SF_ROW_BAD;
}
