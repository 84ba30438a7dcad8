/*
 * keys.h
 *		Which of a scan's conditions choose the rows to keep, and which find them again.
 *
 * Conditions without parameters choose the rows. Equalities between something of the row and
 * something of the parameters are the keys, of which each row gets a hash. The scan still tests all
 * its conditions on the rows that are found, so it does no harm if too many are.
 */
#ifndef SF_RESCAN_KEYS_H
#define SF_RESCAN_KEYS_H

#include "nodes/pathnodes.h"

#include "expr/expr.h"

/* The hash of a row whose keys only the server could tell. Every search finds such a row. */
#define SF_UNKNOWN_HASH 0

typedef struct SfRescanKeys SfRescanKeys;

/* For the planner. The conditions are RestrictInfos. */
extern List *sf_correlated_keys(PlannerInfo *root, List *conditions);
extern Cost sf_cost_with_keys(PlannerInfo *root, const RelOptInfo *rel, List *keys, Cost pass);

extern SfRescanKeys *sf_rescan_keys_create(ScanState *node, List *conditions,
										   SfExprCounters *counters, bool may_call_ahead);
extern int sf_count_rescan_keys(const SfRescanKeys *keys);
extern void sf_hash_rows_to_keep(SfRescanKeys *keys, SfColumnBatch *batch, uint32 *hashes);
extern uint32 sf_hash_parameters(SfRescanKeys *keys);

#endif
