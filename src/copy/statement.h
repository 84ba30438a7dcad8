/*
 * statement.h
 *		A COPY statement, its table, and the privileges that it takes.
 */
#ifndef SF_COPY_STATEMENT_H
#define SF_COPY_STATEMENT_H

#include "executor/execdesc.h"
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
extern DefElem *sf_copy_option(const CopyStmt *stmt, const char *name);
extern bool sf_copy_option_is(const CopyStmt *stmt, const char *name, const char *value);
extern bool sf_copy_is_one_of(const char *name, const char *const *names);
extern void sf_copy_open_table(SfCopy *copy);
extern void sf_copy_check_privileges(const SfCopy *copy);
extern QueryDesc *sf_copy_start_query(const SfCopy *copy, Query *query, int cursor_options,
									  DestReceiver *receiver);
extern uint64 sf_copy_end_query(QueryDesc *running);

#endif
