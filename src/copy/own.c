/*
 * own.c
 *		COPY with simd_fdw's options: the checks of both directions, and COPY TO.
 *
 * The server would only refuse such a statement, so it is run whether or not another extension's
 * utility hook is skipped. Its rows go through the executor, whose hooks all see them.
 */
#include "postgres.h"

#include "commands/copy.h"
#include "commands/extension.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "tcop/tcopprot.h"
#include "tcop/utility.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/option_values.h"
#include "copy/statement.h"

/* Returns the query that COPY TO of a table stands for. Row security then applies, as it must. */
static Node *
select_from_table(SfCopy *copy)
{
	SelectStmt *select = makeNode(SelectStmt);
	RangeVar *table;
	ListCell *cell;

	sf_copy_open_table(copy);
	table = makeRangeVar(get_namespace_name(RelationGetNamespace(copy->rel)),
						 pstrdup(RelationGetRelationName(copy->rel)), -1);
	table->inh = copy->rel->rd_rel->relkind == RELKIND_PARTITIONED_TABLE;
	select->fromClause = list_make1(table);
	foreach (cell, CopyGetAttnums(RelationGetDescr(copy->rel), copy->rel, copy->stmt->attlist))
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(copy->rel), lfirst_int(cell) - 1);
		ResTarget *target = makeNode(ResTarget);
		ColumnRef *name = makeNode(ColumnRef);

		name->fields = list_make1(makeString(pstrdup(NameStr(column->attname))));
		name->location = target->location = -1;
		target->val = (Node *) name;
		select->targetList = lappend(select->targetList, target);
	}
	return (Node *) select;
}

/* Writes as an export would, but in place. */
static uint64
copy_to(SfCopy *copy, List *given)
{
	const CopyStmt *stmt = copy->stmt;
	const char *path = stmt->filename != NULL && !stmt->is_program ? stmt->filename : "";
	SfExportOptions options = sf_export_options(given, path);
	CopyStmt *of_query = copyObjectImpl(stmt);
	SfCopy query = {.planned = copy->planned, .stmt = of_query, .pstate = copy->pstate};

	if (stmt->filename != NULL && !stmt->is_program && !is_absolute_path(path))
		ereport(ERROR, (errcode(ERRCODE_INVALID_NAME),
						errmsg("relative path not allowed for COPY to file")));
	if (stmt->filename == NULL && !sf_option_is_given(given, "encoding") &&
		!options.write.byte_order_mark)
		options.write.encoding = pg_get_client_encoding();
	if (stmt->relation != NULL)
		of_query->query = select_from_table(copy);
	of_query->attlist = NIL;
	if (!sf_copy_analyze_query(&query))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("the query of COPY must be one statement that returns rows")));
	return sf_copy_write(&query, &options, sf_compressor_for_name(path));
}

/* Runs a statement that has this option of ours, and returns the number of rows. */
uint64
sf_own_copy(SfCopy *copy, const char *option)
{
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw COPY", ALLOCSET_DEFAULT_SIZES));
	const CopyStmt *stmt = copy->stmt;
	SfOwnOptions own;
	uint64 nrows;

	if (!OidIsValid(get_extension_oid("simd_fdw", true)))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("COPY with this \"%s\" option needs the extension simd_fdw", option),
						errhint("Run CREATE EXTENSION simd_fdw in this database.")));
	if (stmt->filename != NULL)
		sf_require_role(sf_copy_role(stmt), psprintf("COPY %s a %s", stmt->is_from ? "from" : "to",
													 stmt->is_program ? "program" : "file"));
	else if (whereToSendOutput != DestRemote)
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("COPY with simd_fdw's options needs a file, a program or a client")));
	if (stmt->is_from)
		PreventCommandIfParallelMode("COPY FROM");
	own = sf_read_own_options(copy);
	nrows = stmt->is_from ? sf_own_copy_from(copy, &own) : copy_to(copy, own.given);
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return nrows;
}
