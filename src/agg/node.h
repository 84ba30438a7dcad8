/*
 * node.h
 *		What the planner hands to the node that groups and aggregates.
 */
#ifndef SF_AGG_NODE_H
#define SF_AGG_NODE_H

/*
 * The members of its custom_private. Its custom_scan_tlist has the keys, the Aggrefs and the calls
 * of GROUPING, as the query wrote them. The expressions here read the child's columns instead.
 */
enum SfAggregatePrivate
{
	SF_AGG_KEYS,
	SF_AGG_EQUALITIES,  /* the operator of each key */
	SF_AGG_ARGUMENTS,   /* each is NULL in rows that its FILTER refuses */
	SF_AGG_ARGUMENT_OF, /* for each Aggref, the position of its first, or -1 for count(*) */
	SF_AGG_ABSENT_KEYS, /* for each grouping set, the positions of the keys that it lacks */
	SF_AGG_SET_MASKS    /* for each call of GROUPING, its result in each set */
};

#endif
