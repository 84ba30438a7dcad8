/*
 * conditions.h
 *		Which of a scan's conditions are tested a file or a batch at a time.
 */
#ifndef SF_EXEC_CONDITIONS_H
#define SF_EXEC_CONDITIONS_H

#include "nodes/pathnodes.h"

#include "common/options.h"

/* A scan's conditions, as RestrictInfos in their order of evaluation. */
typedef struct SfConditions
{
	List *for_files;
	List *tentative; /* may skip a file too, but are also among the next two */
	List *pushed;
	List *left;          /* to the executor */
	const char *refusal; /* why the first of those was not pushed, or NULL */
} SfConditions;

extern Cost sf_cost_of(PlannerInfo *root, void *expression);
extern List *sf_add_in_order(PlannerInfo *root, List *conditions, void *condition);
extern Bitmapset *sf_columns_in(Node *expression, Index varno, int ncolumns);
extern List *sf_pushed_conditions(RelOptInfo *rel, const SfOptions *options, List *conditions);
extern SfConditions sf_divide_conditions(RelOptInfo *rel, const SfOptions *options,
										 List *conditions, List *file_conditions);

#endif
