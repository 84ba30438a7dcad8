/*
 * load_target.h
 *		The target of a load, and the ledger and rejects tables that must stay in step with it.
 */
#ifndef SF_LOAD_LOAD_TARGET_H
#define SF_LOAD_LOAD_TARGET_H

#include "storage/lockdefs.h"

#include "load/load.h"

typedef struct SfSideColumn
{
	const char *name;
	const char *definition; /* what follows the name in CREATE TABLE */
	bool is_optional;       /* a load can do without it */
} SfSideColumn;

/* A kind of table that is kept beside the target. */
typedef struct SfSideTableKind
{
	const char *option; /* the one that names it */
	const char *suffix; /* of its usual name */
	const SfSideColumn *columns;
	int ncolumns;
	const char *const *indexes; /* what follows the table's name in CREATE INDEX; up to a NULL */
} SfSideTableKind;

typedef struct SfSideTable
{
	Oid relid;        /* InvalidOid if a dry run has found none */
	const char *name; /* quoted and qualified */
	bool is_new;      /* this call made it, or would have */
} SfSideTable;

extern Relation sf_open_load_target(Oid relid, LOCKMODE lock);
extern bool sf_target_is_empty(Relation target);
extern SfSideTable sf_open_side_table(const SfLoad *load, const SfSideTableKind *kind,
									  const char *given_name);
extern bool sf_complete_side_table(const SfSideTable *table, const SfSideTableKind *kind,
								   bool may_alter);
extern void sf_set_constraints_immediate(Relation target);
extern void sf_defer_constraints_again(Relation target);
extern char *sf_qualified_name(Relation relation);
extern void sf_run_sql(const char *sql);
extern void sf_run_sql_with(const char *sql, int count, Oid *types, Datum *values);
extern Datum sf_text_array(List *strings);

/* Returns the lock that a call takes on the tables that it writes, or would write. */
static inline LOCKMODE
sf_load_lock_mode(const SfLoad *load)
{
	return load->options.dry_run ? AccessShareLock : RowExclusiveLock;
}

#endif
