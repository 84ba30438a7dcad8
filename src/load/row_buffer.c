/*
 * row_buffer.c
 *		Rows of a load's source that have been read and not yet inserted or rejected.
 *
 * A row is read at least twice, to screen it and to insert it. So it is kept as an array of Datums
 * rather than as a tuple, which would have to be formed once and taken apart each time.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "common/compat.h"
#include "load/row_buffer.h"

#define BLOCK_SIZE ((Size) 256 * 1024)

/* Creates a buffer in the current memory context, for rows of which only some columns are set. */
SfRowBuffer *
sf_row_buffer_create(TupleDesc descriptor, const Bitmapset *columns)
{
	SfRowBuffer *buffer = palloc0(sizeof(SfRowBuffer));

	buffer->descriptor = descriptor;
	buffer->context = CurrentMemoryContext;
	buffer->large_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw rows", ALLOCSET_DEFAULT_SIZES);
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		if (!TupleDescAttr(descriptor, i)->attbyval)
			buffer->by_reference = lappend_int(buffer->by_reference, i);
	return buffer;
}

/* Returns aligned space that lasts until the buffer is cleared. */
static inline void *
reserve(SfRowBuffer *buffer, Size size)
{
	size = MAXALIGN(size);
	buffer->size += size;
	if (unlikely(size > buffer->left))
	{
		if (size > BLOCK_SIZE / 8)
			return MemoryContextAllocHuge(buffer->large_context, size);
		if (buffer->nused == list_length(buffer->blocks))
			buffer->blocks = lappend(buffer->blocks, palloc(BLOCK_SIZE));
		buffer->next = list_nth(buffer->blocks, buffer->nused++);
		buffer->left = BLOCK_SIZE;
	}
	buffer->next += size;
	buffer->left -= size;
	return buffer->next - size;
}

/* Copies a value that is passed by reference. Only a column's default can be external. */
static inline Datum
copy_value(SfRowBuffer *buffer, Datum value, int typlen)
{
	const void *bytes = DatumGetPointer(value);
	Size size;

	if (typlen == -1 && unlikely(VARATT_IS_EXTERNAL(bytes)))
		bytes = PG_DETOAST_DATUM(value);
	size = typlen == -1 ? VARSIZE_ANY(bytes) : datumGetSize(value, false, typlen);
	return PointerGetDatum(memcpy(reserve(buffer, size), bytes, size));
}

/* Adds a copy of the row in a virtual slot, and of its record, which may be NULL. */
void
sf_row_buffer_add(SfRowBuffer *buffer, TupleTableSlot *slot, int64 line, const char *record,
				  size_t record_len)
{
	MemoryContext outer = MemoryContextSwitchTo(buffer->context);
	int count = buffer->descriptor->natts;
	SfBufferedRow *row =
		reserve(buffer, sizeof(SfBufferedRow) + count * (sizeof(Datum) + sizeof(bool)));
	ListCell *cell;

	*row = (SfBufferedRow){.line = line, .record_len = (uint32) record_len};
	if (record != NULL)
		row->record = memcpy(reserve(buffer, record_len), record, record_len);
	memcpy(row->values, slot->tts_values, count * sizeof(Datum));
	memcpy(row->values + count, slot->tts_isnull, count * sizeof(bool));
	foreach (cell, buffer->by_reference)
	{
		int i = lfirst_int(cell);

		if (!slot->tts_isnull[i])
			row->values[i] =
				copy_value(buffer, row->values[i], TupleDescAttr(buffer->descriptor, i)->attlen);
	}
	buffer->rows = lappend(buffer->rows, row);
	MemoryContextSwitchTo(outer);
}

/* Forgets all rows. */
void
sf_row_buffer_clear(SfRowBuffer *buffer)
{
	list_free(buffer->rows);
	buffer->rows = NIL;
	buffer->size = buffer->left = 0;
	buffer->nused = 0;
	MemoryContextReset(buffer->large_context);
}
