/*
 * rules.h
 *		Decides whether a batched insert would behave as a plain one does.
 */
#ifndef SF_INSERT_RULES_H
#define SF_INSERT_RULES_H

#include "nodes/pathnodes.h"
#include "utils/relcache.h"

extern bool sf_may_see_new_rows(Node *node, void *root);
extern bool sf_columns_may_see_new_rows(Relation rel, PlannerInfo *root);
extern bool sf_triggers_allow_batches(Relation rel);
extern bool sf_can_insert_batches(Relation rel);

#endif
