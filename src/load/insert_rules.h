/*
 * insert_rules.h
 *		What a batched insert can do without anyone seeing a difference.
 */
#ifndef SF_INSERT_RULES_H
#define SF_INSERT_RULES_H

#include "utils/relcache.h"

extern bool sf_may_see_new_rows(Node *node);
extern bool sf_columns_may_see_new_rows(Relation rel);
extern bool sf_triggers_allow_batches(Relation rel);
extern bool sf_table_takes_batches(Relation rel);

#endif
