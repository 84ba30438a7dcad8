/*
 * transition.h
 *		Calls the server's functions of an aggregate, as its Agg node would.
 */
#ifndef SF_AGG_TRANSITION_H
#define SF_AGG_TRANSITION_H

#include "catalog/pg_aggregate.h"

#include "agg/accumulator.h"

/* One group's state. It starts like an SfHoldingHead, and zeros make one that has seen no row. */
typedef struct SfTransitionState
{
	SfStateHead head;
	Datum held;
	bool holds;     /* it is not NULL */
	bool has_begun; /* it has been given the initial value, or one in its place */
} SfTransitionState;

typedef struct SfTransition
{
	NullableDatum *inputs; /* for the caller to fill before each step */
	int ninputs;

	/* Has the memory of the state that is passed next. If that is NULL, it is made below parent. */
	struct ExprContext **memory;
	MemoryContext parent;

	/* The rest is private. */
	struct AggState *caller;
	NullableDatum initial;
	FunctionCallInfo step;
	FunctionCallInfo combine; /* NULL if there is no such function */
	List *finals;
} SfTransition;

extern FormData_pg_aggregate sf_aggregate_form(Oid aggregate);
extern List *sf_support_functions(Oid aggregate, bool combines, Oid *owner);

extern SfTransition *sf_transition_create(const SfAccumulator *accumulator, MemoryContext parent);
extern void sf_transition_step(SfTransition *transition, SfTransitionState *state);
extern void sf_transition_combine(SfTransition *transition, SfTransitionState *state,
								  const SfTransitionState *other);
extern void sf_transition_finish(SfTransition *transition, SfTransitionState *state, size_t row);
extern void sf_transition_reset(SfTransition *transition);
extern void sf_transition_forget(SfTransition *transition);
extern void sf_transition_end(SfTransition *transition);

#endif
