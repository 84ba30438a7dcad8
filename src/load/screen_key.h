/*
 * screen_key.h
 *		Looks a row's unique and foreign keys up in their indexes, for the screen.
 */
#ifndef SF_LOAD_SCREEN_KEY_H
#define SF_LOAD_SCREEN_KEY_H

#include "nodes/execnodes.h"

#include "load/buffered_row.h"

/* A B-tree index, and how a row gives a key to look for in it. */
typedef struct SfKey SfKey;

/* What the rows so far have claimed: hashes of their keys, or of the rows that they have found. */
typedef struct claims_hash SfClaims;

extern SfClaims *sf_claims_create(MemoryContext context);

/* unknown is a set of columns, numbered as pull_varattnos does. Keys that need one are left out. */
extern bool sf_is_predictable(Node *expression, const Bitmapset *unknown);
extern List *sf_open_unique_keys(Relation table, const Bitmapset *unknown, EState *estate);
extern List *sf_open_foreign_keys(Relation table, const Bitmapset *unknown, EState *estate);
extern void sf_close_keys(List *keys);

/* These work on the scan tuple of the executor state's per-tuple context. */
extern SfPrediction sf_test_keys(List *keys, SfClaims *claims, SfBufferedRow *row);
extern SfKeyLookup sf_look_up_key(SfKey *key, SfClaims *claims, const Bitmapset *compared);

#endif
