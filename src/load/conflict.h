/*
 * conflict.h
 *		Decides what it means that a file does not continue the entry of its name.
 */
#ifndef SF_LOAD_CONFLICT_H
#define SF_LOAD_CONFLICT_H

#include "load/listed_file.h"

extern void sf_judge_reused_names(const SfMatch *match);

#endif
