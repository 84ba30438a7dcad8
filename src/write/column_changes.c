/*
 * column_changes.c
 *		Keeping the files of a table with write_to readable when its columns change.
 *
 * Files are never rewritten, so a column keeps for good the name and the position under which it
 * was first written, and no later column gets either. What that takes is noted in options, which a
 * dump carries: written_name, added and missing_value on a column, dropped_names and
 * dropped_positions on the table.
 *
 * The object access hook learns of each column that changes, also through a parent. The event
 * trigger at a command's start has the library loaded for that, and the one at its end sees the
 * changed catalog. The catalog is updated directly, because ALTER would ask the table's owner for
 * the right to set write_to anew.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/heap.h"
#include "catalog/indexing.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_foreign_table.h"
#include "commands/defrem.h"
#include "commands/event_trigger.h"
#include "executor/executor.h"
#include "foreign/foreign.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "common/option_values.h"
#include "common/options.h"
#include "exec/foreign_table.h"
#include "format/header_fields.h"
#include "store/files.h"
#include "write/old_files.h"

PG_FUNCTION_INFO_V1(simd_fdw_follow_columns);

/* A column that a running command has added or altered. */
typedef struct Change
{
	Oid table;
	AttrNumber number;
	char *old_name; /* NULL if it is new */
	SubTransactionId subtransaction;
} Change;

static object_access_hook_type previous_hook;

/* Has the trigger fired in this transaction? If not, a catalog of 1.1 is left as it is. */
static bool is_following;
static List *changes; /* in TopTransactionContext */

/* Sets an option in a row of a catalog. */
static void
set_option(Oid catalog_id, HeapTuple row, int attribute, const List *options, const char *name,
		   const char *value)
{
	Relation catalog = table_open(catalog_id, RowExclusiveLock);
	DefElem *option =
		makeDefElemExtended(NULL, pstrdup(name), (Node *) makeString(pstrdup(value)),
							sf_option_is_given(options, name) ? DEFELEM_SET : DEFELEM_ADD, -1);
	bool is_null;
	Datum array = heap_getattr(row, attribute, RelationGetDescr(catalog), &is_null);

	array = transformGenericOptions(catalog_id, is_null ? (Datum) 0 : array, list_make1(option),
									InvalidOid);
	is_null = false;
	row =
		heap_modify_tuple_by_cols(row, RelationGetDescr(catalog), 1, &attribute, &array, &is_null);
	CatalogTupleUpdate(catalog, &row->t_self, row);
	table_close(catalog, RowExclusiveLock);
	CommandCounterIncrement();
}

static void
set_column_option(Oid table, AttrNumber number, const char *name, const char *value)
{
	set_option(AttributeRelationId, SearchSysCacheCopyAttNum(table, number),
			   Anum_pg_attribute_attfdwoptions, GetForeignColumnOptions(table, number), name,
			   value);
}

static void
set_table_option(Oid table, const char *name, const List *strings)
{
	CacheInvalidateRelcacheByRelid(table);
	set_option(ForeignTableRelationId, SearchSysCacheCopy1(FOREIGNTABLEREL, table),
			   Anum_pg_foreign_table_ftoptions, GetForeignTable(table)->options, name,
			   sf_array_literal(strings));
}

/* A table's options without its columns', which may be the very fault that a command mends. */
static SfOptions *
table_options(Oid table)
{
	return sf_options_parse(GetForeignTable(table)->options);
}

/* Returns whether a column exists, and has a kind of metadata; '' stands for a field. */
static bool
has_source(Oid table, AttrNumber number, const char *metadata)
{
	const char *given;

	if (!OidIsValid(get_atttype(table, number)) || get_attgenerated(table, number) != '\0')
		return false;
	given = sf_option_in(GetForeignColumnOptions(table, number), "metadata");
	return pg_strcasecmp(given != NULL ? given : "", metadata) == 0;
}

static bool
is_written(Oid table, AttrNumber number)
{
	return has_source(table, number, "") || has_source(table, number, "partition");
}

/* Returns the names that options give a column in the files, or NIL if it goes by its own. */
static List *
given_names(Oid table, AttrNumber number)
{
	const List *options = GetForeignColumnOptions(table, number);
	const char *header_name = sf_option_in(options, "header_name");
	const char *written_name = sf_option_in(options, "written_name");

	if (header_name != NULL)
		return sf_header_names(pstrdup(header_name));
	return written_name != NULL ? list_make1(pstrdup(written_name)) : NIL;
}

static List *
names_in_files(Oid table, AttrNumber number)
{
	List *names = given_names(table, number);

	return names != NIL ? names : list_make1(get_attname(table, number, false));
}

/* Keeps the names and the position of a column that is about to go from later columns. */
static void
follow_drop(Oid table, AttrNumber number)
{
	SfOptions *options = table_options(table);
	int field = sf_skip_dropped_fields(options, 0);

	set_table_option(table, "dropped_names",
					 list_concat(options->dropped_names, names_in_files(table, number)));
	if (sf_finds_by_name(options) || !has_source(table, number, ""))
		return;
	for (AttrNumber earlier = 1; earlier < number; earlier++)
		if (has_source(table, earlier, ""))
			field = sf_skip_dropped_fields(options, field + 1);
	set_table_option(table, "dropped_positions",
					 lappend(options->dropped_positions, psprintf("%d", field + 1)));
}

/* Gives a new column a name in the files that no earlier column has had, unless its own is one. */
static void
choose_written_name(Oid table, AttrNumber number)
{
	char *own = get_attname(table, number, false);
	List *taken = table_options(table)->dropped_names;
	int nunknown = -list_length(taken);
	char *name = own;

	for (AttrNumber earlier = 1; earlier < number; earlier++)
		if (is_written(table, earlier))
			taken = list_concat(taken, names_in_files(table, earlier));
		else
			nunknown += !OidIsValid(get_atttype(table, earlier));

	/* A column that was dropped unseen may have had any name. */
	if (nunknown > 0)
		taken = lappend(taken, own);
	for (int i = 2; sf_is_among_names((SfLabel){.text = name, .len = strlen(name)}, taken); i++)
		name = psprintf("%s_%d", own, i);
	if (name != own)
		set_column_option(table, number, "written_name", name);
}

/* Returns the default that a command has added a column with, though it may have set another. */
static Node *
first_default(Relation relation, AttrNumber number, Node *command)
{
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), number - 1);
	const char *name = NameStr(attribute->attname);
	List *steps = IsA(command, AlterTableStmt) ? ((AlterTableStmt *) command)->cmds : NIL;
	List *constraints = NIL;
	bool is_replaced = false;
	ListCell *cell;

	foreach (cell, steps)
	{
		AlterTableCmd *step = lfirst_node(AlterTableCmd, cell);

		if (step->subtype == AT_ColumnDefault && strcmp(step->name, name) == 0)
			is_replaced = true;
		if (step->subtype == AT_AddColumn &&
			strcmp(castNode(ColumnDef, step->def)->colname, name) == 0)
			constraints = castNode(ColumnDef, step->def)->constraints;
	}
	if (!is_replaced)
		return build_column_default(relation, number);
	foreach (cell, constraints)
		if (lfirst_node(Constraint, cell)->contype == CONSTR_DEFAULT)
			return cookDefault(make_parsestate(NULL),
							   copyObject(lfirst_node(Constraint, cell)->raw_expr),
							   attribute->atttypid, attribute->atttypmod, name, '\0');
	return get_typdefault(attribute->atttypid);
}

/* Returns the text of an expression's value, or NULL. */
static char *
evaluate(Node *expression)
{
	EState *estate = CreateExecutorState();
	bool is_null;
	Datum value = ExecEvalExpr(ExecPrepareExpr((Expr *) expression, estate),
							   GetPerTupleExprContext(estate), &is_null);
	char *text = is_null ? NULL : sf_spell_missing_value(value, exprType(expression));

	FreeExecutorState(estate);
	return text;
}

/* Would a file that lacks a column be an error, and not give NULLs or lose its rows? */
static bool
scan_refuses_lack(const SfOptions *options, const SfColumnOptions *column)
{
	if (column->source != SF_SOURCE_FIELD || options->format == SF_FORMAT_JSON)
		return false;
	return options->header != SF_HEADER_SKIP ||
		   (!options->null_padding && options->on_error != SF_ON_ERROR_IGNORE);
}

/* Tells that a new column has no value for the rows that have been written, if there may be any. */
static void
report_no_value(Relation relation, AttrNumber number, const char *reason)
{
	Oid table = RelationGetRelid(relation);
	const SfOptions *options = sf_options_of_table(relation);
	const char *name = options->columns[number - 1].name;
	bool is_refused = scan_refuses_lack(options, &options->columns[number - 1]);

	if (options->allow_no_files && sf_list_files(&options->root, options->filename, false) == NIL)
		return;
	ereport(is_refused ? WARNING : ERROR,
			(errcode(is_refused ? ERRCODE_WARNING : ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("column \"%s\" has no value in the files of foreign table \"%s\"", name,
					RelationGetRelationName(relation)),
			 errdetail_internal("%s", reason),
			 is_refused ? errhint("To read them, run: %s",
								  sf_hint_for_added_columns(table, list_make1_int(number - 1)))
						: errhint("Add it with the constant default that those rows are to have, "
								  "and then use ALTER COLUMN ... SET DEFAULT.")));
}

/* Has the files that there are give a new column's default, as the rows of an ordinary table do. */
static void
follow_addition(Oid table, AttrNumber number, Node *command)
{
	const List *given = GetForeignColumnOptions(table, number);
	Relation relation;
	Node *expression;
	char *value;

	if (given_names(table, number) == NIL)
		choose_written_name(table, number);
	if (sf_option_is_given(given, "missing_value") || sf_option_is_given(given, "optional"))
		return;

	relation = relation_open(table, NoLock);
	expression = first_default(relation, number, command);
	if (expression != NULL &&
		contain_volatile_functions((Node *) expression_planner((Expr *) expression)))
		report_no_value(relation, number, "Its default is volatile.");
	else
	{
		set_column_option(table, number, "added", "true");
		if (expression != NULL && (value = evaluate(expression)) != NULL)
			set_column_option(table, number, "missing_value", value);
		else if (TupleDescAttr(RelationGetDescr(relation), number - 1)->attnotnull)
			report_no_value(relation, number, "It is NOT NULL, and has no default.");
	}
	relation_close(relation, NoLock);
}

/* Follows the changes of a command that has ended. Those of one that failed are passed over. */
static void
follow_changes(Node *command)
{
	List *pending = changes;
	ListCell *cell;

	changes = NIL;
	foreach (cell, pending)
	{
		const Change *change = lfirst(cell);

		if (!SubTransactionIsActive(change->subtransaction) ||
			!is_written(change->table, change->number))
			continue;
		if (change->old_name == NULL)
			follow_addition(change->table, change->number, command);
		else if (given_names(change->table, change->number) == NIL &&
				 strcmp(change->old_name, get_attname(change->table, change->number, false)) != 0)
			set_column_option(change->table, change->number, "written_name", change->old_name);
	}
	list_free_deep(pending);
}

static bool
has_write_to(Oid table)
{
	return get_rel_relkind(table) == RELKIND_FOREIGN_TABLE &&
		   SearchSysCacheExists1(FOREIGNTABLEREL, table) &&
		   sf_option_is_given(GetForeignTable(table)->options, "write_to") &&
		   sf_is_our_routine(GetFdwRoutineByRelId(table));
}

/* object_access_hook. The caches still show a column as it was. */
static void
on_object_access(ObjectAccessType access, Oid catalog, Oid table, int subid, void *argument)
{
	AttrNumber number = (AttrNumber) subid;

	if (previous_hook != NULL)
		previous_hook(access, catalog, table, subid, argument);
	if (!is_following || catalog != RelationRelationId || number <= 0 || !has_write_to(table))
		return;
	if (access == OAT_DROP)
		follow_drop(table, number);
	else if (access == OAT_POST_CREATE || access == OAT_POST_ALTER)
	{
		MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
		Change *change = palloc(sizeof(Change));

		*change = (Change){table, number,
						   access == OAT_POST_ALTER ? get_attname(table, number, false) : NULL,
						   GetCurrentSubTransactionId()};
		changes = lappend(changes, change);
		MemoryContextSwitchTo(outer);
	}
}

static void
stop_following(void *argument)
{
	is_following = false;
	changes = NIL;
}

/* Has the hook follow columns until the transaction ends. */
static void
start_following(void)
{
	static MemoryContextCallback stop = {.func = stop_following};
	static bool is_installed = false;

	if (!is_installed)
	{
		previous_hook = object_access_hook;
		object_access_hook = on_object_access;
		is_installed = true;
	}
	if (!is_following)
		MemoryContextRegisterResetCallback(TopTransactionContext, &stop);
	is_following = true;
}

/* The event triggers on ddl_command_start and ddl_command_end. */
Datum
simd_fdw_follow_columns(PG_FUNCTION_ARGS)
{
	const EventTriggerData *trigger = (EventTriggerData *) fcinfo->context;

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, (errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
						errmsg("function was not called by an event trigger")));
	if (strcmp(trigger->event, "ddl_command_start") == 0)
		start_following();
	else
		follow_changes(trigger->parsetree);
	PG_RETURN_VOID();
}
