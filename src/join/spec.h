/*
 * spec.h
 *		What the planner hands to the join node, and what the node makes of it.
 */
#ifndef SF_JOIN_SPEC_H
#define SF_JOIN_SPEC_H

#include "exec/operator.h"

/*
 * The members of the plan's custom_private. The probe side is the outer plan and the build side the
 * inner one, and expressions read their columns as OUTER_VAR and INNER_VAR. A join without
 * equalities has one of two constants.
 */
enum SfJoinPrivate
{
	SF_JOIN_TYPE,       /* an Integer: JOIN_INNER, JOIN_LEFT, JOIN_FULL, JOIN_SEMI or JOIN_ANTI */
	SF_JOIN_IS_SWAPPED, /* a Boolean: the build side is that type's left side */
	SF_JOIN_KEYS,       /* the equalities, each with the probe side first */
	SF_JOIN_FILTER,     /* the other conditions that decide whether two rows match */
	SF_JOIN_COLUMNS,    /* a Var for each member of custom_scan_tlist */
	SF_JOIN_BOUNDS, /* copies of up to two inequalities to search by, with the probe side first */
	SF_JOIN_OWNS_SUBPLAN /* for NOT IN, a Boolean: no other node reads the first of custom_exprs */
};

typedef struct SfJoinSpec
{
	List *keys;
	List *filter;
	List *columns;
	List *bounds;
	int nkeys;
	List *stored; /* a Var for each column of the build side that any of those reads */

	/* What the type of join means. */
	bool returns_matches;
	bool returns_unmatched_probe;
	bool returns_unmatched_build;
	bool matches_probe_once; /* a probe row is done with at its first match */
	bool matches_build_once; /* likewise a build row */
	bool is_not_in;          /* a NULL key might equal any other */
} SfJoinSpec;

extern SfOperator sf_join_operator;

#endif
