/*
 * vector.c
 *		A batch of values in the form in which filters and aggregates work on them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/uuid.h"

#include "column/numeric.h"
#include "expr/vector.h"
#include "scan/column.h"

/* How a type's values are held, if they can be. */
SfKind
sf_kind_of(Oid type)
{
	switch (type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return SF_KIND_INTEGER;
		case BOOLOID:
			return SF_KIND_BOOL;
		case DATEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return SF_KIND_TIME;
		case NUMERICOID:
			return SF_KIND_NUMERIC;
		case FLOAT4OID:
		case FLOAT8OID:
			return SF_KIND_FLOAT;
		case UUIDOID:
			return SF_KIND_UUID;
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
			return SF_KIND_TEXT;
		default:
			return SF_KIND_NONE;
	}
}

/* A walker that finds what depends on the row, or runs a plan each time. */
static bool
varies(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var) || IsA(node, PlaceHolderVar) || IsA(node, SubPlan) ||
		IsA(node, AlternativeSubPlan) || IsA(node, CurrentOfExpr))
		return true;
	return expression_tree_walker(node, varies, context);
}

/* Has an expression one value throughout a scan? */
bool
sf_is_scan_constant(Node *expression)
{
	return !varies(expression, NULL) && !contain_volatile_functions(expression);
}

/* A vector for a column that the scan has, and that has a fast converter. */
SfVector *
sf_vector_create(SfScan *scan, const Var *variable)
{
	SfVector *vector = palloc0(sizeof(SfVector));
	SfColumn *column = sf_column_create(scan, variable->varattno - 1, false);

	vector->type = variable->vartype;
	vector->kind = sf_kind_of(variable->vartype);
	vector->column = column;
	vector->values = (int64 *) column->values;
	vector->fields = column->fields;
	vector->width = variable->vartypmod >= VARHDRSZ ? (uint32) (variable->vartypmod - VARHDRSZ)
													: (uint32) MaxAllocSize - VARHDRSZ;
	if (vector->kind == SF_KIND_NUMERIC)
		vector->scale = sf_converter_scale(column->converter);
	if (vector->scale < 0)
		vector->displays = palloc0(scan->reader->max_rows);
	return vector;
}

/* Brings numerics that each have their own scale to the largest of them. */
static void
align_scales(SfVector *vector, SfSelection selection)
{
	uint8 *states = vector->fields.state;
	uint8 *displays = vector->displays;
	int64 *values = vector->values;
	int scale = 0;

	SF_EACH_ROW(selection, {
		if (states[row] == 0 && displays[row] > SF_MAX_SCALED_DIGITS)
			states[row] = SF_PENDING;
		if (states[row] != 0)
			values[row] = displays[row] = 0;
		scale = Max(scale, displays[row]);
	});
	SF_EACH_ROW(selection, {
		if (pg_mul_s64_overflow(values[row], (int64) sf_powers_of_ten[scale - displays[row]],
								&values[row]))
			states[row] = SF_PENDING;
	});
	vector->scale = scale;
}

/* Strings stay where they are. Only the converter can tell whether a long one fits its type. */
static void
check_widths(SfVector *vector, SfSelection selection)
{
	const uint32 *lens = vector->fields.len;
	uint32 longest = 0;

	SF_EACH_ROW(selection, longest = Max(longest, lens[row]));
	if (longest > vector->width)
		sf_convert_fields(vector->column->converter, &vector->fields, selection,
						  vector->column->values);
}

/* Converts fields of the types whose Datums hold all that is needed. */
static void
convert_datums(SfVector *vector, SfSelection selection)
{
	Datum *datums = vector->column->values;

	sf_convert_fields(vector->column->converter, &vector->fields, selection, datums);
	if (vector->type == FLOAT4OID)
		SF_EACH_ROW(selection, vector->reals[row] = DatumGetFloat4(datums[row]));
	if (vector->kind == SF_KIND_UUID)
		SF_EACH_ROW(selection, {
			vector->fields.text[row] = DatumGetPointer(datums[row]);
			vector->fields.len[row] = UUID_LEN;
		});
}

/* The union of count states. */
static uint8
unite_states(const uint8 *states, int count)
{
	uint64 all = 0;
	int i = 0;

	for (uint64 word; i + (int) sizeof(word) <= count; i += sizeof(word))
	{
		memcpy(&word, states + i, sizeof(word));
		all |= word;
	}
	for (; i < count; i++)
		all |= states[i];
	all |= all >> 32;
	all |= all >> 16;
	return (uint8) (all | all >> 8);
}

/* Reads a column for some rows of the batch, and doubts those that the fast path declines. */
void
sf_vector_load(SfScan *scan, SfVector *vector, SfSelection selection, SfDoubts *doubts)
{
	SfColumn *column = vector->column;
	uint8 *states = vector->fields.state;

	column->file_text = scan->columns[column->index]->file_text;
	column->file_text_len = scan->columns[column->index]->file_text_len;
	memset(states, 0, scan->reader->batch.nrows);
	sf_column_extract(scan, column, selection);

	if (vector->kind == SF_KIND_TEXT)
		check_widths(vector, selection);
	else if (vector->kind == SF_KIND_NUMERIC)
		sf_convert_scaled(column->converter, &vector->fields, selection, vector->values,
						  vector->displays);
	else
		convert_datums(vector, selection);
	if (vector->displays != NULL)
		align_scales(vector, selection);

	vector->states = unite_states(states, scan->reader->batch.nrows);
	if (vector->states & SF_PENDING)
		SF_EACH_ROW(selection, if (states[row] & SF_PENDING) sf_doubt_row(doubts, row));
}

/* The Datum for one of a vector's strings, in the current memory context. */
Datum
sf_vector_string(const SfVector *vector, const char *text, uint32 len)
{
	if (vector->kind == SF_KIND_UUID)
		return PointerGetDatum(memcpy(palloc(UUID_LEN), text, UUID_LEN));
	if (vector->type == BPCHAROID)
		return sf_convert_value(vector->column->converter, text, len);
	return PointerGetDatum(cstring_to_text_with_len(text, (int) len));
}

/* The Datum for a vector's word. A numeric's digits past its display scale are zeros. */
Datum
sf_word_datum(Oid type, int64 word, int scale, int display)
{
	double real;

	memcpy(&real, &word, sizeof(real));
	if (type == FLOAT4OID)
		return Float4GetDatum((float) real);
	if (type != NUMERICOID)
		return Int64GetDatum(word);
	if (scale > display)
		word = scale - display > SF_MAX_SCALED_DIGITS
				   ? 0
				   : word / (int64) sf_powers_of_ten[scale - display];
	return sf_numeric_from_scaled(word, display);
}
