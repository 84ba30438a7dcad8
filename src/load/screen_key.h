/*
 * screen_key.h
 *		Looks a row's unique and foreign keys up in their indexes, for the screen.
 */
#ifndef SF_LOAD_SCREEN_KEY_H
#define SF_LOAD_SCREEN_KEY_H

#include "nodes/execnodes.h"

/* A B-tree index, and how a row gives a key to look for in it. */
typedef struct SfKey SfKey;

/* Hashes of keys, for finding duplicates among rows that are not in the index yet. */
typedef struct key_set_hash SfKeySet;

/* unknown is a set of columns, numbered as pull_varattnos does. Keys that need one are left out. */
extern bool sf_is_predictable(Node *expression, const Bitmapset *unknown);
extern List *sf_open_unique_keys(Relation table, const Bitmapset *unknown, EState *estate);
extern List *sf_open_foreign_keys(Relation table, const Bitmapset *unknown, EState *estate);
extern void sf_close_keys(List *keys);

/* The others work on the values that sf_form_key has taken last. */
extern bool sf_form_key(SfKey *key, TupleTableSlot *row);
extern bool sf_key_exists(SfKey *key);
extern TupleTableSlot *sf_found_row(const SfKey *key);
extern void sf_describe_duplicate(SfKey *key, MemoryContext context, char **message, char **detail);

extern SfKeySet *sf_key_set_create(MemoryContext context);
extern bool sf_key_set_has(SfKeySet *set, const SfKey *key);
extern bool sf_key_set_add_found(SfKeySet *set, const SfKey *key);
extern void sf_key_set_add(SfKeySet *set, const SfKey *key);

#endif
