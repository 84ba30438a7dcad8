/*
 * leftovers.h
 *		Removing the hidden files that a crash has left behind.
 */
#ifndef SF_STORE_LEFTOVERS_H
#define SF_STORE_LEFTOVERS_H

#include "store/folder.h"

extern void sf_remove_leftovers(const SfFolder *folder, int depth);

#endif
