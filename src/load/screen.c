/*
 * screen.c
 *		Predicts which buffered rows the target will refuse.
 *
 * Each row is cast to the target's columns, routed to its partition, and tested against that
 * table's NOT NULL, CHECK, unique and foreign key constraints. A column with a volatile default or
 * a generated one is unknown here, and constraints on it are not tested. For an upsert, the screen
 * also finds the rows that are new or unchanged.
 *
 * A cast, a condition or the routing can raise an error. So the work is done in passes, each in a
 * subtransaction of the caller's, and all that holds a resource belongs to the pass.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/tupconvert.h"
#include "catalog/partition.h"
#include "executor/execPartition.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "rewrite/rewriteHandler.h"
#include "utils/datum.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "common/compat.h"
#include "load/load_statement.h"
#include "load/screen.h"
#include "load/screen_key.h"

struct SfScreen
{
	const SfLoad *load;
	List *columns;       /* a target list that makes the target's row of the source's */
	List *unknown_names; /* of the columns that it leaves NULL */

	List *rows;
	int next;
	MemoryContext key_context;
	SfKeySet *keys; /* of the rows that have passed */
	bool confirming;
	bool tests_unique_keys;
	bool tests_constraints; /* if not, only on the rows that an upsert will never be given */
	Bitmapset *compared;    /* the target's columns that are loaded, if keys are looked up */
};

/* The constraints of the target, or of one of its leaf partitions. */
typedef struct Leaf
{
	Oid relid;
	bool has_before_trigger; /* which may change or drop the row, so nothing can be predicted */
	TupleConversionMap *map;
	TupleTableSlot *slot;
	List *not_null; /* column indexes */
	ExprState *checks;
	List *unique_keys; /* of SfKey */
	List *foreign_keys;
} Leaf;

typedef struct Pass
{
	SfScreen *screen;
	EState *estate;
	TupleTableSlot *source_row;
	ProjectionInfo *projection;
	ModifyTableState *modify; /* tuple routing needs one */
	PartitionTupleRouting *routing;
	HTAB *leaves;
	Leaf *latest;
	List *keys; /* all that have been opened */
} Pass;

static bool
has_before_trigger(Relation table)
{
	return table->trigdesc != NULL && (table->trigdesc->trig_insert_before_row ||
									   table->trigdesc->trig_insert_before_statement);
}

/*
 * Returns the expression that the insert has for a column of the target, or NULL if it is unknown.
 */
static Node *
column_expression(const SfLoad *load, Form_pg_attribute attribute)
{
	int index = get_attnum(RelationGetRelid(load->source), NameStr(attribute->attname)) - 1;
	Node *expression;

	if (attribute->attisdropped || attribute->attgenerated)
		return NULL;
	if (index >= 0 && bms_is_member(index, load->statement->columns))
	{
		Form_pg_attribute own = TupleDescAttr(RelationGetDescr(load->source), index);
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
	screen->tests_constraints = load->options.keeps_rejects || load->options.dry_run;
	for (int i = -1;
		 load->statement->plain != NULL && (i = bms_next_member(load->statement->columns, i)) >= 0;)
		screen->compared = bms_add_member(
			screen->compared,
			get_attnum(RelationGetRelid(target), load->source_options->columns[i].name) - 1);
	for (int i = 0; i < RelationGetNumberOfAttributes(target); i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(target), i);
		Node *expression = column_expression(load, attribute);

		if (expression == NULL)
		{
			screen->unknown_names =
				lappend(screen->unknown_names, pstrdup(NameStr(attribute->attname)));
			expression = (Node *) makeNullConst(INT4OID, -1, InvalidOid);
		}
		screen->columns = lappend(
			screen->columns, makeTargetEntry((Expr *) expression, attribute->attnum, NULL, false));
	}
	screen->key_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw keys", ALLOCSET_DEFAULT_SIZES);
	for (int i = -1; (i = bms_next_member(screen->compared, i)) >= 0;)
		if (bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber,
						  unknown_columns(screen, target)))
			screen->compared = NULL;
	return has_partition_attrs(target, unknown_columns(screen, target), NULL) ? NULL : screen;
}

/* Prepares a table's CHECK constraints, and its partition bound if rows are not routed to it. */
static ExprState *
prepare_checks(const Pass *pass, Relation table, const Bitmapset *unknown)
{
	const TupleConstr *constraints = RelationGetDescr(table)->constr;
	List *all = pass->routing == NULL ? RelationGetPartitionQual(table) : NIL;
	List *known = NIL;
	ListCell *cell;

	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
		if (sf_check_is_enforced(&constraints->check[i]))
			all = lappend(all, stringToNode(constraints->check[i].ccbin));
	foreach (cell, all)
		if (sf_is_predictable(lfirst(cell), unknown))
			known = lappend(known, lfirst(cell));
	return ExecPrepareCheck(known, pass->estate);
}

/* Prepares the tests for a table, when its first row arrives. */
static void
open_leaf(Pass *pass, Leaf *leaf, ResultRelInfo *info)
{
	Relation table = info->ri_RelationDesc;
	Bitmapset *unknown = unknown_columns(pass->screen, table);

	*leaf =
		(Leaf){.relid = RelationGetRelid(table), .has_before_trigger = has_before_trigger(table)};
	if (pass->routing != NULL && (leaf->map = sf_root_to_leaf_map(info, pass->estate)) != NULL)
		leaf->slot = ExecInitExtraTupleSlot(pass->estate, RelationGetDescr(table), &TTSOpsVirtual);
	for (int i = 0; i < RelationGetNumberOfAttributes(table); i++)
		if (TupleDescAttr(RelationGetDescr(table), i)->attnotnull &&
			!bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber, unknown))
			leaf->not_null = lappend_int(leaf->not_null, i);
	leaf->checks = prepare_checks(pass, table, unknown);
	if (pass->screen->tests_unique_keys || pass->screen->compared != NULL)
		leaf->unique_keys = sf_open_unique_keys(table, unknown, pass->estate);
	leaf->foreign_keys = sf_open_foreign_keys(table, unknown, pass->estate);
	pass->keys = list_concat(list_concat(pass->keys, leaf->unique_keys), leaf->foreign_keys);
}

/* Returns the table that a row of the target goes to. Raises an error if there is none. */
static Leaf *
find_leaf(Pass *pass, TupleTableSlot *row)
{
	ResultRelInfo *info = pass->modify->rootResultRelInfo;
	Oid relid;
	bool found;

	if (pass->routing != NULL)
		info = ExecFindPartition(pass->modify, info, pass->routing, row, pass->estate);
	relid = RelationGetRelid(info->ri_RelationDesc);
	if (pass->latest == NULL || pass->latest->relid != relid)
	{
		pass->latest = hash_search(pass->leaves, &relid, HASH_ENTER, &found);
		if (!found)
			open_leaf(pass, pass->latest, info);
	}
	return pass->latest;
}

/* Returns whether a row passes the NOT NULL and CHECK constraints. */
static bool
passes_checks(const Leaf *leaf, ExprContext *econtext)
{
	ListCell *cell;

	foreach (cell, leaf->not_null)
		if (econtext->ecxt_scantuple->tts_isnull[lfirst_int(cell)])
			return false;
	return ExecCheck(leaf->checks, econtext);
}

/* Tests a row's keys, and remembers them if it is good. */
static SfPrediction
test_keys(const Pass *pass, const Leaf *leaf, TupleTableSlot *row)
{
	List *unique_keys = pass->screen->tests_unique_keys ? leaf->unique_keys : NIL;
	ListCell *cell;

	foreach (cell, unique_keys)
		if (sf_form_key(lfirst(cell), row) &&
			(sf_key_set_has(pass->screen->keys, lfirst(cell)) || sf_key_exists(lfirst(cell))))
			return SF_ROW_DUPLICATE;
	foreach (cell, leaf->foreign_keys)
		if (sf_form_key(lfirst(cell), row) && !sf_key_exists(lfirst(cell)))
			return SF_ROW_BAD;
	foreach (cell, unique_keys)
		sf_key_set_add(pass->screen->keys, lfirst(cell));
	return SF_ROW_GOOD;
}

/* Gives a row its error if the table holds one of its unique keys. */
static void
confirm_duplicate(const SfScreen *screen, const Leaf *leaf, TupleTableSlot *slot,
				  SfBufferedRow *row)
{
	ListCell *cell;

	foreach (cell, leaf->unique_keys)
		if (sf_form_key(lfirst(cell), slot) && sf_key_exists(lfirst(cell)))
		{
			sf_describe_duplicate(lfirst(cell), screen->key_context, &row->duplicate_message,
								  &row->duplicate_detail);
			return;
		}
}

/* Looks a row up by the target's only unique key, and compares it with the one that is there. */
static SfKeyLookup
look_up(const SfScreen *screen, SfKey *key, TupleTableSlot *row)
{
	TupleTableSlot *found = sf_found_row(key);

	if (!sf_form_key(key, row))
		return SF_KEY_UNKNOWN;
	if (!sf_key_exists(key))
		return SF_KEY_NEW;

	/* An earlier row, whose key may be spelled otherwise, could change what has been found. */
	if (!sf_key_set_add_found(screen->keys, key))
		return SF_KEY_UNKNOWN;
	slot_getallattrs(found);
	for (int i = -1; (i = bms_next_member(screen->compared, i)) >= 0;)
	{
		Form_pg_attribute column = TupleDescAttr(found->tts_tupleDescriptor, i);

		if (row->tts_isnull[i] != found->tts_isnull[i] ||
			(!row->tts_isnull[i] && !datum_image_eq(row->tts_values[i], found->tts_values[i],
													column->attbyval, column->attlen)))
			return SF_KEY_UNKNOWN;
	}
	return SF_KEY_UNCHANGED;
}

/* Screens one row. */
static void
screen_row(Pass *pass, SfBufferedRow *row)
{
	ExprContext *econtext = GetPerTupleExprContext(pass->estate);
	TupleTableSlot *slot = ExecClearTuple(pass->source_row);
	MemoryContext outer;
	Leaf *leaf;

	if (!pass->screen->tests_constraints && !row->is_superseded && pass->screen->compared == NULL)
		return;
	ResetExprContext(econtext);
	sf_fill_slot(slot, row);
	econtext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
	slot = ExecProject(pass->projection);
	leaf = find_leaf(pass, slot);
	if (leaf->has_before_trigger)
		return;
	if (leaf->map != NULL)
		slot = execute_attr_map_slot(leaf->map->attrMap, slot, leaf->slot);

	econtext->ecxt_scantuple = slot;
	outer = MemoryContextSwitchTo(econtext->ecxt_per_tuple_memory);
	if (pass->screen->compared != NULL && leaf->unique_keys != NIL)
		row->lookup = look_up(pass->screen, linitial(leaf->unique_keys), slot);
	if (!pass->screen->tests_constraints && !row->is_superseded)
		row->prediction = SF_ROW_GOOD;
	else if (!passes_checks(leaf, econtext))
		row->prediction = SF_ROW_BAD;
	else if (!pass->screen->confirming)
		row->prediction = test_keys(pass, leaf, slot);
	else
		confirm_duplicate(pass->screen, leaf, slot, row);
	MemoryContextSwitchTo(outer);
}

/* Sets up a pass in its executor state's memory, which must be current. */
static void
begin_pass(Pass *pass)
{
	const SfLoad *load = pass->screen->load;
	EState *estate = pass->estate;
	ResultRelInfo *info = makeNode(ResultRelInfo);
	HASHCTL leaves = {
		.keysize = sizeof(Oid), .entrysize = sizeof(Leaf), .hcxt = CurrentMemoryContext};

	pass->source_row =
		ExecInitExtraTupleSlot(estate, RelationGetDescr(load->source), &TTSOpsVirtual);
	pass->projection = ExecBuildProjectionInfo(
		pass->screen->columns, GetPerTupleExprContext(estate),
		ExecInitExtraTupleSlot(estate, RelationGetDescr(load->target), &TTSOpsVirtual), NULL, NULL);
	pass->leaves =
		hash_create("simd_fdw partitions", 16, &leaves, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);

	InitResultRelInfo(info, load->target, 0, NULL, 0);
	pass->modify = makeNode(ModifyTableState);
	pass->modify->ps.state = estate;
	pass->modify->operation = CMD_INSERT;
	pass->modify->mt_nrels = 1;
	pass->modify->resultRelInfo = pass->modify->rootResultRelInfo = info;
	if (load->target->rd_rel->relkind == RELKIND_PARTITIONED_TABLE)
		pass->routing = ExecSetupPartitionTupleRouting(estate, load->target);
}

/*
 * Starts on a list of SfBufferedRow. The screen marks the suspects or, when it is confirming, gives
 * errors to those whose keys are in the table. The errors last until the next start. Unique keys
 * are of no use for rows that may take the place of others.
 */
void
sf_screen_begin(SfScreen *screen, List *rows, bool confirming, bool tests_unique_keys)
{
	screen->tests_unique_keys = tests_unique_keys;
	screen->rows = rows;
	screen->next = 0;
	screen->confirming = confirming;
	MemoryContextReset(screen->key_context);
	screen->keys = sf_key_set_create(screen->key_context);
}

/*
 * Screens the remaining rows, given the SfScreen. The caller's subtransaction cleans up an error.
 */
void
sf_screen_continue(void *argument)
{
	SfScreen *screen = argument;
	Pass pass = {.screen = screen, .estate = CreateExecutorState()};
	MemoryContext outer = MemoryContextSwitchTo(pass.estate->es_query_cxt);

	PushActiveSnapshot(GetTransactionSnapshot());
	pass.estate->es_snapshot = GetActiveSnapshot();
	begin_pass(&pass);
	for (; !sf_screen_is_done(screen); screen->next++)
	{
		CHECK_FOR_INTERRUPTS();
		screen_row(&pass, list_nth(screen->rows, screen->next));
	}

	sf_close_keys(pass.keys);
	ExecResetTupleTable(pass.estate->es_tupleTable, false);
	if (pass.routing != NULL)
		ExecCleanupTupleRouting(pass.modify, pass.routing);
	PopActiveSnapshot();
	MemoryContextSwitchTo(outer);
	FreeExecutorState(pass.estate);
}

/* After an error, makes a suspect of the row that caused it. */
void
sf_screen_pass_over_row(SfScreen *screen)
{
	((SfBufferedRow *) list_nth(screen->rows, screen->next++))->prediction = SF_ROW_BAD;
}

bool
sf_screen_is_done(const SfScreen *screen)
{
	return screen->next == list_length(screen->rows);
}
