/*
 * clauses.h
 *		Sorts a join's conditions by how the node uses them, and makes its plan.
 */
#ifndef SF_JOIN_CLAUSES_H
#define SF_JOIN_CLAUSES_H

#include "exec/operator.h"

/* The lists of conditions hold RestrictInfos. */
typedef struct SfJoinClauses
{
	JoinType type; /* as in SfJoinPrivate */
	bool is_swapped;
	List *keys;
	List *bounds;  /* the inequalities to search by, which are also among the next two */
	List *filter;  /* the other conditions that decide whether two rows match */
	List *quals;   /* those that are tested on the result */
	List *columns; /* the children's Vars and PlaceHolderVars that the result and the quals need */
} SfJoinClauses;

extern bool sf_needs_server_joins(const PlannerInfo *root);
extern bool sf_sort_join_clauses(PlannerInfo *root, RelOptInfo *join, List *conditions,
								 const Path *probe, const Path *build, SfJoinClauses *clauses);
extern SfPlanParts sf_join_plan_parts(const SfJoinClauses *clauses, const Path *probe,
									  const Path *build);

#endif
