/*
 * page.c
 *		Some rows as one allocation.
 */
#include "postgres.h"

#include "utils/datum.h"
#include "utils/expandeddatum.h"

#include "common/compat.h"
#include "rows/page.h"

/* Can any of a vector's rows have a Datum that is a pointer? */
static bool
has_pointers(const SfVector *vector)
{
	return vector->is_wide || (vector->kind == SF_KIND_DATUM && !vector->by_value);
}

/* Does this row of such a vector? */
SF_INLINE bool
is_pointer(const SfVector *vector, size_t row)
{
	return vector->state[row] == 0 && (!vector->is_wide || vector->displays[row] == SF_BOXED);
}

/* Returns the room that such a Datum takes, and copies it there unless that is NULL. */
static Size
put_datum(const SfVector *vector, Datum value, char *room)
{
	bool is_expanded =
		vector->type_len == -1 && VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value));
	Size size = is_expanded ? EOH_get_flat_size(DatumGetEOHP(value))
							: datumGetSize(value, false, vector->type_len);

	if (room != NULL && is_expanded)
		EOH_flatten_into(DatumGetEOHP(value), room, size);
	else if (room != NULL)
		memcpy(room, DatumGetPointer(value), size);
	return MAXALIGN(size);
}

/* Returns the room that put_column takes. */
static Size
column_size(const SfVector *vector, SfSelection selection)
{
	Size count = MAXALIGN(selection.count);
	Size size = count * (1 + sizeof(int64));

	if (vector->kind == SF_KIND_STRING)
	{
		size += count * sizeof(uint32) + SF_PADDING;
		SF_EACH_ROW(selection, size += vector->state[row] == 0 ? vector->len[row] : 0);
	}
	if (vector->kind == SF_KIND_NUMERIC)
		size += count * (1 + (vector->is_wide ? sizeof(SfWide) : 0));
	if (has_pointers(vector))
		SF_EACH_ROW(selection, if (is_pointer(vector, row)) size +=
							   put_datum(vector, vector->datums[row], NULL));
	return MAXALIGN(size);
}

/* Copies the selected elements of an array to the next free place, and returns that. */
SF_INLINE void *
put_array(char **next, const void *array, Size width, SfSelection selection)
{
	char *copy = *next;
	char *out = copy;

	if (selection.rows[selection.count - 1] - selection.rows[0] == selection.count - 1)
		memcpy(out, (const char *) array + selection.rows[0] * width, selection.count * width);
	else
		SF_EACH_ROW(selection, memcpy(out, (const char *) array + row * width, width);
					out += width);
	*next += MAXALIGN(selection.count) * width;
	return copy;
}

/* Copies what a vector's strings point to. Most are so short that they are read with padding. */
static void
put_strings(SfVector *vector, char *next)
{
	for (int row = 0; row < vector->capacity; row++)
	{
		uint32 len = vector->len[row];

		if (vector->state[row] != 0)
			continue;
		if (len <= 2 * sizeof(int64))
			vector->text[row] = memcpy(next, vector->text[row], 2 * sizeof(int64));
		else
			vector->text[row] = memcpy(next, vector->text[row], len);
		next += len;
	}
}

/* Makes a vector of another's selected rows, whose arrays and values lie from next on. */
static void
put_column(SfVector *vector, const SfVector *source, SfSelection selection, char *next)
{
	*vector = *source;
	vector->capacity = selection.count;
	vector->is_constant = false;
	vector->dictionary = NULL;
	vector->context = NULL;
	vector->state = put_array(&next, source->state, 1, selection);
	if (source->states != 0)
		vector->states = sf_unite_states(source->state, selection);
	if (source->kind == SF_KIND_STRING)
	{
		vector->text = put_array(&next, source->text, sizeof(char *), selection);
		vector->len = put_array(&next, source->len, sizeof(uint32), selection);
		put_strings(vector, next);
		return;
	}
	vector->values = put_array(&next, source->values, sizeof(int64), selection);
	if (source->kind == SF_KIND_NUMERIC)
		vector->displays = put_array(&next, source->displays, 1, selection);
	if (source->is_wide)
		vector->wide = put_array(&next, source->wide, sizeof(SfWide), selection);
	for (int row = 0; has_pointers(vector) && row < selection.count; row++)
		if (is_pointer(vector, row))
		{
			Datum value = vector->datums[row];

			vector->datums[row] = PointerGetDatum(next);
			next += put_datum(vector, value, next);
		}
}

/* Copies at least one row. A column whose vector is NULL is left out, and has no capacity. */
SfVector *
sf_make_page(const SfVector *const *vectors, int ncolumns, SfSelection selection,
			 MemoryContext memory, Size *size)
{
	Size offset = MAXALIGN(ncolumns * sizeof(SfVector));
	Size *sizes = palloc(ncolumns * sizeof(Size));
	SfVector *page;

	*size = offset + SF_PADDING;
	for (int i = 0; i < ncolumns; i++)
		*size += sizes[i] = vectors[i] != NULL ? column_size(vectors[i], selection) : 0;
	page = memset(MemoryContextAllocHuge(memory, *size), 0, offset);
	for (int i = 0; i < ncolumns; offset += sizes[i++])
		if (vectors[i] != NULL)
			put_column(&page[i], vectors[i], selection, (char *) page + offset);
	pfree(sizes);
	return page;
}

#define MOVE(pointer) ((pointer) = (void *) ((uintptr_t) (pointer) + distance))

/* Mends the pointers of a vector whose page has moved. */
static void
move_column(SfVector *vector, uintptr_t distance)
{
	MOVE(vector->state);
	if (vector->kind == SF_KIND_STRING)
	{
		MOVE(vector->text);
		MOVE(vector->len);
		for (int row = 0; row < vector->capacity; row++)
			MOVE(vector->text[row]);
		return;
	}
	MOVE(vector->values);
	if (vector->kind == SF_KIND_NUMERIC)
		MOVE(vector->displays);
	if (vector->is_wide)
		MOVE(vector->wide);
	for (int row = 0; has_pointers(vector) && row < vector->capacity; row++)
		if (is_pointer(vector, row))
			vector->datums[row] = PointerGetDatum(
				(void *) ((uintptr_t) DatumGetPointer(vector->datums[row]) + distance));
}

/* Makes a copy of a page's bytes a page. */
void
sf_page_has_moved(SfVector *page, int ncolumns, uintptr_t old_address)
{
	for (int i = 0; i < ncolumns; i++)
		if (page[i].capacity > 0)
			move_column(&page[i], (uintptr_t) page - old_address);
}
