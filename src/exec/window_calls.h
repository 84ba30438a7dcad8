/*
 * window_calls.h
 *		Lets EXPLAIN print the window functions among an operator's columns.
 */
#ifndef SF_EXEC_WINDOW_CALLS_H
#define SF_EXEC_WINDOW_CALLS_H

#include "nodes/plannodes.h"

extern Aggref *sf_window_aggref(const WindowFunc *call);
extern void sf_name_window_calls(CustomScan *plan);

#endif
