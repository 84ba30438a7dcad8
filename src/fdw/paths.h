/*
 * paths.h
 *		The planner's part of the handler.
 */
#ifndef SF_FDW_PATHS_H
#define SF_FDW_PATHS_H

#include "foreign/fdwapi.h"

extern void sf_scan_paths_init(void);
extern void sf_add_plan_routines(FdwRoutine *routine);
extern void sf_note_refusal(RelOptInfo *rel, const char *reason);
extern bool sf_is_repeatable(const RelOptInfo *rel);

#endif
