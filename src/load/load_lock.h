/*
 * load_lock.h
 *		How calls at the same time on one target take turns, or share its files.
 */
#ifndef SF_LOAD_LOAD_LOCK_H
#define SF_LOAD_LOAD_LOCK_H

#include "nodes/pg_list.h"

extern void sf_take_turn(Oid relid);

/* A call that is willing to share does these in order, but either joins or founds a group. */
extern void sf_begin_joining(Oid target);
extern bool sf_join_group(Oid target, List *files);
extern void sf_found_group(Oid target, List *files);
extern void sf_end_joining(Oid target);
extern bool sf_claim_load_file(Oid target, const char *name);

#endif
