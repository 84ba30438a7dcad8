/*
 * convert.c
 *		Converts one column of a scan's batch, once, to a vector or to Datums.
 *
 * For most types the two are the same array. Strings in a vector stay where they are in the file,
 * and numerics are scaled integers. So a column that is only returned goes straight to Datums, and
 * one that an expression has read gets its Datums from the vector. Nothing here raises a value's
 * error.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/uuid.h"

#include "column/numeric.h"
#include "scan/cached_column.h"
#include "scan/column.h"
#include "scan/convert.h"
#include "scan/report.h"

/* Does a vector of this column hold the fields themselves? */
static bool
holds_fields(const SfColumn *column)
{
	return column->is_fast &&
		   (column->vector->type == TEXTOID || column->vector->type == VARCHAROID);
}

/* Strings stay where they are. Only the converter can tell whether a long one fits its type. */
static void
check_widths(SfColumn *column, SfSelection selection)
{
	const uint32 *lens = column->fields.len;
	uint32 longest = 0;

	if (column->typmod < VARHDRSZ)
		return;
	SF_EACH_ROW(selection, longest = Max(longest, lens[row]));
	if (longest > (uint32) (column->typmod - VARHDRSZ))
		sf_convert_fields(column->converter, &column->fields, selection, column->datums);
}

/* Is this a char(1) column in which no field needs padding or checking? */
static bool
are_single_bytes(const SfColumn *column, SfSelection selection)
{
	const uint32 *lens = column->fields.len;
	uint32 differences = 0;

	if (!column->is_fast || column->vector->type != BPCHAROID || column->typmod != VARHDRSZ + 1)
		return false;
	SF_EACH_ROW(selection, differences |= lens[row] ^ 1);
	return differences == 0;
}

/* Converts fields to Datums, and sets the vector from those that the fast path has made. A long
 * numeric may do without. */
static void
convert_through_datums(SfScan *scan, SfColumn *column, SfSelection selection)
{
	SfVector *vector = column->vector;
	const Datum *datums = column->datums;
	SfRow rest[SF_MAX_BATCH_ROWS];

	if (vector->kind == SF_KIND_NUMERIC)
		selection = sf_convert_wide(column->converter, &column->fields, selection, vector, rest);
	if (selection.count == 0)
		return;
	sf_convert_fields(column->converter, &column->fields, selection, column->datums);
	if (datums == vector->datums)
		return;
	SF_EACH_ROW(selection, {
		if (vector->state[row] != 0)
			continue;
		if (vector->type == UUIDOID)
		{
			vector->text[row] = DatumGetPointer(datums[row]);
			vector->len[row] = UUID_LEN;
		}
		else if (vector->kind == SF_KIND_STRING)
		{
			vector->text[row] = VARDATA(DatumGetPointer(datums[row]));
			vector->len[row] = VARSIZE(DatumGetPointer(datums[row])) - VARHDRSZ;
		}
		else
			sf_vector_set_datum(vector, row, datums[row], false, scan->batch.memory);
	});
}

/* Converts numerics. The few that have more than 18 digits make the vector wide. */
static void
convert_numerics(SfScan *scan, SfColumn *column, SfSelection selection)
{
	SfVector *vector = column->vector;
	bool any_declined = sf_convert_scaled(column->converter, &column->fields, selection,
										  vector->values, vector->displays);
	SfRow declined[SF_MAX_BATCH_ROWS];
	int ndeclined = 0;

	vector->states = sf_unite_states(vector->state, selection);
	vector->is_wide = vector->displays_vary = false;
	vector->scale = sf_converter_scale(column->converter);
	if (vector->scale < 0)
		sf_vector_align_scales(vector, selection);
	if (!any_declined)
		return;

	sf_vector_widen(vector, selection);
	SF_EACH_ROW(selection, {
		if (vector->state[row] == SF_PENDING)
		{
			vector->state[row] = 0;
			declined[ndeclined++] = (SfRow) row;
		}
	});
	convert_through_datums(scan, column, (SfSelection){declined, ndeclined});
	sf_vector_finish(vector, selection);
}

/* Fills a column's vector with all that the fast path can convert. */
static void
convert_to_vector(SfScan *scan, SfColumn *column, SfSelection selection)
{
	SfVector *vector = column->vector;

	vector->dictionary = NULL;
	scan->nconverted += selection.count;
	sf_column_extract(scan, column, selection);
	if (column->converter != NULL && sf_converter_is_scalable(column->converter))
	{
		convert_numerics(scan, column, selection);
		return;
	}
	if (holds_fields(column))
		check_widths(column, selection);
	else if (column->converter != NULL && !are_single_bytes(column, selection))
	{
		sf_vector_widen(vector, (SfSelection){0});
		convert_through_datums(scan, column, selection);
		if (vector->kind != SF_KIND_NUMERIC)
			column->datums_number = scan->batch.number;
	}
	vector->states = sf_unite_states(vector->state, selection);
	sf_vector_finish(vector, selection);
}

/*
 * Has the input function convert the pending values, for a reader that is sure to want them all. A
 * bad one stays pending, so that it is reported in its turn.
 */
static void
convert_ahead(SfScan *scan, SfColumn *column, SfSelection selection)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->batch.memory);
	SfVector *vector = column->vector;

	sf_vector_widen(vector, selection);
	SF_EACH_ROW(selection, {
		uint8 state = vector->state[row];
		SfValuePlace place = ((SfValuePlace){scan, column, (int) row, NULL, 0});
		Datum value;

		if ((state & ~SF_NULL) != SF_PENDING || scan->batch.recheck->has[row])
			continue;
		if (!(state & SF_NULL))
		{
			place.text = column->fields.text[row];
			place.len = column->fields.len[row];
		}
		if (sf_convert_in_place(&place, true, &value) != NULL)
			continue;
		scan->nslow++;
		sf_vector_set_datum(vector, row, value, state & SF_NULL, scan->batch.memory);
	});
	vector->states = sf_unite_states(vector->state, selection);
	sf_vector_finish(vector, selection);
	MemoryContextSwitchTo(outer);
}

/* Has the column cache fill a column's vector, if it can. */
static bool
load_from_cache(SfScan *scan, SfColumn *column)
{
	if (scan->cache == NULL || !sf_cached_vector(scan, column))
		return false;
	column->vector_number = column->supplied_number = scan->batch.number;
	return true;
}

/* Returns a column's vector for the batch's selected rows, and converts it if that is not done. */
const SfVector *
sf_column_vector(SfScan *scan, SfColumn *column)
{
	if (column->vector_number == scan->batch.number)
		return column->vector;
	column->vector_number = scan->batch.number;
	if (!load_from_cache(scan, column))
		convert_to_vector(scan, column, scan->batch.selection);
	if ((column->vector->states & SF_PENDING) && scan->reading == SF_READS_ALL_VECTORS)
		convert_ahead(scan, column, scan->batch.selection);
	return column->vector;
}

/*
 * Returns a column's vector with only what the fast path has converted. If any value is pending,
 * the column is converted again for whoever asks next, since only that reader knows which it needs.
 */
const SfVector *
sf_column_fast_vector(SfScan *scan, SfColumn *column)
{
	convert_to_vector(scan, column, scan->batch.selection);
	if (column->vector->states & SF_PENDING)
		column->datums_number = 0;
	else
		column->vector_number = scan->batch.number;
	return column->vector;
}

/* Makes the Datums of numerics from their vector. */
static void
build_numerics(SfScan *scan, SfColumn *column, SfSelection selection)
{
	const SfVector *vector = column->vector;
	MemoryContext outer = MemoryContextSwitchTo(scan->batch.memory);
	char *next = palloc((Size) selection.count * SF_NUMERIC_SIZE);
	bool is_uniform = !vector->is_wide && !vector->displays_vary;

	SF_EACH_ROW(selection, {
		if (vector->state[row] != 0)
			continue;
		column->datums[row] =
			is_uniform ? sf_build_scaled_numeric(vector->values[row], vector->scale, next)
					   : sf_vector_datum(vector, row);
		next += SF_NUMERIC_SIZE;
	});
	MemoryContextSwitchTo(outer);
}

/* Makes Datums from a vector that has no fields behind it. */
static void
build_datums(SfScan *scan, SfColumn *column, SfSelection selection)
{
	MemoryContext outer = MemoryContextSwitchTo(scan->batch.memory);

	SF_EACH_ROW(selection, if (column->vector->state[row] == 0) column->datums[row] =
							   sf_vector_datum(column->vector, row));
	MemoryContextSwitchTo(outer);
}

/*
 * Fills in column->datums for some selected rows, as far as the fast path can, and notes whether
 * any may be pending. Those of earlier calls for the batch may be lost.
 */
void
sf_column_load_datums(SfScan *scan, SfColumn *column, SfSelection selection)
{
	bool has_vector = column->vector_number == scan->batch.number || load_from_cache(scan, column);

	if (has_vector)
		column->any_pending = (column->vector->states & SF_PENDING) != 0;
	if (column->datums_number == scan->batch.number)
		return;
	if (!has_vector)
	{
		sf_column_extract(scan, column, selection);
		column->any_pending = scan->options->default_marker != NULL;
		scan->nconverted += selection.count;
	}
	if (has_vector && column->vector->kind == SF_KIND_NUMERIC)
		build_numerics(scan, column, selection);
	else if (column->supplied_number == scan->batch.number && !holds_fields(column))
	{
		if (column->datums != column->vector->datums)
			build_datums(scan, column, selection);
	}
	else if (column->converter != NULL)
		column->any_pending |=
			sf_convert_fields(column->converter, &column->fields, selection, column->datums);
}
