/*
 * hidden_calls.h
 *		Finds the code that making a value of a type runs, which no query tree shows.
 */
#ifndef SF_EXEC_HIDDEN_CALLS_H
#define SF_EXEC_HIDDEN_CALLS_H

#include "nodes/pathnodes.h"

extern List *sf_hidden_calls(Oid type, PlannerInfo *root);
extern void sf_depend_on_functions(Node *expression, PlannerInfo *root);

#endif
