/*
 * restrictions.h
 *		Tells the scans of a join's probe side which keys the build side has.
 *
 * If the join discards unmatched rows, a scan with an index then skips blocks. One with conditions
 * that take the server, such as subqueries, drops most unmatched rows before it tests those.
 */
#ifndef SF_JOIN_RESTRICTIONS_H
#define SF_JOIN_RESTRICTIONS_H

#include "nodes/execnodes.h"

#include "join/hash_table.h"

/* The lists are of the scans' columns that are keys. */
extern List *sf_find_key_columns(const SfJoinTable *table, PlanState *probe);
extern bool sf_prepare_restrictions(List *columns);
extern void sf_restrict_key_columns(const SfJoinTable *table, List *columns);
extern void sf_drop_runtime_filters(List *columns);

#endif
