/*
 * leftovers.h
 *		Removing the hidden files that a crash has left behind.
 */
#ifndef SF_WRITE_LEFTOVERS_H
#define SF_WRITE_LEFTOVERS_H

#include "write/folder.h"

extern void sf_remove_leftovers(const SfFolder *folder, int depth);

#endif
