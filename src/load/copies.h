/*
 * copies.h
 *		Finds the listed files that hold one stream between them. match.h has the model.
 */
#ifndef SF_LOAD_COPIES_H
#define SF_LOAD_COPIES_H

#include "load/listed_file.h"

extern void sf_find_copies(SfMatch *match, MemoryContext file_context);
extern bool sf_is_loaded_by_others(const SfLoadFile *file, SfContent *content);

#endif
