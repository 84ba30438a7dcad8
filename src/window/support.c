/*
 * support.c
 *		What the planner asks about a window and its calls.
 *
 * Offsets must be constants that the server accepts, so that its errors for the others are its own.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "agg/request.h"
#include "common/compat.h"
#include "window/aggregate.h"
#include "window/support.h"

#define MAX_OFFSET_YEARS 500

/* A partition's heap has a word for each best row. A dense rank is sought among them all. */
#define MAX_BEST_ROWS 1000
#define MAX_DENSE_RANKS 100

/* Returns a copy of a call in which any FILTER has become part of the argument. */
WindowFunc *
sf_without_filter(const WindowFunc *call)
{
	WindowFunc *copy = copyObjectImpl(call);

	if (call->aggfilter != NULL)
		copy->args = list_make1(
			sf_guarded(sf_window_aggref(call), call->args != NIL ? linitial(call->args) : NULL));
	copy->aggfilter = NULL;
	return copy;
}

static bool
is_value(const Node *node)
{
	return IsA(node, Const) && !((const Const *) node)->constisnull;
}

static bool
is_plain_interval(const Interval *interval)
{
	return interval->month >= 0 && interval->month <= MAX_OFFSET_YEARS * MONTHS_PER_YEAR &&
		   interval->day >= 0 && interval->day <= MAX_OFFSET_YEARS * 365 && interval->time >= 0 &&
		   interval->time <= USECS_PER_DAY * MAX_OFFSET_YEARS * 365;
}

/* Is an offset absent, or a constant that is neither negative nor odd? */
static bool
is_plain_offset(const Node *node, Oid in_range)
{
	const Const *offset = (const Const *) node;
	SfNumber number;

	if (node == NULL)
		return true;
	if (!is_value(node) || in_range >= FirstGenbkiObjectId ||
		in_range == F_IN_RANGE_INTERVAL_INTERVAL_INTERVAL_BOOL_BOOL)
		return false;
	if (sf_type_of(offset->consttype)->key_class == SF_CLASS_INTEGER)
		return sf_integer_of_datum(offset->constvalue, offset->constlen) >= 0;
	if (offset->consttype == FLOAT8OID)
		return DatumGetFloat8(offset->constvalue) >= 0;
	if (offset->consttype == NUMERICOID)
		return sf_number_from_datum(PointerGetDatum(PG_DETOAST_DATUM(offset->constvalue)),
									&number) &&
			   number.value >= 0;
	return offset->consttype == INTERVALOID &&
		   is_plain_interval(DatumGetIntervalP(offset->constvalue));
}

static const char *
why_not_call(const WindowFunc *call)
{
	const SfWindowFunction *function = sf_find_window_function(call->winfnoid);
	const Node *number;

	if (call->winagg ? sf_find_aggregate(sf_window_aggref(call)) == NULL : function == NULL)
		return psprintf("window function %s needs the server", format_procedure(call->winfnoid));
	if (sf_ignores_nulls(call))
		return "a window function has IGNORE NULLS";
	if (call->winagg || function->constant == 0)
		return NULL;
	number = list_nth(call->args, function->constant - 1);
	if (!is_value(number) || ((call->winfnoid == F_NTILE || call->winfnoid == F_NTH_VALUE) &&
							  DatumGetInt32(((const Const *) number)->constvalue) <= 0))
		return psprintf("the number in %s is not a plain constant", get_func_name(call->winfnoid));
	return NULL;
}

/* Returns NULL if a window's frame and functions can be computed, and otherwise the reason. */
const char *
sf_why_not_window(const WindowClause *clause, List *calls)
{
	const char *reason = NULL;

	if (clause->frameOptions & (FRAMEOPTION_GROUPS | FRAMEOPTION_EXCLUSION))
		return "a window's frame has GROUPS or EXCLUDE";
	if (!is_plain_offset(clause->startOffset, clause->startInRangeFunc) ||
		!is_plain_offset(clause->endOffset, clause->endInRangeFunc))
		return "the offset of a window's frame is not a plain constant";
	for (int i = 0; i < list_length(calls) && reason == NULL; i++)
		reason = why_not_call(list_nth(calls, i));
	return reason;
}

/* Could an argument of these calls, which have no FILTER, raise an error? */
bool
sf_arguments_may_fail(List *calls)
{
	ListCell *cell;

	foreach (cell, calls)
		for (int i = 0; i < list_length(lfirst_node(WindowFunc, cell)->args); i++)
			if (!sf_cannot_fail(list_nth(lfirst_node(WindowFunc, cell)->args, i)))
				return true;
	return false;
}

/* Could anything in a window raise an error? */
bool
sf_window_may_fail(const WindowClause *clause, List *calls)
{
	ListCell *cell;

	foreach (cell, calls)
		if (lfirst_node(WindowFunc, cell)->winagg &&
			sf_find_aggregate(sf_window_aggref(lfirst(cell)))->depends_on_order)
			return true;
	return sf_has_range_offset(clause) || sf_arguments_may_fail(calls);
}

static bool
can_hash_partitions(const WindowClause *clause)
{
	ListCell *cell;

	foreach (cell, clause->partitionClause)
		if (!lfirst_node(SortGroupClause, cell)->hashable)
			return false;
	return list_length(clause->partitionClause) <= SF_MAX_GROUP_KEYS;
}

/* Are all calls aggregates over whole partitions, whose rows may come in any order? */
bool
sf_are_totals(const WindowClause *clause, List *calls)
{
	int unbounded = FRAMEOPTION_START_UNBOUNDED_PRECEDING | FRAMEOPTION_END_UNBOUNDED_FOLLOWING;
	ListCell *cell;

	foreach (cell, calls)
		if (!lfirst_node(WindowFunc, cell)->winagg)
			return false;
	return clause->orderClause == NIL && can_hash_partitions(clause) &&
		   ((clause->frameOptions & FRAMEOPTION_RANGE) ||
			(clause->frameOptions & unbounded) == unbounded);
}

/* Can a call's result for a row depend on a row that comes after its peers? */
static bool
looks_ahead(const WindowFunc *call, const WindowClause *clause)
{
	bool is_rank = call->args == NIL && !call->winagg;

	if (!call->winagg && sf_find_window_function(call->winfnoid)->looks_ahead)
		return true;
	return !is_rank && (clause->frameOptions &
						(FRAMEOPTION_END_UNBOUNDED_FOLLOWING | FRAMEOPTION_END_OFFSET_FOLLOWING));
}

/* Returns the largest result of one of the calls that a run condition lets pass, or zero. */
static int64
upper_bound(const OpExpr *condition, List *calls, const WindowFunc **call)
{
	bool is_left = IsA(linitial(condition->args), WindowFunc);
	const Const *bound = list_nth(condition->args, is_left);
	const char *name = get_opname(condition->opno);
	int64 value;

	*call = list_nth(condition->args, !is_left);
	if (!list_member(calls, *call) || !is_value((const Node *) bound) ||
		condition->opno >= FirstGenbkiObjectId || name[0] != (is_left ? '<' : '>') ||
		sf_type_of(bound->consttype)->key_class != SF_CLASS_INTEGER)
		return 0;
	value = sf_integer_of_datum(bound->constvalue, bound->constlen);
	return value <= 0 ? 0 : value - (name[1] != '=');
}

/* Finds the rows that suffice for the calls over some windows, given their run conditions. */
SfBestRows
sf_find_best_rows(List *conditions, List *clauses, List *calls)
{
	const WindowClause *first = linitial(clauses);
	SfBestRows none = {0};
	ListCell *cell;

	foreach (cell, clauses)
	{
		const WindowClause *clause = lfirst(cell);

		if (!equal(clause->partitionClause, first->partitionClause) ||
			!equal(clause->orderClause, first->orderClause) || !can_hash_partitions(clause))
			return none;
		for (int i = 0; i < list_length(calls); i++)
			if (list_nth_node(WindowFunc, calls, i)->winref == clause->winref &&
				(looks_ahead(list_nth(calls, i), clause) ||
				 (clause->orderClause == NIL &&
				  list_nth_node(WindowFunc, calls, i)->winfnoid != F_ROW_NUMBER)))
				return none;
	}
	foreach (cell, conditions)
	{
		const WindowFunc *call;
		int64 count = upper_bound(lfirst_node(OpExpr, cell), calls, &call);
		bool is_dense = count > 0 && call->winfnoid == F_DENSE_RANK_;

		if (count > 0 && count <= (is_dense ? MAX_DENSE_RANKS : MAX_BEST_ROWS) && !call->winagg &&
			call->args == NIL)
			return (SfBestRows){(int) count, is_dense};
	}
	return none;
}

/* Do the words of column/order.h follow the order of a key? */
bool
sf_has_ranks(const Node *key, const SortGroupClause *clause)
{
	Oid type = getBaseType(exprType(key));
	const TypeCacheEntry *entry = lookup_type_cache(type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR);
	SfTypeClass class = sf_type_of(type)->key_class;

	if (clause->sortop != entry->lt_opr && clause->sortop != entry->gt_opr)
		return false;
	if (class == SF_CLASS_TEXT)
		return OidIsValid(exprCollation(key)) && sf_collation_sorts_bytes(exprCollation(key));
	return class != SF_CLASS_NONE && class != SF_CLASS_BPCHAR;
}
