/*
 * transition.c
 *		Calls the server's functions of an aggregate, as its Agg node would.
 *
 * Most of them ask who calls, with AggCheckCallContext and its kin, and only an AggState will do.
 * So they are shown one that has just the members which those routines read. Nothing documents
 * which these are, so the planner offers this only on a tested major version.
 *
 * The functions run in the current memory context, which the caller resets now and then.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_proc.h"
#include "executor/execExpr.h"
#include "executor/nodeAgg.h"
#include "parser/parse_agg.h"
#include "utils/builtins.h"
#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "agg/transition.h"
#include "common/compat.h"

/* How one of the aggregates that share a state makes its result. */
typedef struct Final
{
	AggStatePerAggData shown;
	FunctionCallInfo call; /* NULL if the state is the result */
	List *direct_arguments;
	SfVector *results;
} Final;

static HeapTuple
look_up(int cache, Oid aggregate)
{
	HeapTuple tuple = SearchSysCache1(cache, ObjectIdGetDatum(aggregate));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate);
	return tuple;
}

/* Returns an aggregate's row in pg_aggregate, without the initial values. */
FormData_pg_aggregate
sf_aggregate_form(Oid aggregate)
{
	HeapTuple tuple = look_up(AGGFNOID, aggregate);
	FormData_pg_aggregate form = *(Form_pg_aggregate) GETSTRUCT(tuple);

	ReleaseSysCache(tuple);
	return form;
}

/* Returns the functions that may be called for an aggregate, and whose right to them counts. */
List *
sf_support_functions(Oid aggregate, bool combines, Oid *owner)
{
	FormData_pg_aggregate form = sf_aggregate_form(aggregate);
	HeapTuple tuple = look_up(PROCOID, aggregate);
	List *functions = list_make1_oid(form.aggtransfn);

	*owner = ((Form_pg_proc) GETSTRUCT(tuple))->proowner;
	ReleaseSysCache(tuple);
	if (OidIsValid(form.aggfinalfn))
		functions = lappend_oid(functions, form.aggfinalfn);
	if (combines && OidIsValid(form.aggcombinefn))
		functions = lappend_oid(functions, form.aggcombinefn);
	return functions;
}

static NullableDatum
initial_value(const Aggref *call)
{
	HeapTuple tuple = look_up(AGGFNOID, call->aggfnoid);
	NullableDatum initial = {0};
	Datum written = SysCacheGetAttr(AGGFNOID, tuple, Anum_pg_aggregate_agginitval, &initial.isnull);
	Oid input;
	Oid parameter;

	if (!initial.isnull)
	{
		getTypeInputInfo(call->aggtranstype, &input, &parameter);
		initial.value = OidInputFunctionCall(input, TextDatumGetCString(written), parameter, -1);
	}
	ReleaseSysCache(tuple);
	return initial;
}

/* Sets up a call, whose expression tells a polymorphic function its types. */
static FunctionCallInfo
prepare_call(const SfTransition *transition, Expr *expression, int nargs)
{
	const FuncExpr *function = castNode(FuncExpr, expression);
	FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(nargs));
	FmgrInfo *info = palloc(sizeof(FmgrInfo));

	fmgr_info(function->funcid, info);
	fmgr_info_set_expr((Node *) expression, info);
	InitFunctionCallInfoData(*call, info, (short) nargs, function->inputcollid,
							 (Node *) transition->caller, NULL);
	return call;
}

static Final *
prepare_final(const SfTransition *transition, const SfAggregate *aggregate)
{
	Aggref *call = (Aggref *) aggregate->call;
	FormData_pg_aggregate form = sf_aggregate_form(call->aggfnoid);
	Final *final = palloc0(sizeof(Final));
	Oid types[FUNC_MAX_ARGS];
	int ntypes = get_aggregate_argtypes(call, types);
	int nargs = 1 + (form.aggfinalextra ? ntypes : list_length(call->aggdirectargs));
	Expr *expression;

	final->shown.aggref = call;
	final->results = aggregate->results;
	if (!OidIsValid(form.aggfinalfn))
		return final;
	build_aggregate_finalfn_expr(types, nargs, call->aggtranstype, call->aggtype, call->inputcollid,
								 form.aggfinalfn, &expression);
	final->call = prepare_call(transition, expression, nargs);
	final->direct_arguments = ExecInitExprList(call->aggdirectargs, NULL);
	return final;
}

/* Sets up the transition function, and the one that combines two states. */
static void
prepare_steps(SfTransition *transition, Aggref *call)
{
	FormData_pg_aggregate form = sf_aggregate_form(call->aggfnoid);
	Oid types[FUNC_MAX_ARGS];
	int ntypes = get_aggregate_argtypes(call, types);
	Expr *expression;

	transition->ninputs = AGGKIND_IS_ORDERED_SET(call->aggkind) ? list_length(call->args) : ntypes;
	build_aggregate_transfn_expr(types, ntypes, list_length(call->aggdirectargs), call->aggvariadic,
								 call->aggtranstype, call->inputcollid, form.aggtransfn, InvalidOid,
								 &expression, NULL);
	transition->step = prepare_call(transition, expression, 1 + transition->ninputs);
	transition->inputs = transition->step->args + 1;
	if (!OidIsValid(form.aggcombinefn))
		return;
	build_aggregate_transfn_expr(&call->aggtranstype, 1, 0, false, call->aggtranstype,
								 call->inputcollid, form.aggcombinefn, InvalidOid, &expression,
								 NULL);
	transition->combine = prepare_call(transition, expression, 2);
}

static AggState *
make_caller(const SfAccumulator *accumulator)
{
	AggState *caller = makeNode(AggState);
	AggStatePerTrans shown = palloc0(sizeof(AggStatePerTransData));

	shown->aggref = (Aggref *) accumulator->call;
	shown->aggshared = list_length(accumulator->aggregates) > 1;
	get_typlenbyval(shown->aggref->aggtranstype, &shown->transtypeLen, &shown->transtypeByVal);
	caller->curpertrans = shown;
	caller->ss.ps.state = accumulator->estate;
	caller->tmpcontext = CreateExprContext(accumulator->estate);
	return caller;
}

/* Creates the transition of an accumulator, in the current memory context. */
SfTransition *
sf_transition_create(const SfAccumulator *accumulator, MemoryContext parent)
{
	SfTransition *transition = palloc0(sizeof(SfTransition));
	ListCell *cell;

	transition->caller = make_caller(accumulator);
	transition->memory = &transition->caller->curaggcontext;
	transition->parent = parent;
	transition->initial = initial_value(accumulator->call);
	prepare_steps(transition, (Aggref *) accumulator->call);
	foreach (cell, accumulator->aggregates)
		transition->finals = lappend(transition->finals, prepare_final(transition, lfirst(cell)));
	return transition;
}

/* Gives a state its first value, which is copied. The states get their memory if they have none. */
static void
begin_state(SfTransition *transition, SfTransitionState *state, NullableDatum value)
{
	AggState *caller = transition->caller;
	MemoryContext outer = MemoryContextSwitchTo(transition->parent);

	if (caller->curaggcontext == NULL)
		caller->curaggcontext = CreateStandaloneExprContext();
	MemoryContextSwitchTo(caller->curaggcontext->ecxt_per_tuple_memory);
	if (!value.isnull)
		state->held = datumCopy(value.value, caller->curpertrans->transtypeByVal,
								caller->curpertrans->transtypeLen);
	state->holds = !value.isnull;
	state->has_begun = true;
	MemoryContextSwitchTo(outer);
}

SF_INLINE bool
has_null(FunctionCallInfo call, int first)
{
	for (int i = first; i < call->nargs; i++)
		if (call->args[i].isnull)
			return true;
	return false;
}

/* Replaces a state with a function's result. A strict one leaves a NULL state as it is. */
SF_INLINE void
advance(SfTransition *transition, FunctionCallInfo call, SfTransitionState *state)
{
	AggState *caller = transition->caller;
	Datum value;

	if (call->flinfo->fn_strict && !state->holds)
		return;
	call->args[0] = (NullableDatum){state->held, !state->holds};
	call->isnull = false;
	value = FunctionCallInvoke(call);
	if (value != state->held && !caller->curpertrans->transtypeByVal)
	{
		MemoryContext outer = CurrentMemoryContext;

		value = sf_keep_transition_value(caller, caller->curpertrans, value, call->isnull,
										 state->held, !state->holds);
		MemoryContextSwitchTo(outer);
	}
	state->held = call->isnull ? (Datum) 0 : value;
	state->holds = !call->isnull;
}

/* Takes in the inputs. With a strict function and no initial value, the first become the state. */
void
sf_transition_step(SfTransition *transition, SfTransitionState *state)
{
	bool is_strict = transition->step->flinfo->fn_strict;

	if (is_strict && has_null(transition->step, 1))
		return;
	if (unlikely(!state->has_begun))
	{
		bool adopts_input = is_strict && transition->initial.isnull;

		begin_state(transition, state, adopts_input ? transition->inputs[0] : transition->initial);
		if (adopts_input)
			return;
	}
	advance(transition, transition->step, state);
}

/* Takes in another process's state. */
void
sf_transition_combine(SfTransition *transition, SfTransitionState *state,
					  const SfTransitionState *other)
{
	FunctionCallInfo call = transition->combine;

	call->args[1] = (NullableDatum){other->held, !other->holds};
	if (!other->has_begun || (call->flinfo->fn_strict && !other->holds))
		return;
	if (state->has_begun)
		advance(transition, call, state);
	else
		begin_state(transition, state, call->args[1]);
}

/* Calls a final function. Its arguments are the state, the direct ones, and then NULLs. */
static NullableDatum
call_final(AggState *caller, Final *final, NullableDatum state)
{
	FunctionCallInfo call = final->call;
	Datum value;

	call->args[0] = state;
	for (int i = 1; i < call->nargs; i++)
	{
		call->args[i] = (NullableDatum){.isnull = true};
		if (i <= list_length(final->direct_arguments))
			call->args[i].value = ExecEvalExpr(list_nth(final->direct_arguments, i - 1),
											   caller->tmpcontext, &call->args[i].isnull);
	}
	if (call->flinfo->fn_strict && has_null(call, 0))
		return (NullableDatum){.isnull = true};
	call->isnull = false;
	caller->curperagg = &final->shown;
	value = FunctionCallInvoke(call);
	caller->curperagg = NULL;
	return (NullableDatum){value, call->isnull};
}

/* Sets a row of each aggregate's results, which point into the current memory context. */
void
sf_transition_finish(SfTransition *transition, SfTransitionState *state, size_t row)
{
	AggState *caller = transition->caller;
	MemoryContext outer = MemoryContextSwitchTo(caller->tmpcontext->ecxt_per_tuple_memory);
	ListCell *cell;

	if (!state->has_begun)
		begin_state(transition, state, transition->initial);
	foreach (cell, transition->finals)
	{
		Final *final = lfirst(cell);
		NullableDatum result = {MakeExpandedObjectReadOnly(state->held, !state->holds,
														   caller->curpertrans->transtypeLen),
								!state->holds};

		if (final->call != NULL)
			result = call_final(caller, final, result);
		sf_vector_set_datum(final->results, row, result.value, result.isnull, outer);
	}
	MemoryContextSwitchTo(outer);
	ResetExprContext(caller->tmpcontext);
}

/* Frees the states, after the callbacks that their functions have registered. */
void
sf_transition_reset(SfTransition *transition)
{
	if (transition->caller->curaggcontext != NULL)
		ReScanExprContext(transition->caller->curaggcontext);
}

/* The same, but it keeps nothing below the parent. */
void
sf_transition_forget(SfTransition *transition)
{
	if (transition->caller->curaggcontext != NULL)
		FreeExprContext(transition->caller->curaggcontext, true);
	transition->caller->curaggcontext = NULL;
}

void
sf_transition_end(SfTransition *transition)
{
	sf_transition_forget(transition);
	FreeExprContext(transition->caller->tmpcontext, true);
}
