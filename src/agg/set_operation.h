/*
 * set_operation.h
 *		What the planner hands to the node for UNION, INTERSECT and EXCEPT.
 */
#ifndef SF_AGG_SET_OPERATION_H
#define SF_AGG_SET_OPERATION_H

/* The members of its custom_private. Its custom_scan_tlist has the result's columns. */
enum SfSetOperationPrivate
{
	SF_SET_KIND,       /* two integers: the SetOperation, and whether it has ALL */
	SF_SET_EQUALITIES, /* the operator of each column */
	SF_SET_INPUTS      /* for each child, the result's columns as expressions of its own */
};

#endif
