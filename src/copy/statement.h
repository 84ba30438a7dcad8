/*
 * statement.h
 *		A COPY statement, its table, and the privileges that it takes.
 */
#ifndef SF_COPY_STATEMENT_H
#define SF_COPY_STATEMENT_H

#include "nodes/plannodes.h"
#include "parser/parse_node.h"

typedef struct SfCopy
{
	const PlannedStmt *planned;
	const CopyStmt *stmt; /* not to be changed: the server may yet get it */
	ParseState *pstate;
	Relation rel;              /* NULL for a query, and until the table is opened */
	ParseNamespaceItem *entry; /* the table in pstate's range table */
	Node *where;               /* COPY FROM's condition, once it is analyzed */
	Query *query;              /* COPY TO's query, likewise */
} SfCopy;

extern Oid sf_copy_role(const CopyStmt *stmt);
extern int sf_copy_progress_type(const CopyStmt *stmt);
extern bool sf_copy_may_use_file(const CopyStmt *stmt);
extern DefElem *sf_copy_option(const CopyStmt *stmt, const char *name);
extern bool sf_copy_option_is(const CopyStmt *stmt, const char *name, const char *value);
extern void sf_copy_open_table(SfCopy *copy);
extern void sf_copy_check_privileges(const SfCopy *copy);

#endif
