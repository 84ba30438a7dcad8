/*
 * load_target.h
 *		The target of a load, and the ledger and rejects tables that must stay in step with it.
 */
#ifndef SF_LOAD_LOAD_TARGET_H
#define SF_LOAD_LOAD_TARGET_H

#include "utils/relcache.h"

typedef struct SfSideColumn
{
	const char *name;
	const char *definition; /* what follows the name in CREATE TABLE */
	bool is_optional;       /* a load neither reads nor writes it */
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
	Oid relid;
	const char *name; /* quoted and qualified */
	bool is_new;      /* this call made it */
} SfSideTable;

extern Relation sf_open_load_target(Oid relid);
extern bool sf_target_is_empty(Relation target);
extern SfSideTable sf_open_side_table(Relation target, const SfSideTableKind *kind,
									  const char *given_name);
extern void sf_set_constraints_immediate(Relation target);
extern void sf_defer_constraints_again(Relation target);
extern char *sf_qualified_name(Relation relation);
extern void sf_run_sql(const char *sql);

#endif
