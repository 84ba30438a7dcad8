/*
 * screen.h
 *		Predicts which buffered rows the target will refuse.
 *
 * A row that is wrongly passed or wrongly suspected only costs time, since the server judges every
 * insert. So the screen leaves out whatever it does not fully understand. Only SF_KEY_UNCHANGED
 * must be certain.
 */
#ifndef SF_LOAD_SCREEN_H
#define SF_LOAD_SCREEN_H

#include "nodes/execnodes.h"

#include "load/buffered_row.h"
#include "load/load.h"

typedef struct SfScreen SfScreen;

/* screen.c */
extern SfScreen *sf_screen_create(const SfLoad *load);
extern void sf_screen_rows(SfScreen *screen, List *rows, bool tests_unique_keys,
						   MemoryContext scratch);

/* screen_key.c */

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
