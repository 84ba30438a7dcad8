/*
 * request.h
 *		What a query asks of the node that groups and aggregates, and whether the node can do it.
 */
#ifndef SF_AGG_REQUEST_H
#define SF_AGG_REQUEST_H

#include "nodes/pathnodes.h"

/* Lists that agg.h names hold the same here, but the expressions are still the planner's. */
typedef struct SfGroupRequest
{
	PlannerInfo *root;
	RelOptInfo *input;
	RelOptInfo *output;
	PathTarget *target;
	List *having;

	List *keys;       /* as the result has them */
	List *input_keys; /* as the input has them, before a grouping set makes any NULL */
	List *equalities;
	List *key_refs; /* the sortgroupref of each key of the clauses */
	List *absent_keys;
	List *plain_columns; /* neither keys nor aggregated */
	List *calls;         /* the Aggrefs, and in the end the plain columns after them */
	Bitmapset *call_numbers;
	List *arguments;
	List *argument_of;
	List *mask_calls; /* of GROUPING */
	List *set_masks;
	bool is_serial; /* some state cannot pass between processes */
	const char *refusal;
} SfGroupRequest;

extern Expr *sf_guarded(const Aggref *call, Expr *argument);

/* These return false, and set the refusal, if the server must do the grouping. */
extern bool sf_request_keys(SfGroupRequest *request, List *clauses, List *targets);
extern bool sf_request_sets(SfGroupRequest *request, List *sets);
extern bool sf_request_results(SfGroupRequest *request);

#endif
