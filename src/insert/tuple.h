/*
 * tuple.h
 *		Forms heap tuples in place, in one pass.
 *
 * The result is byte for byte what heap_form_tuple makes. That function measures the row, allocates
 * and then fills, asking about each column's type twice; on short rows it costs as much as storing
 * them. The functions are inline because they run once a row.
 */
#ifndef SF_INSERT_TUPLE_H
#define SF_INSERT_TUPLE_H

#include "access/htup_details.h"

#include "common/compat.h"

/* How a column's values are stored in a tuple. */
typedef enum SfStorageKind
{
	SF_STORE_INT32, /* by value, and aligned to its size; likewise the next three */
	SF_STORE_INT64,
	SF_STORE_INT16,
	SF_STORE_CHAR,
	SF_STORE_PACKABLE, /* a varlena that may take a one-byte header */
	SF_STORE_PLAIN,    /* a varlena that may not */
	SF_STORE_FIXED,    /* by reference, with a fixed length */
	SF_STORE_OTHER     /* left to heap_form_tuple */
} SfStorageKind;

typedef struct SfStorage
{
	uint8 kind; /* an SfStorageKind */
	uint8 alignment;
	int16 length;
} SfStorage;

typedef struct SfTupleLayout
{
	int ncolumns;
	Size fixed_room; /* enough for the header, all padding and all values of fixed length */
	SfStorage *columns;
} SfTupleLayout;

extern void sf_tuple_layout_init(SfTupleLayout *layout, TupleDesc desc);
extern void sf_tuple_set_null_bitmap(HeapTupleHeader header, const bool *isnull, int ncolumns);

/* Is any of these flags set? */
static inline bool
sf_any_null(const bool *isnull, int ncolumns)
{
	return ncolumns == 1 ? isnull[0] : memchr(isnull, true, ncolumns) != NULL;
}

/* memcpy, without the call for the short values that most columns hold. */
static pg_attribute_always_inline void
sf_copy_bytes(char *to, const char *from, Size length)
{
	if (length > 16)
		memcpy(to, from, length);
	else if (length >= 8)
	{
		memcpy(to, from, 8);
		memcpy(to + length - 8, from + length - 8, 8);
	}
	else if (length >= 4)
	{
		memcpy(to, from, 4);
		memcpy(to + length - 4, from + length - 4, 4);
	}
	else if (length > 0)
	{
		to[0] = from[0];
		to[length / 2] = from[length / 2];
		to[length - 1] = from[length - 1];
	}
}

/* Writes a varlena and returns its end; NULL if it is a TOAST pointer or exceeds *room. */
static pg_attribute_always_inline char *
sf_put_varlena(char *to, const char *value, const SfStorage *column, bool packable, int64 *room)
{
	Size size;

	if (packable && likely(VARATT_CAN_MAKE_SHORT(value)))
	{
		size = VARATT_CONVERTED_SHORT_SIZE(value);
		if (unlikely((*room -= (int64) size) < 0))
			return NULL;
		SET_VARSIZE_SHORT(to, size);
		sf_copy_bytes(to + 1, VARDATA(value), size - 1);
		return to + size;
	}

	if (VARATT_IS_EXTERNAL(value))
		return NULL;
	size = VARSIZE_ANY(value);
	if ((*room -= (int64) size) < 0)
		return NULL;
	if (!VARATT_IS_SHORT(value))
		to = (char *) TYPEALIGN(column->alignment, to);
	memcpy(to, value, size);
	return to + size;
}

/* Writes a value that is passed in its Datum, and returns its end. */
static pg_attribute_always_inline char *
sf_put_by_value(char *to, Datum value, int length)
{
	to = (char *) TYPEALIGN(length, to);
	store_att_byval(to, value, length);
	return to + length;
}

/* Writes any value and returns its end, or NULL if it cannot. Common kinds come first. */
static pg_attribute_always_inline char *
sf_put_value(char *to, Datum value, const SfStorage *column, uint16 *infomask, int64 *room)
{
	if (column->kind == SF_STORE_INT32)
		return sf_put_by_value(to, value, sizeof(int32));
	if (column->kind == SF_STORE_PACKABLE)
	{
		*infomask |= HEAP_HASVARWIDTH;
		return sf_put_varlena(to, DatumGetPointer(value), column, true, room);
	}

	switch ((SfStorageKind) column->kind)
	{
		case SF_STORE_INT64:
			return sf_put_by_value(to, value, sizeof(int64));
		case SF_STORE_INT16:
			return sf_put_by_value(to, value, sizeof(int16));
		case SF_STORE_CHAR:
			return sf_put_by_value(to, value, sizeof(char));
		case SF_STORE_PLAIN:
			*infomask |= HEAP_HASVARWIDTH;
			return sf_put_varlena(to, DatumGetPointer(value), column, false, room);
		case SF_STORE_FIXED:
			to = (char *) TYPEALIGN(column->alignment, to);
			sf_copy_bytes(to, DatumGetPointer(value), column->length);
			return to + column->length;
		default:
			return NULL;
	}
}

/*
 * Forms a tuple in "space", which must be aligned and zeroed, and returns its length. Returns 0,
 * and leaves the space zeroed, if the row does not fit or needs heap_form_tuple. "isnull" is NULL
 * for a row without nulls.
 */
static pg_attribute_always_inline uint32
sf_tuple_form(const SfTupleLayout *layout, const Datum *values, const bool *isnull, char *space,
			  Size size)
{
	HeapTupleHeader header = (HeapTupleHeader) space;
	const SfStorage *columns = layout->columns;
	int ncolumns = layout->ncolumns;
	Size offset = MAXALIGN(SizeofHeapTupleHeader + (isnull ? BITMAPLEN(ncolumns) : 0));
	int64 room = (int64) size - (int64) layout->fixed_room;
	uint16 infomask = isnull ? HEAP_HASNULL : 0;
	char *to = space + offset;

	if (unlikely(room < 0))
		return 0;
	for (int i = 0; i < ncolumns; i++)
	{
		char *end;

		if (isnull && isnull[i])
			continue;
		end = sf_put_value(to, values[i], &columns[i], &infomask, &room);
		if (unlikely(end == NULL))
		{
			memset(space, 0, to - space);
			return 0;
		}
		to = end;
	}

	if (isnull)
		sf_tuple_set_null_bitmap(header, isnull, ncolumns);
	header->t_infomask = infomask;
	header->t_infomask2 = ncolumns;
	header->t_hoff = offset;
	return to - space;
}

#endif
