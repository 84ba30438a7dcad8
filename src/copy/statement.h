/*
 * statement.h
 *		A COPY statement, and the steps that run it. copy.h has the overview.
 */
#ifndef SF_COPY_STATEMENT_H
#define SF_COPY_STATEMENT_H

#include "executor/execdesc.h"
#include "parser/parse_node.h"

#include "scan/request.h"
#include "write/compress.h"
#include "write/export_options.h"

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

/* statement.c */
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

/* rules.c */
extern const char *sf_copy_obstacle(SfCopy *copy);
extern bool sf_copy_analyze_query(SfCopy *copy);
extern bool sf_copy_analyze_where(SfCopy *copy);

/* from.c */
extern uint64 sf_copy_from(const SfCopy *copy);

/* to.c */
extern uint64 sf_copy_to(const SfCopy *copy);
extern uint64 sf_copy_write(const SfCopy *copy, const SfExportOptions *options,
							const SfCompressor *compressor);

/* own_options.c */
typedef struct SfOwnOptions
{
	List *given; /* those of a table, inference or an export, as they take them */
	bool is_inferred;
	bool creates_table;
	List *force_null; /* the columns that these options list, as String */
	List *force_not_null;
} SfOwnOptions;

extern const char *sf_first_own_option(const CopyStmt *stmt);
extern SfOwnOptions sf_read_own_options(const SfCopy *copy);

/* own.c */
extern uint64 sf_own_copy(SfCopy *copy, const char *option);

/* own_from.c */
extern uint64 sf_own_copy_from(SfCopy *copy, const SfOwnOptions *own);

/* insert.c */
extern uint64 sf_copy_insert(const SfCopy *copy, const SfSchema *schema, List *targets);

#endif
