/*
 * statement.c
 *		A COPY statement, its table, and the privileges that it takes.
 */
#include "postgres.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "catalog/pg_authid.h"
#include "commands/copy.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "parser/parse_relation.h"
#include "utils/rel.h"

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

/* May the user name the statement's file or program, if it has one? */
bool
sf_copy_may_use_file(const CopyStmt *stmt)
{
	return stmt->filename == NULL || has_privs_of_role(GetUserId(), sf_copy_role(stmt));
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
