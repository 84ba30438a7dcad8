/*
 * load_target.c
 *		The target of a load, and the ledger and rejects tables that must stay in step with it.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/bufmgr.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"
#include "utils/varlena.h"

#include "common/compat.h"
#include "load/load_target.h"

/* A larger table is not searched for a row: after a DELETE, each call would read all of it. */
#define MAX_SEARCHED_BLOCKS 1024

/* Runs a statement in the current SPI connection, and stays in the current memory context. */
void
sf_run_sql_with(const char *sql, int count, Oid *types, Datum *values)
{
	MemoryContext outer = CurrentMemoryContext;
	int result = SPI_execute_with_args(sql, count, types, values, NULL, false, 0);

	MemoryContextSwitchTo(outer);
	if (result < 0)
		elog(ERROR, "could not run \"%s\": %s", sql, SPI_result_code_string(result));
}

void
sf_run_sql(const char *sql)
{
	sf_run_sql_with(sql, 0, NULL, NULL);
}

/* Makes a text[] of a list of C strings. */
Datum
sf_text_array(List *strings)
{
	Datum *elements = palloc(list_length(strings) * sizeof(Datum));

	for (int i = 0; i < list_length(strings); i++)
		elements[i] = CStringGetTextDatum(list_nth(strings, i));
	return PointerGetDatum(
		construct_array(elements, list_length(strings), TEXTOID, -1, false, TYPALIGN_INT));
}

/* Returns a relation's name as it must be written in SQL. */
char *
sf_qualified_name(Relation relation)
{
	return quote_qualified_identifier(get_namespace_name(RelationGetNamespace(relation)),
									  RelationGetRelationName(relation));
}

/* Returns the OIDs of the target and of its partitions, and locks them. */
static List *
target_tables(Relation target)
{
	if (target->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
		return list_make1_oid(RelationGetRelid(target));
	return find_all_inheritors(RelationGetRelid(target), RowExclusiveLock, NULL);
}

/*
 * Returns whether the target's rows are logged, unlogged or temporary. Raises an error unless all
 * of them are stored in this database, and are alike in that.
 */
static char
target_persistence(Relation target)
{
	List *tables = target_tables(target);
	char persistence = '\0';
	ListCell *cell;

	foreach (cell, tables)
	{
		Oid relid = lfirst_oid(cell);
		char kind = get_rel_relkind(relid);

		if (kind == RELKIND_PARTITIONED_TABLE)
			continue;
		if (kind != RELKIND_RELATION)
			ereport(ERROR,
					(errcode(ERRCODE_WRONG_OBJECT_TYPE),
					 errmsg("cannot load into \"%s\", which is not an ordinary table",
							get_rel_name(relid)),
					 errdetail("The rows must be stored in the same transaction as the ledger.")));
		if (persistence != '\0' && persistence != get_rel_persistence(relid))
			ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
							errmsg("\"%s\" has both logged and unlogged partitions",
								   RelationGetRelationName(target)),
							errdetail("After a crash, no ledger could agree with both.")));
		persistence = get_rel_persistence(relid);
	}
	if (persistence == '\0')
		return target->rd_rel->relpersistence;
	return persistence;
}

/* Opens a table that the user may insert into. The statement checks each column later. */
Relation
sf_open_load_target(Oid relid, LOCKMODE lock)
{
	Relation target;

	if (pg_class_aclcheck(relid, GetUserId(), ACL_INSERT) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(relid, GetUserId(), ACL_INSERT, ACLMASK_ANY) != ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(relid)),
					   get_rel_name(relid));
	target = table_open(relid, lock);
	target_persistence(target);
	return target;
}

/* Returns whether an ordinary table is known to have no row. */
static bool
is_empty(Relation table)
{
	Snapshot snapshot;
	TupleTableSlot *slot;
	TableScanDesc scan;
	bool found;

	if (RelationGetNumberOfBlocks(table) > MAX_SEARCHED_BLOCKS)
		return false;
	snapshot = RegisterSnapshot(GetTransactionSnapshot());
	slot = table_slot_create(table, NULL);
	scan = table_beginscan_strat(table, snapshot, 0, NULL, true, false);
	found = table_scan_getnextslot(scan, ForwardScanDirection, slot);
	table_endscan(scan);
	ExecDropSingleTupleTableSlot(slot);
	UnregisterSnapshot(snapshot);
	return !found;
}

/* Returns whether the target is known to have no row. Its children may get rows by a trigger. */
bool
sf_target_is_empty(Relation target)
{
	List *tables = target_tables(target);
	bool empty =
		target->rd_rel->relkind == RELKIND_PARTITIONED_TABLE || !target->rd_rel->relhassubclass;

	for (int i = 0; i < list_length(tables) && empty; i++)
	{
		Relation table = table_open(list_nth_oid(tables, i), NoLock);

		empty = table->rd_rel->relkind != RELKIND_RELATION || is_empty(table);
		table_close(table, NoLock);
	}
	return empty;
}

/* Returns a side table's name. Without a schema it is the target's, whatever search_path says. */
static RangeVar *
side_table_name(Relation target, const SfSideTableKind *kind, const char *given)
{
	RangeVar *name =
		given != NULL
			? makeRangeVarFromNameList(textToQualifiedNameList(cstring_to_text(given)))
			: makeRangeVar(NULL, psprintf("%s%s", RelationGetRelationName(target), kind->suffix),
						   -1);

	/* Cut short, it could be the name of another target's table. */
	if (strlen(name->relname) >= NAMEDATALEN)
		ereport(ERROR, (errcode(ERRCODE_NAME_TOO_LONG),
						errmsg("table name \"%s\" is too long", name->relname),
						errhint("Give a shorter one as the option \"%s\".", kind->option)));
	if (name->schemaname == NULL)
		name->schemaname = get_namespace_name(RelationGetNamespace(target));
	return name;
}

/* Raises an error unless a side table keeps its rows just when the target does, and shows them. */
static void
check_side_table(Relation target, const SfSideTableKind *kind, Oid relid)
{
	if (get_rel_relkind(relid) != RELKIND_RELATION || relid == RelationGetRelid(target))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("%s table \"%s\" must be an ordinary table other than the target",
							   kind->option, get_rel_name(relid))));
	if (get_rel_persistence(relid) != target_persistence(target))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("%s table \"%s\" differs in persistence from \"%s\"", kind->option,
							   get_rel_name(relid), RelationGetRelationName(target)),
						errhint("Make both logged, both unlogged or both temporary, so that "
								"neither outlives the other.")));
	if (check_enable_rls(relid, InvalidOid, true) == RLS_ENABLED)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("%s table \"%s\" is subject to row-level security", kind->option,
							   get_rel_name(relid))));
}

/* Raises an error if a side table lacks a column, as a table with another purpose would. */
static void
check_side_columns(const SfSideTableKind *kind, Oid relid)
{
	for (int i = 0; i < kind->ncolumns; i++)
		if (!kind->columns[i].is_optional &&
			get_attnum(relid, kind->columns[i].name) == InvalidAttrNumber)
			ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
							errmsg("table \"%s\" cannot be the %s table of a load",
								   get_rel_name(relid), kind->option),
							errdetail("It has no column \"%s\".", kind->columns[i].name),
							errhint("Set the option \"%s\" to a name that no table has, and "
									"simd_fdw_load creates the table.",
									kind->option)));
}

/* Creates a side table that is logged or unlogged as the target is. The name is quoted. */
static void
create_side_table(Relation target, const SfSideTableKind *kind, const char *name)
{
	bool unlogged = target_persistence(target) == RELPERSISTENCE_UNLOGGED;
	StringInfoData columns;

	initStringInfo(&columns);
	for (int i = 0; i < kind->ncolumns; i++)
		appendStringInfo(&columns, "%s%s %s", i > 0 ? ", " : "", kind->columns[i].name,
						 kind->columns[i].definition);
	sf_run_sql(psprintf("CREATE %sTABLE %s (%s)", unlogged ? "UNLOGGED " : "", name, columns.data));
	for (int i = 0; kind->indexes != NULL && kind->indexes[i] != NULL; i++)
		sf_run_sql(psprintf("CREATE INDEX ON %s %s", name, kind->indexes[i]));
}

/* Finds or creates the ledger or the rejects table, and locks it. given_name may be NULL. */
SfSideTable
sf_open_side_table(const SfLoad *load, const SfSideTableKind *kind, const char *given_name)
{
	Relation target = load->target;
	RangeVar *name = side_table_name(target, kind, given_name);
	SfSideTable table = {.relid = RangeVarGetRelid(name, sf_load_lock_mode(load), true),
						 .name = quote_qualified_identifier(name->schemaname, name->relname)};

	table.is_new = !OidIsValid(table.relid);
	if (table.is_new && load->options.dry_run)
		return table;
	if (table.is_new)
	{
		create_side_table(target, kind, table.name);
		table.relid = RangeVarGetRelid(name, RowExclusiveLock, false);
	}
	check_side_table(target, kind, table.relid);
	check_side_columns(kind, table.relid);
	return table;
}

/*
 * Returns whether the user can add a column to a table now. The call's own query may be reading it.
 */
static bool
can_alter(Oid relid)
{
	Relation table = table_open(relid, NoLock);
	bool is_unused = table->rd_refcnt == 1;

	table_close(table, NoLock);
	return is_unused && sf_owns_relation(relid, GetUserId());
}

/* Adds the optional columns that a side table lacks, if possible. Returns whether it has all. */
bool
sf_complete_side_table(const SfSideTable *table, const SfSideTableKind *kind, bool may_alter)
{
	for (int i = 0; i < kind->ncolumns; i++)
	{
		const SfSideColumn *column = &kind->columns[i];

		if (get_attnum(table->relid, column->name) != InvalidAttrNumber)
			continue;
		if (!may_alter || !can_alter(table->relid))
			return false;
		sf_run_sql(psprintf("ALTER TABLE %s ADD COLUMN %s %s", table->name, column->name,
							column->definition));
	}
	return true;
}

/* Runs SET CONSTRAINTS for those of the target's constraints that have a flag of pg_constraint. */
static void
set_constraints(Relation target, const char *flag, const char *mode)
{
	List *tables = target_tables(target);
	StringInfoData sql;
	ListCell *cell;
	char *names;

	initStringInfo(&sql);
	appendStringInfo(&sql,
					 "SELECT pg_catalog.string_agg(pg_catalog.format('%%s.%%I', "
					 "connamespace::pg_catalog.regnamespace, conname), ', ') "
					 "FROM pg_catalog.pg_constraint WHERE %s "
					 "AND conrelid OPERATOR(pg_catalog.=) ANY ('{0",
					 flag);
	foreach (cell, tables)
		appendStringInfo(&sql, ",%u", lfirst_oid(cell));
	appendStringInfoString(&sql, "}'::pg_catalog.oid[])");
	sf_run_sql(sql.data);
	names = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1);
	if (names != NULL)
		sf_run_sql(psprintf("SET CONSTRAINTS %s %s", names, mode));
}

/* Has deferrable constraints checked at once. At commit, it would be too late to reject a row. */
void
sf_set_constraints_immediate(Relation target)
{
	set_constraints(target, "condeferrable", "IMMEDIATE");
}

/* Puts constraints that are INITIALLY DEFERRED back to that, for the rest of the transaction. */
void
sf_defer_constraints_again(Relation target)
{
	set_constraints(target, "condeferred", "DEFERRED");
}
