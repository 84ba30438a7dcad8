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

#include "load/load.h"
#include "load/buffered_row.h"

typedef struct SfScreen SfScreen;

extern SfScreen *sf_screen_create(const SfLoad *load);
extern void sf_screen_rows(SfScreen *screen, List *rows, bool tests_unique_keys,
						   MemoryContext scratch);

#endif
