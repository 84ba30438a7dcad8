/*
 * rows.h
 *		A scan's batches as rows in its slot. Values go straight to Datums, with no vector between.
 */
#ifndef SF_SCAN_ROWS_H
#define SF_SCAN_ROWS_H

#include "scan/request.h"

extern TupleTableSlot *sf_scan_next_row(SfScan *scan);
extern TupleTableSlot *sf_scan_fetch_row(SfScan *scan, SfRow row);

/* The rest is for a caller that converts some columns only for rows that pass its conditions. */
typedef struct SfDatumColumn
{
	int index;
	const Datum *values;
	const uint8 *state;
} SfDatumColumn;

/* Columns that are converted together, in the table's order. */
typedef struct SfColumnGroup
{
	SfDatumColumn *columns;
	int count;
	bool any_pending;
} SfColumnGroup;

extern SfColumnGroup sf_column_group(const Bitmapset *columns);
extern TupleTableSlot *sf_scan_slot(const SfScan *scan);
extern void sf_scan_begin_rows(SfScan *scan);
extern void sf_scan_load_group(SfScan *scan, SfColumnGroup *group, SfSelection selection);
extern bool sf_scan_confirm_row(SfScan *scan, SfRow row);
extern bool sf_scan_store_group(SfScan *scan, const SfColumnGroup *group, SfRow row);

/* Does what sf_scan_store_group does, for a group in which nothing is pending. */
static inline void
sf_copy_group(const SfColumnGroup *group, SfRow row, TupleTableSlot *slot)
{
	Datum *values = slot->tts_values;
	bool *nulls = slot->tts_isnull;

	for (const SfDatumColumn *column = group->columns, *end = column + group->count; column < end;
		 column++)
	{
		int index = column->index;

		values[index] = column->values[row];
		nulls[index] = column->state[row] & SF_NULL;
	}
}

#endif
