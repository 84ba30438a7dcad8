/*
 * private.h
 *		What the planner hands to this folder's operators, and what they all do with it.
 */
#ifndef SF_WINDOW_PRIVATE_H
#define SF_WINDOW_PRIVATE_H

#include "exec/operator.h"
#include "rows/group_table.h"

/* The members of a plan's private list. Its columns are the inputs, and then the calls. */
typedef enum SfWindowPrivate
{
	SF_WINDOW_INPUTS,  /* Vars of the child */
	SF_WINDOW_KEYS,    /* Vars of the inputs: those of PARTITION BY, then those of ORDER BY */
	SF_WINDOW_ORDER,   /* a SortGroupClause for each key */
	SF_WINDOW_CALLS,   /* WindowFuncs of the inputs, whose FILTER has become part of the argument */
	SF_WINDOW_CLAUSES, /* the WindowClauses of the calls */
	SF_WINDOW_NUMBERS  /* integers, as follows */
} SfWindowPrivate;

typedef enum SfWindowNumber
{
	SF_WINDOW_GROUPING_KEYS, /* so many leading keys need only bring equal values together */
	SF_WINDOW_BEST_ROWS,     /* how many rows of each partition are wanted */
	SF_WINDOW_IS_DENSE       /* or else, how many sets of peers */
} SfWindowNumber;

#define SF_WINDOW_NUMBER(node, member) list_nth_int(SF_NODE_LIST(node, SF_WINDOW_NUMBERS), member)

/* The column that a Var stands for. */
static inline int
sf_column_of(const void *var)
{
	return ((const Var *) var)->varattno - 1;
}

extern void sf_window_check_privileges(SfNode *node);
extern Bitmapset *sf_window_outputs(const SfNode *node);
extern SfGroupTable *sf_window_partitions(const SfNode *node, Size state_size, Size limit);
extern void sf_window_find_partitions(const SfNode *node, SfGroupTable *table,
									  const SfVector *const *inputs, SfSelection selection,
									  int64 *numbers);
extern void sf_window_explain(SfNode *node, List *ancestors, struct ExplainState *state);

#endif
