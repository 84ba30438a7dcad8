/*
 * statement.c
 *		A COPY statement: its options, its table, its privileges and its query.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/pg_authid.h"
#include "commands/copy.h"
#include "commands/progress.h"
#include "parser/parse_relation.h"
#include "tcop/tcopprot.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "common/compat.h"
#include "copy/statement.h"

/* The role whose privileges it takes to name the statement's file or program. */
Oid
sf_copy_role(const CopyStmt *stmt)
{
	return stmt->is_program ? ROLE_PG_EXECUTE_SERVER_PROGRAM
		   : stmt->is_from  ? ROLE_PG_READ_SERVER_FILES
							: ROLE_PG_WRITE_SERVER_FILES;
}

/* The statement's type in pg_stat_progress_copy. */
int
sf_copy_progress_type(const CopyStmt *stmt)
{
	return stmt->is_program         ? PROGRESS_COPY_TYPE_PROGRAM
		   : stmt->filename != NULL ? PROGRESS_COPY_TYPE_FILE
									: PROGRESS_COPY_TYPE_PIPE;
}

/* The first option of this name, or NULL. */
DefElem *
sf_copy_option(const CopyStmt *stmt, const char *name)
{
	ListCell *cell;

	foreach (cell, stmt->options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return lfirst(cell);
	return NULL;
}

/* Is an option given, as this word in any case? It raises no error, whatever the option holds. */
bool
sf_copy_option_is(const CopyStmt *stmt, const char *name, const char *value)
{
	const DefElem *option = sf_copy_option(stmt, name);

	return option != NULL && option->arg != NULL && IsA(option->arg, String) &&
		   pg_strcasecmp(strVal(option->arg), value) == 0;
}

/* Is a name in a list that ends with NULL? */
bool
sf_copy_is_one_of(const char *name, const char *const *names)
{
	while (*names != NULL && strcmp(*names, name) != 0)
		names++;
	return *names != NULL;
}

/* Opens the statement's table, with the lock that the server would take. */
void
sf_copy_open_table(SfCopy *copy)
{
	LOCKMODE lock = copy->stmt->is_from ? RowExclusiveLock : AccessShareLock;

	copy->rel = table_openrv(copy->stmt->relation, lock);
	copy->entry = addRangeTableEntryForRelation(copy->pstate, copy->rel, lock, NULL, false, false);
}

/*
 * Raises an error unless the user may read or insert the statement's columns. Extensions audit a
 * COPY through this check, so the statement must not be left to the server after it.
 */
void
sf_copy_check_privileges(const SfCopy *copy)
{
	Bitmapset *columns = NULL;
	ListCell *cell;

	foreach (cell, CopyGetAttnums(RelationGetDescr(copy->rel), copy->rel, copy->stmt->attlist))
		columns = bms_add_member(columns, lfirst_int(cell) - FirstLowInvalidHeapAttributeNumber);

	sf_permissions_of(copy->entry)->requiredPerms = copy->stmt->is_from ? ACL_INSERT : ACL_SELECT;
	if (copy->stmt->is_from)
		sf_permissions_of(copy->entry)->insertedCols = columns;
	else
		sf_permissions_of(copy->entry)->selectedCols = columns;
	sf_check_permissions(copy->pstate);
}

/* Plans a query that does the statement's work, and starts it under a snapshot of its own. */
QueryDesc *
sf_copy_start_query(const SfCopy *copy, Query *query, int cursor_options, DestReceiver *receiver)
{
	const char *text = copy->pstate->p_sourcetext;
	PlannedStmt *plan = sf_plan_query(query, text, cursor_options, NULL);
	QueryDesc *running;

	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();
	running = CreateQueryDesc(plan, text, GetActiveSnapshot(), InvalidSnapshot, receiver, NULL,
							  copy->pstate->p_queryEnv, 0);
	ExecutorStart(running, 0);
	return running;
}

/* Ends such a query once it has run, and returns the number of its rows. */
uint64
sf_copy_end_query(QueryDesc *running)
{
	uint64 nrows = running->estate->es_processed;

	ExecutorFinish(running);
	ExecutorEnd(running);
	FreeQueryDesc(running);
	PopActiveSnapshot();
	return nrows;
}
