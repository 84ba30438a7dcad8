/*
 * keys.c
 *		Which of a scan's conditions choose the rows to keep, and which find them again.
 *
 * Nothing may fail here that would not have in the scan. Conditions up to the first with a
 * parameter are leading: the scan tests them for the same rows in every pass. Any later one may be
 * guarded by one that is not tested here, so it is used only if its side of the row cannot fail.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "column/compare.h"
#include "common/catch.h"
#include "common/settings.h"
#include "expr/equality.h"
#include "expr/filter.h"
#include "rescan/keys.h"

/* A scan that is run again reads its rows twice: in its first pass, and to fill its cache. */
#define CACHED_READINGS 2

/* One side of an equality. */
typedef struct Operand
{
	Expr *expression;
	SfGroupKey key;
} Operand;

typedef struct Key
{
	Operand row;
	Operand parameter;
	SfExpr *of_row;
	ExprState *of_parameter;
	ExprContext *econtext;
	SfVector *value; /* of the latter */
	bool is_guarded; /* the scan might not come to it, so an error in the latter is not raised */
} Key;

struct SfRescanKeys
{
	SfEvaluator *evaluator;
	SfFilter *filter;
	List *keys;
	bool parameters_can_fail;
	ExprContext *econtext;
	SfRow kept[SF_MAX_BATCH_ROWS];
};

/* Can an expression without columns be computed under sf_try? A subquery must not run there. */
static bool
may_be_tried(const EState *estate, Node *expression)
{
	ListCell *cell;

	foreach (cell, sf_parameters_in(expression))
	{
		const Param *parameter = lfirst(cell);

		if (parameter->paramkind == PARAM_EXEC &&
			estate->es_param_exec_vals[parameter->paramid].execPlan != NULL)
			return false;
	}
	return IsA(expression, Param) || sf_is_safe_to_try(expression);
}

/* If a condition can be a key, returns which of its arguments reads the row; otherwise -1. */
static int
find_row_side(const OpExpr *condition)
{
	if (!IsA(condition, OpExpr) || list_length(condition->args) != 2 ||
		!op_hashjoinable(condition->opno, exprType(linitial(condition->args))) ||
		!op_strict(condition->opno))
		return -1;
	for (int side = 0; side < 2; side++)
		if (!sf_changes_on_rescan(list_nth(condition->args, side)) &&
			sf_batch_columns_in(list_nth(condition->args, side)) != NULL &&
			sf_batch_columns_in(list_nth(condition->args, 1 - side)) == NULL)
			return side;
	return -1;
}

/* Returns whether a condition reads an outer query's column, not just an initplan's result. */
static bool
is_correlated(const PlannerInfo *root, Expr *condition)
{
	List *parameters = sf_parameters_in((Node *) condition);
	ListCell *used;
	ListCell *offered;

	while ((root = root->parent_root) != NULL)
		foreach (offered, root->plan_params)
			foreach (used, parameters)
				if (lfirst_node(Param, used)->paramkind == PARAM_EXEC &&
					lfirst_node(Param, used)->paramid ==
						lfirst_node(PlannerParamItem, offered)->paramId)
					return true;
	return false;
}

/*
 * Returns the conditions by which a cache would find the rows of a correlated subquery. EXISTS is
 * left out: the planner charges it for one row only, and weighs that against hashing the whole
 * subquery, which is the faster of the two.
 */
List *
sf_correlated_keys(PlannerInfo *root, List *conditions)
{
	bool is_exists = root->tuple_fraction == 1 && root->parse->limitCount == NULL;
	List *keys = NIL;
	ListCell *cell;

	if (!sf_enable_rescan_cache || is_exists)
		return NIL;
	foreach (cell, conditions)
	{
		RestrictInfo *condition = lfirst_node(RestrictInfo, cell);

		if (contain_volatile_functions((Node *) condition))
			return NIL;
		if (is_correlated(root, condition->clause) && sf_can_evaluate((Node *) condition->clause) &&
			find_row_side((OpExpr *) condition->clause) >= 0)
			keys = lappend(keys, condition);
	}
	return keys;
}

/*
 * Returns the cost of a scan with such keys, given that of a pass over all its rows. The planner
 * charges a correlated subquery's whole cost for each outer row, and has no place for work that is
 * done once. So the scan is charged the share of the reading that its keys select. Otherwise the
 * sum would be large enough to hide all other costs, and to have JIT optimize a query that takes a
 * moment.
 */
Cost
sf_cost_with_keys(PlannerInfo *root, const RelOptInfo *rel, List *keys, Cost pass)
{
	Selectivity share;

	if (keys == NIL)
		return pass;
	share = Max(clauselist_selectivity(root, keys, 0, JOIN_INNER, NULL), 1 / Max(rel->tuples, 1));
	return Min(pass, CACHED_READINGS * pass * share + cpu_tuple_cost * rel->rows);
}

/* Sets up one side. If the two are held in different ways, the server hashes both. */
static Operand
make_operand(const OpExpr *equality, int side)
{
	Operand operand = {.expression = list_nth(equality->args, side)};
	SfKeyType type = sf_key_type_of(equality);
	Oid functions[2];

	sf_group_key_init(&operand.key, &type, 0);
	if (sf_sides_hash_alike(equality))
		return operand;
	if (!get_op_hash_functions(equality->opno, &functions[0], &functions[1]))
		elog(ERROR, "could not find hash function for hash operator %u", equality->opno);
	operand.key.kind = SF_KIND_DATUM;
	fmgr_info(functions[side], &operand.key.hash);
	return operand;
}

/* Makes a key of a condition with a parameter, if it can be one. */
static void
try_key(SfRescanKeys *keys, const EState *estate, const OpExpr *condition, bool is_leading)
{
	int side = find_row_side(condition);
	Node *parameter = side >= 0 ? list_nth(condition->args, 1 - side) : NULL;
	Key *key;

	if (side < 0 || (!is_leading && !(may_be_tried(estate, parameter) &&
									  sf_cannot_fail(list_nth(condition->args, side)))))
		return;
	key = palloc(sizeof(Key));
	key->row = make_operand(condition, side);
	key->parameter = make_operand(condition, 1 - side);
	key->of_row = sf_compile(keys->evaluator, key->row.expression);
	key->of_parameter = ExecInitExpr(key->parameter.expression, NULL);
	key->value = sf_vector_create(exprType((Node *) key->parameter.expression), 1);
	keys->keys = lappend(keys->keys, key);
	key->is_guarded = !is_leading;
	key->econtext = keys->econtext;
	keys->parameters_can_fail |=
		is_leading && !(IsA(parameter, Param) && may_be_tried(estate, parameter));
}

/*
 * Sorts a node's conditions into a filter and keys. may_call_ahead says that the server's functions
 * in leading conditions may be called for all rows.
 */
SfRescanKeys *
sf_rescan_keys_create(ScanState *node, List *conditions, SfExprCounters *counters,
					  bool may_call_ahead)
{
	EState *estate = node->ps.state;
	SfRescanKeys *keys = palloc0(sizeof(SfRescanKeys));
	List *constant = NIL;
	bool is_leading = true;
	ListCell *cell;

	keys->evaluator = sf_evaluator_create(estate, node->ss_ScanTupleSlot->tts_tupleDescriptor,
										  may_call_ahead, counters);
	keys->econtext = CreateExprContext(estate);
	foreach (cell, conditions)
	{
		Node *condition = lfirst(cell);
		bool is_usable = sf_can_evaluate(condition);
		bool is_constant = is_usable && !sf_changes_on_rescan(condition);

		/* A volatile function must be called for as many rows as ever. */
		if (contain_volatile_functions(condition))
			break;
		if (is_constant && (is_leading || sf_cannot_fail((Expr *) condition)))
			constant = lappend(constant, condition);
		else if (is_usable && !is_constant)
			try_key(keys, estate, (OpExpr *) condition, is_leading);
		is_leading &= is_constant;
	}
	keys->filter = sf_filter_create(keys->evaluator, constant);
	return keys;
}

int
sf_count_rescan_keys(const SfRescanKeys *keys)
{
	return list_length(keys->keys);
}

/* Mixes a key's word into a hash. The result is never SF_UNKNOWN_HASH. */
SF_INLINE uint32
mix(uint32 hash, int64 word)
{
	return (uint32) (sf_hash_word(hash * SF_HASH_FACTOR, word) * SF_HASH_FACTOR >> 32) | 1;
}

/* Mixes one key into the hashes of a batch's rows, and drops the rows in which it is NULL. */
static void
hash_key(SfRescanKeys *keys, Key *key, SfColumnBatch *batch, uint32 *hashes)
{
	const SfVector *vector = sf_evaluate(key->of_row, batch);
	int count = 0;

	sf_group_key_make_words(&key->row.key, vector, batch->selection);
	SF_EACH_ROW(batch->selection, {
		bool is_known = hashes[row] != SF_UNKNOWN_HASH && vector->state[row] == 0;

		hashes[row] = is_known ? mix(hashes[row], key->row.key.words[row]) : SF_UNKNOWN_HASH;
		keys->kept[count] = (SfRow) row;
		count += vector->state[row] != SF_NULL;
	});
	batch->selection = (SfSelection){keys->kept, count};
}

/*
 * Narrows a batch to the rows that some values of the parameters may let pass, and sets their
 * hashes. If computing the parameters can fail, only a row that is sure to come to that gets a
 * known hash.
 */
void
sf_hash_rows_to_keep(SfRescanKeys *keys, SfColumnBatch *batch, uint32 *hashes)
{
	MemoryContext outer = MemoryContextSwitchTo(batch->memory);

	sf_filter_apply(keys->filter, batch);
	SF_EACH_ROW(batch->selection, hashes[row] = keys->keys != NIL && !(keys->parameters_can_fail &&
																	   batch->recheck->has[row]));
	for (int i = 0; i < list_length(keys->keys) && batch->selection.count > 0; i++)
		hash_key(keys, list_nth(keys->keys, i), batch, hashes);
	MemoryContextSwitchTo(outer);
}

/*
 * Computes the value of a Key's parameters. Hashing it is no part of this, as that may run any
 * code.
 */
static void
compute_parameter(void *argument)
{
	Key *key = argument;
	bool is_null;
	Datum value = ExecEvalExpr(key->of_parameter, key->econtext, &is_null);

	sf_vector_fill(key->value, value, is_null, CurrentMemoryContext);
}

/*
 * Returns the hash of the rows that the parameters ask for, or SF_UNKNOWN_HASH if no row can pass
 * because a key is NULL or fails. It may be called only once some row has had a known hash.
 */
uint32
sf_hash_parameters(SfRescanKeys *keys)
{
	MemoryContext outer = MemoryContextSwitchTo(keys->econtext->ecxt_per_tuple_memory);
	uint32 hash = 1;

	for (int i = 0; i < list_length(keys->keys) && hash != SF_UNKNOWN_HASH; i++)
	{
		Key *key = list_nth(keys->keys, i);

		if (!key->is_guarded)
			compute_parameter(key);
		if ((key->is_guarded && !sf_try(compute_parameter, key)) || key->value->state[0] != 0)
			hash = SF_UNKNOWN_HASH;
		else
		{
			sf_group_key_make_words(&key->parameter.key, key->value, sf_all_rows(1));
			hash = mix(hash, key->parameter.key.words[0]);
		}
	}
	MemoryContextSwitchTo(outer);
	ResetExprContext(keys->econtext);
	return hash;
}
