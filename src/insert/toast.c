/*
 * toast.c
 *		Spares the server from compressing long values where that is bound to fail.
 *
 * pglz spends more on a value that it cannot shorten than all else costs in storing it. A column
 * with the storage EXTERNAL is treated just like one with EXTENDED whose compression has failed. So
 * where failure can be proved for all of a batch, the column is lent that storage for one call of
 * table_multi_insert, in which no user's code runs. The heap gets the bytes that it would anyway.
 *
 * This changes the relation's descriptor, which is the server's. There is no other way: it fetches
 * and toasts anew any value that has been toasted for it.
 */
#include "postgres.h"

#include "access/heaptoast.h"
#include "access/tableam.h"
#include "access/toast_compression.h"
#include "common/pg_lzcompress.h"
#include "utils/rel.h"

#include "insert/rows.h"

/* pglz soon gives up on bytes without any repeat, so a longer value could cost more to test. */
#define MAX_TESTED_SIZE 8192

/* After a batch that has gained nothing, so many are not tested. */
#define BACK_OFF 15

/*
 * Returns true only if pglz cannot save as much of a value as the server asks for. In its format a
 * literal takes 9 bits, and a match of n bytes at least 17. So a match saves at most 10 bits for
 * each of its n - 2 runs of three bytes, and all of those have occurred before. Counting too many
 * such repeats, as a collision or a stale mark does, errs on the safe side.
 */
static bool
pglz_must_fail(const uint8 *bytes, int len)
{
	static uint8 seen[1 << 16];
	static uint8 latest_mark;
	uint8 mark = ++latest_mark;
	int enough_bits = 8 * (len * (100 - PGLZ_strategy_default->min_comp_rate) / 100);
	int nrepeats = 0;
	uint32 run = 0;

	for (int i = 0; i < len; i++)
	{
		uint8 *entry;

		run = (run | bytes[i]) << 8;
		entry = &seen[(run * 0x9E3779B1U) >> 16];
		nrepeats += *entry == mark;
		*entry = mark;
	}
	return 9 * len - 10 * nrepeats >= enough_bits;
}

/* Returns those of a table's columns that the server would compress with pglz. */
static Bitmapset *
pglz_columns(TupleDesc descriptor)
{
	Bitmapset *columns = NULL;

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);
		int method = CompressionMethodIsValid(column->attcompression) ? column->attcompression
																	  : default_toast_compression;

		if (column->attlen == -1 && column->attstorage == TYPSTORAGE_EXTENDED &&
			method == TOAST_PGLZ_COMPRESSION)
			columns = bms_add_member(columns, i);
	}
	return columns;
}

/* Returns the columns of which the server would try to compress long values, and always fail. */
static Bitmapset *
find_incompressible(SfInsertTarget *target, TupleTableSlot **slots)
{
	TupleDesc descriptor = RelationGetDescr(target->info->ri_RelationDesc);
	Bitmapset *columns = pglz_columns(descriptor);
	Bitmapset *with_long_value = NULL;
	Datum *values = palloc(descriptor->natts * sizeof(Datum));
	bool *nulls = palloc(descriptor->natts);

	for (int row = 0; row < target->nwaiting && !bms_is_empty(columns); row++)
	{
		HeapTuple tuple = &((SfWaitingRow *) slots[row])->tuple;

		if (HeapTupleHasExternal(tuple))
			return NULL;
		if (tuple->t_len <= TOAST_TUPLE_THRESHOLD)
			continue;
		heap_deform_tuple(tuple, descriptor, values, nulls);
		for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		{
			const char *value = DatumGetPointer(values[i]);

			if (nulls[i] || VARATT_IS_COMPRESSED(value))
				continue;
			if (VARSIZE_ANY_EXHDR(value) > MAX_TESTED_SIZE ||
				!pglz_must_fail((const uint8 *) VARDATA_ANY(value), (int) VARSIZE_ANY_EXHDR(value)))
				columns = bms_del_member(columns, i);
			else if (!VARATT_IS_SHORT(value))
				with_long_value = bms_add_member(with_long_value, i);
		}
	}
	return bms_intersect(columns, with_long_value);
}

static void
set_storage(TupleDesc descriptor, const Bitmapset *columns, char storage)
{
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		TupleDescAttr(descriptor, i)->attstorage = storage;
}

/* Calls table_multi_insert for a table's waiting rows, in memory that the caller resets. */
void
sf_multi_insert(SfInsertTarget *target, TupleTableSlot **slots, CommandId command, int options)
{
	Relation rel = target->info->ri_RelationDesc;
	TupleDesc descriptor = RelationGetDescr(rel);
	Bitmapset *columns = NULL;

	if (OidIsValid(rel->rd_rel->reltoastrelid) && target->nuntested-- == 0)
	{
		columns = find_incompressible(target, slots);
		target->nuntested = bms_is_empty(columns) ? BACK_OFF : 0;
	}
	if (bms_is_empty(columns))
	{
		table_multi_insert(rel, slots, target->nwaiting, command, options, target->bulk);
		return;
	}

	/* An invalidation in between gives the relation a new descriptor. */
	elog(DEBUG2, "simd_fdw has found %d rows that pglz cannot compress", target->nwaiting);
	PinTupleDesc(descriptor);
	set_storage(descriptor, columns, TYPSTORAGE_EXTERNAL);
	PG_TRY();
	{
		table_multi_insert(rel, slots, target->nwaiting, command, options, target->bulk);
	}
	PG_FINALLY();
	{
		set_storage(descriptor, columns, TYPSTORAGE_EXTENDED);
	}
	PG_END_TRY();
	ReleaseTupleDesc(descriptor);
}
