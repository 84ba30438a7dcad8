/*
 * node.h
 *		What the planner hands to the node that groups and aggregates.
 */
#ifndef SF_AGG_NODE_H
#define SF_AGG_NODE_H

/*
 * The members of its custom_private. Its custom_scan_tlist has the keys and then the Aggrefs, as
 * the query wrote them. The expressions here read the child's columns instead.
 */
enum SfAggregatePrivate
{
	SF_AGG_KEYS,
	SF_AGG_EQUALITIES, /* the operator of each key */
	SF_AGG_ARGUMENTS,  /* no two are equal; each is NULL in rows that its FILTER refuses */
	SF_AGG_ARGUMENT_OF /* for each Aggref, a position among those, or -1 for count(*) */
};

#endif
