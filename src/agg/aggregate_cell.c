/*
 * aggregate_cell.c
 *		One aggregate's state in each group.
 *
 * Of two equal values that look different, such as 1.0 and 1.00, min and max keep the later, as the
 * server's do.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "common/int.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/float.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/varlena.h"

#include "agg/aggregate_cell.h"
#include "column/numeric.h"

/* The cell of a row's group, in a function that has table and offset. */
#define CELL(row) ((SfCell *) ((char *) table->of_row[row] + offset))

/* What an aggregate is, if it is one of the server's own that we can compute. */
SfFunction
sf_function_of(const Aggref *call)
{
	const char *name = call->aggfnoid < FirstGenbkiObjectId ? get_func_name(call->aggfnoid) : "";
	Oid type = list_length(call->aggargtypes) == 1 ? linitial_oid(call->aggargtypes) : InvalidOid;
	SfKind kind = sf_kind_of(type);
	bool is_exact = kind == SF_KIND_INTEGER || kind == SF_KIND_NUMERIC;

	if (call->aggdistinct != NIL || call->aggorder != NIL || call->aggfilter != NULL)
		return SF_FUNCTION_UNKNOWN;
	if (strcmp(name, "count") == 0)
		return SF_FUNCTION_COUNT;
	if (strcmp(name, "sum") == 0 && (is_exact || kind == SF_KIND_FLOAT))
		return is_exact ? SF_FUNCTION_SUM : SF_FUNCTION_FLOAT_SUM;
	if (strcmp(name, "avg") == 0 && is_exact)
		return SF_FUNCTION_AVG;
	if (!is_exact && kind != SF_KIND_FLOAT && kind != SF_KIND_TIME &&
		(type != TEXTOID || !OidIsValid(call->inputcollid)))
		return SF_FUNCTION_UNKNOWN;
	if (strcmp(name, "min") == 0)
		return SF_FUNCTION_MIN;
	return strcmp(name, "max") == 0 ? SF_FUNCTION_MAX : SF_FUNCTION_UNKNOWN;
}

/* Sets an accumulator up for an aggregate that the planner has accepted. */
void
sf_accumulator_init(SfAccumulator *accumulator, const Aggref *call, SfTerms *terms)
{
	*accumulator = (SfAccumulator){
		.function = sf_function_of(call), .type = call->aggtype, .collation = call->inputcollid};
	if (call->args != NIL)
	{
		Expr *argument = linitial_node(TargetEntry, call->args)->expr;

		accumulator->vector = sf_terms_add(terms, argument);
		accumulator->argument = ExecInitExpr(argument, terms->scan->request.node);
	}
}

/* Gives an accumulator one of each group's cells. An extreme starts where any value replaces it. */
void
sf_accumulator_place(SfAccumulator *accumulator, SfGroups *table, int number)
{
	bool is_min = accumulator->function == SF_FUNCTION_MIN;
	SfCell *cell;

	accumulator->offset = table->state_offset + number * sizeof(SfCell);
	cell = (SfCell *) (table->initial + accumulator->offset);
	if (!is_min && accumulator->function != SF_FUNCTION_MAX)
		return;
	if (accumulator->vector->kind == SF_KIND_FLOAT)
		cell->real = is_min ? get_float8_nan() : -get_float8_infinity();
	else if (accumulator->vector->kind != SF_KIND_TEXT)
		cell->value = is_min ? PG_INT64_MAX : PG_INT64_MIN;
}

/* Adds to a sum that wraps around, and counts how often it does. */
SF_INLINE void
add(int64 *sum, int32 *carry, int64 value)
{
	int64 result;

	if (unlikely(__builtin_add_overflow(*sum, value, &result)))
		*carry += value < 0 ? -1 : 1;
	*sum = result;
}

/* The loops for sums of integers and numerics. */
static void
add_exactly(const SfVector *vector, SfGroups *table, Size offset, SfSelection selection)
{
	const int64 *values = vector->values;

	if (table->nkeys == 0)
	{
		int64 sum = CELL(0)->value;

		SF_EACH_ROW(selection, add(&sum, &CELL(0)->carry, values[row]));
		CELL(0)->value = sum;
	}
	else
		SF_EACH_ROW(selection, SfCell *cell = CELL(row);
					add(&cell->value, &cell->carry, values[row]));
	if (vector->displays != NULL)
		SF_EACH_ROW(selection, CELL(row)->display = Max(CELL(row)->display, vector->displays[row]));
}

/* Adds to a float sum, with the server's rounding and its error for an overflow. */
SF_INLINE void
add_float(SfAccumulator *accumulator, double value)
{
	if (!accumulator->has_total)
		accumulator->total = value;
	else if (accumulator->type == FLOAT4OID)
		accumulator->total = float4_pl((float) accumulator->total, (float) value);
	else
		accumulator->total = float8_pl(accumulator->total, value);
	accumulator->has_total = true;
}

/* The loop for float sums. */
static void
add_floats(SfAccumulator *accumulator, SfSelection selection)
{
	const uint8 *states = accumulator->vector->fields.state;
	const double *reals = accumulator->vector->reals;
	SfAccumulator local = *accumulator; /* stays in registers */

	SF_EACH_ROW(selection, if (states[row] == 0) add_float(&local, reals[row]));
	*accumulator = local;
}

/* The loops for the extremes of numbers and times, compiled for min and for max. */
SF_INLINE void
keep_numbers(const SfVector *vector, bool is_min, SfGroups *table, Size offset,
			 SfSelection selection)
{
	const uint8 *states = vector->fields.state;
	const uint8 *displays = vector->displays;
	const int64 *values = vector->values;
	const double *reals = vector->reals;

	if (vector->kind == SF_KIND_FLOAT)
	{
		SF_EACH_ROW(selection, {
			if (states[row] == 0 && (is_min ? float8_le(reals[row], CELL(row)->real)
											: float8_ge(reals[row], CELL(row)->real)))
				CELL(row)->real = reals[row];
		});
		return;
	}
	SF_EACH_ROW(selection, {
		SfCell *cell = CELL(row);

		if ((is_min ? values[row] <= cell->value : values[row] >= cell->value) && states[row] == 0)
		{
			cell->value = values[row];
			cell->display = displays != NULL ? displays[row] : 0;
		}
	});
}

/* Offers a string to a cell. */
static void
keep_string(const SfAccumulator *accumulator, SfCell *cell, const char *string, uint32 len,
			MemoryContext context)
{
	if (cell->string != NULL)
	{
		int order = varstr_cmp(string, (int) len, VARDATA(cell->string),
							   (int) (VARSIZE(cell->string) - VARHDRSZ), accumulator->collation);

		if (accumulator->function == SF_FUNCTION_MIN ? order > 0 : order < 0)
			return;
	}
	if (cell->string == NULL)
		cell->string = MemoryContextAlloc(context, VARHDRSZ + len);
	else if (VARSIZE(cell->string) < VARHDRSZ + len)
		cell->string = repalloc(cell->string, VARHDRSZ + len);
	SET_VARSIZE(cell->string, VARHDRSZ + len);
	memcpy(VARDATA(cell->string), string, len);
}

/* The loops for min and max. */
static void
keep_extremes(const SfAccumulator *accumulator, SfGroups *table, SfSelection selection)
{
	SfFields fields = accumulator->vector->fields;
	Size offset = accumulator->offset;

	if (accumulator->vector->kind == SF_KIND_TEXT)
	{
		SF_EACH_ROW(selection, {
			if (fields.state[row] == 0)
				keep_string(accumulator, CELL(row), fields.text[row], fields.len[row],
							table->strings);
		});
	}
	else if (accumulator->function == SF_FUNCTION_MIN)
		keep_numbers(accumulator->vector, true, table, offset, selection);
	else
		keep_numbers(accumulator->vector, false, table, offset, selection);
}

/* Takes in some rows whose groups have been found. Groups count rows, so cells count only NULLs. */
void
sf_accumulate(SfAccumulator *accumulator, SfGroups *table, SfSelection selection)
{
	const SfVector *vector = accumulator->vector;
	Size offset = accumulator->offset;

	if (vector == NULL)
		return;
	accumulator->scale = vector->scale;
	if (vector->states & SF_NULL)
		SF_EACH_ROW(selection, CELL(row)->nnulls += vector->fields.state[row]);

	if (accumulator->function == SF_FUNCTION_SUM)
		add_exactly(vector, table, offset, selection);
	else if (accumulator->function == SF_FUNCTION_FLOAT_SUM)
		add_floats(accumulator, selection);
	else if (accumulator->function != SF_FUNCTION_COUNT)
		keep_extremes(accumulator, table, selection);
}

/* A sum that has outgrown 64 bits. */
static Datum
wide_sum(const SfCell *cell, int scale, int display)
{
	Datum carried = DirectFunctionCall2(
		numeric_mul, sf_numeric_from_scaled(cell->carry * (INT64CONST(1) << 32), scale),
		sf_numeric_from_scaled(INT64CONST(1) << 32, 0));
	Datum sum =
		DirectFunctionCall2(numeric_add, carried, sf_numeric_from_scaled(cell->value, scale));

	return DirectFunctionCall2(numeric_trunc, sum, Int32GetDatum(display));
}

/* The aggregate of a group's rows. Only the last group of all has a float sum. */
Datum
sf_result_of_group(const SfAccumulator *accumulator, const SfGroup *group, bool is_last,
				   bool *is_null)
{
	const SfCell *cell = (const SfCell *) ((const char *) group + accumulator->offset);
	int display;

	*is_null = false;
	if (accumulator->function == SF_FUNCTION_COUNT)
		return Int64GetDatum(group->nrows - cell->nnulls);
	if (accumulator->function == SF_FUNCTION_FLOAT_SUM)
	{
		*is_null = !is_last || !accumulator->has_total;
		return accumulator->type == FLOAT4OID ? Float4GetDatum((float) accumulator->total)
											  : Float8GetDatum(accumulator->total);
	}

	*is_null = group->nrows == cell->nnulls;
	if (*is_null)
		return (Datum) 0;
	if (accumulator->type == TEXTOID)
		return PointerGetDatum(cell->string);
	display = accumulator->vector->displays != NULL ? cell->display : accumulator->scale;
	if (cell->carry != 0)
		return wide_sum(cell, accumulator->scale, display);
	return sf_word_datum(accumulator->type, cell->value, accumulator->scale, display);
}

/* An integer or a numeric, in the type of its sum. */
static Datum
widen(Datum value, Oid type)
{
	if (type == INT8OID)
		return sf_numeric_from_scaled(DatumGetInt64(value), 0);
	if (type == NUMERICOID)
		return value;
	return Int64GetDatum(type == INT2OID ? DatumGetInt16(value) : DatumGetInt32(value));
}

/* The aggregate of the one row in econtext, whose argument the executor works out. */
Datum
sf_result_of_row(SfAccumulator *accumulator, ExprContext *econtext, bool *is_null)
{
	bool is_missing;
	Datum value;

	*is_null = false;
	if (accumulator->argument == NULL)
		return Int64GetDatum(1);
	value = ExecEvalExpr(accumulator->argument, econtext, &is_missing);
	*is_null = is_missing && accumulator->function != SF_FUNCTION_COUNT;
	if (accumulator->function == SF_FUNCTION_COUNT || is_missing)
		return Int64GetDatum(!is_missing);
	if (accumulator->function == SF_FUNCTION_SUM)
		return widen(value, exprType((Node *) accumulator->argument->expr));
	if (accumulator->function == SF_FUNCTION_FLOAT_SUM)
	{
		add_float(accumulator,
				  accumulator->type == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value));
		*is_null = true;
	}
	return value;
}
