/*
 * tuple.c
 *		Works out once how each column of a table is stored.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "insert/tuple.h"

/* The kind for a type that is passed by value. */
static SfStorageKind
by_value_kind(int length, int alignment)
{
	if (length != alignment)
		return SF_STORE_OTHER;
	switch (length)
	{
		case sizeof(char):
			return SF_STORE_CHAR;
		case sizeof(int16):
			return SF_STORE_INT16;
		case sizeof(int32):
			return SF_STORE_INT32;
		default:
			return SF_STORE_INT64;
	}
}

/* How this column is stored. */
static SfStorage
column_storage(Form_pg_attribute attribute)
{
	SfStorage storage = {.kind = SF_STORE_OTHER, .length = attribute->attlen};

	/* Rounding 1 up gives the alignment in bytes. */
	storage.alignment = att_align_nominal(1, attribute->attalign);
	if (attribute->attbyval)
		storage.kind = by_value_kind(storage.length, storage.alignment);
	else if (attribute->attlen > 0)
		storage.kind = SF_STORE_FIXED;
	else if (attribute->attlen == -1)
		storage.kind =
			attribute->attstorage == TYPSTORAGE_PLAIN ? SF_STORE_PLAIN : SF_STORE_PACKABLE;
	return storage;
}

/* Prepares to form tuples of this descriptor. */
void
sf_tuple_layout_init(SfTupleLayout *layout, TupleDesc desc)
{
	layout->ncolumns = desc->natts;
	layout->columns = palloc(desc->natts * sizeof(SfStorage));
	layout->fixed_room = MAXALIGN(SizeofHeapTupleHeader + BITMAPLEN(desc->natts));
	for (int i = 0; i < desc->natts; i++)
	{
		SfStorage storage = column_storage(TupleDescAttr(desc, i));

		layout->columns[i] = storage;
		layout->fixed_room += storage.alignment - 1 + Max(storage.length, 0);
	}
}

/* Fills a zeroed null bitmap, in which a set bit means a value. */
void
sf_tuple_set_null_bitmap(HeapTupleHeader header, const bool *isnull, int ncolumns)
{
	for (int first = 0; first < ncolumns; first += BITS_PER_BYTE)
	{
		int count = Min(BITS_PER_BYTE, ncolumns - first);
		unsigned bits = 0;

		for (int i = 0; i < count; i++)
			bits |= (unsigned) !isnull[first + i] << i;
		header->t_bits[first / BITS_PER_BYTE] = bits;
	}
}
