/*
 * row_store.c
 *		Rows in memory.
 *
 * A row's columns lie together, so that fetching it from among millions costs one miss of the cache
 * and not one for each column. Strings have SF_PADDING on both sides, so vectors point to them.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "common/compat.h"
#include "rows/row_store.h"

/*
 * A tag below FIRST_VALUE_TAG is a state. With the state zero, the word is a value of a fixed size,
 * a Datum, or the address of a long string, whose length comes before it.
 */
#define FIRST_VALUE_TAG 16

/* This plus a string's length. The word holds the string if it fits, and else its address. */
#define STRING_TAG FIRST_VALUE_TAG
#define MAX_TAGGED_LEN (PG_UINT8_MAX - STRING_TAG)

/* These plus a numeric's display scale. The word is the number at that scale, or its address. */
#define NARROW_TAG FIRST_VALUE_TAG
#define WIDE_TAG (NARROW_TAG + 128)

#define MAX_PAGE_SIZE ((Size) 16 * 1024)
#define FIRST_BLOCK_SIZE ((Size) 2048)
#define MAX_BLOCK_SIZE ((Size) 1024 * 1024)

typedef union Word
{
	int64 value;
	Datum datum;
	char *address;
	char text[sizeof(int64)];
} Word;

/* Where a column is in every row. */
typedef struct Place
{
	Size tag;
	Size word;
} Place;

#define TAG(stored, place) (((uint8 *) (stored))[(place).tag])
#define WORD(stored, place) ((Word *) ((char *) (stored) + (place).word))

SF_INLINE Place
place_of(const SfRowStore *store, int column)
{
	return (Place){store->tag_offset + column, store->word_offset + column * sizeof(Word)};
}

/* Creates an empty store in the current memory context. The caller has own_size bytes of a row. */
SfRowStore *
sf_row_store_create(int ncolumns, Size own_size)
{
	SfRowStore *store = palloc0(sizeof(SfRowStore));

	store->tag_offset = own_size;
	store->word_offset = MAXALIGN(Max(own_size + ncolumns, 1));
	store->row_size = store->word_offset + ncolumns * sizeof(Word);
	store->page_bits = pg_leftmost_one_pos64(Max(MAX_PAGE_SIZE / store->row_size, 1));
	store->context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw rows", ALLOCSET_SMALL_SIZES);
	return store;
}

/* Forgets all rows, and frees their memory. */
void
sf_row_store_clear(SfRowStore *store)
{
	MemoryContextReset(store->context);
	store->count = 0;
	store->left = store->block_size = 0;
}

/* Returns the memory that the rows take. */
Size
sf_row_store_size(const SfRowStore *store)
{
	return MemoryContextMemAllocated(store->context, false);
}

static char *
allocate_padded(const SfRowStore *store, Size size)
{
	return (char *) MemoryContextAllocHuge(store->context, size + 2 * (Size) SF_PADDING) +
		   SF_PADDING;
}

static pg_noinline void
add_page(SfRowStore *store)
{
	Size npages = store->count >> store->page_bits;

	if (npages == 0)
		store->pages = MemoryContextAlloc(store->context, sizeof(char *));
	else if ((npages & (npages - 1)) == 0)
		store->pages = repalloc_huge(store->pages, 2 * npages * sizeof(char *));
	store->pages[npages] = allocate_padded(store, store->row_size << store->page_bits);
}

/* Returns the address that the next row will have. */
SF_INLINE void *
next_row(SfRowStore *store)
{
	if (unlikely((store->count & ((1U << store->page_bits) - 1)) == 0))
		add_page(store);
	return sf_stored_row(store, store->count);
}

/* Adds a row whose columns are not set for each selected one, a page at a time. */
SF_INLINE void
add_rows(SfRowStore *store, SfSelection left, void **rows)
{
	uint32 page_rows = 1U << store->page_bits;
	Size row_size = store->row_size;

	while (left.count > 0)
	{
		uint32 used = store->count & (page_rows - 1);
		SfSelection part = {left.rows, Min(left.count, (int) (page_rows - used))};
		char *next = next_row(store);

		SF_EACH_ROW(part, rows[row] = next; next += row_size);
		store->count += part.count;
		left = (SfSelection){left.rows + part.count, left.count - part.count};
	}
}

static pg_noinline void
add_block(SfRowStore *store, Size size)
{
	store->block_size =
		Min(Max(store->block_size + store->block_size / 4, FIRST_BLOCK_SIZE), MAX_BLOCK_SIZE);
	store->left = Max(size, store->block_size - 2 * (Size) SF_PADDING);
	store->next = allocate_padded(store, store->left);
}

/* Returns room for what does not fit a word. A block starts with any alignment that is asked. */
SF_INLINE char *
allocate(SfRowStore *store, Size size, Size alignment)
{
	Size gap = -(uintptr_t) store->next & (alignment - 1);

	if (unlikely(gap + size > store->left))
	{
		add_block(store, size);
		gap = 0;
	}
	store->next += gap + size;
	store->left -= gap + size;
	return store->next - size;
}

/* Each of these sets a word, and returns its tag. */
SF_INLINE uint8
put_string(SfRowStore *store, Word *word, const char *text, uint32 len)
{
	if (len <= sizeof(Word))
		memcpy(word, text, sizeof(Word));
	else if (len <= MAX_TAGGED_LEN)
		word->address = memcpy(allocate(store, len, 1), text, len);
	else
	{
		char *copy = memcpy(allocate(store, sizeof(len) + len, 1), &len, sizeof(len));

		word->address = memcpy(copy + sizeof(len), text, len);
		return 0;
	}
	return (uint8) (STRING_TAG + len);
}

SF_INLINE uint8
put_datum(SfRowStore *store, Word *word, Datum value, bool by_value, int type_len)
{
	const char *bytes = DatumGetPointer(value);

	if (by_value)
		word->datum = value;
	else if (type_len == -1 && unlikely(VARATT_IS_EXTERNAL(bytes)))
	{
		MemoryContext outer = MemoryContextSwitchTo(store->context);

		word->datum = datumCopy(value, false, type_len);
		MemoryContextSwitchTo(outer);
	}
	else
	{
		Size size = type_len == -1 ? VARSIZE_ANY(bytes) : datumGetSize(value, false, type_len);

		word->datum = PointerGetDatum(memcpy(allocate(store, size, MAXIMUM_ALIGNOF), bytes, size));
	}
	return 0;
}

SF_INLINE uint8
put_numeric(SfRowStore *store, Word *word, const SfVector *vector, size_t row)
{
	SfNumber number;

	if (!sf_vector_number(vector, row, &number))
		return put_datum(store, word, vector->datums[row], false, vector->type_len);
	if (number.scale > number.display)
		number.value = number.scale - number.display > SF_NARROW_DIGITS
						   ? 0
						   : (int64) number.value / sf_narrow_power(number.scale - number.display);
	if (likely(sf_fits_narrow(number.value)))
	{
		word->value = (int64) number.value;
		return (uint8) (NARROW_TAG + number.display);
	}
	word->address = memcpy(allocate(store, sizeof(SfWide), 1), &number.value, sizeof(SfWide));
	return (uint8) (WIDE_TAG + number.display);
}

static void
put_column(SfRowStore *store, Place place, const SfVector *vector, SfSelection selection,
		   void *const *rows)
{
	SfRow filled_rows[SF_MAX_BATCH_ROWS];
	SfSelection filled = sf_rows_with_value(vector, selection, filled_rows);
	const int64 *values = vector->values;

	if (filled.count < selection.count)
		SF_EACH_ROW(selection, TAG(rows[row], place) = vector->state[row]);
#define PUT_EACH(tag)                                                                              \
	SF_EACH_ROW(filled, {                                                                          \
		void *stored = rows[row];                                                                  \
		Word *word = WORD(stored, place);                                                          \
                                                                                                   \
		TAG(stored, place) = (tag);                                                                \
	})
	switch (vector->kind)
	{
		case SF_KIND_STRING:
			PUT_EACH(put_string(store, word, vector->text[row], vector->len[row]));
			break;
		case SF_KIND_NUMERIC:
			PUT_EACH(put_numeric(store, word, vector, row));
			break;
		case SF_KIND_DATUM:
			PUT_EACH(
				put_datum(store, word, vector->datums[row], vector->by_value, vector->type_len));
			break;
		default:
			SF_EACH_ROW(filled, WORD(rows[row], place)->value = values[row];
						TAG(rows[row], place) = 0);
	}
#undef PUT_EACH
}

/* Adds copies of the selected rows, given a vector for each column, and sets their addresses. */
void
sf_row_store_add(SfRowStore *store, const SfVector *const *vectors, int ncolumns,
				 SfSelection selection, void **rows)
{
	Assert(store->count < SF_MAX_STORED_ROWS);
	add_rows(store, selection, rows);
	for (int i = 0; i < ncolumns; i++)
		put_column(store, place_of(store, i), vectors[i], selection, rows);
}

/* Adds a copy of a row of Datums, and returns its address. See sf_stored_datums. */
void *
sf_row_store_add_datums(SfRowStore *store, TupleDesc descriptor, const Datum *values,
						const bool *is_null)
{
	void *stored = next_row(store);

	store->count++;
	memcpy(sf_stored_nulls(store, stored), is_null, descriptor->natts * sizeof(bool));
	memcpy(sf_stored_datums(store, stored), values, descriptor->natts * sizeof(Datum));
	for (int i = 0; i < descriptor->natts; i++)
		if (!is_null[i] && !TupleDescAttr(descriptor, i)->attbyval)
			put_datum(store, WORD(stored, place_of(store, i)), values[i], false,
					  TupleDescAttr(descriptor, i)->attlen);
	return stored;
}

/* Finds the addresses of rows by their numbers, and has the processor fetch those rows. */
void
sf_row_store_locate(const SfRowStore *store, const uint32 *numbers, SfSelection selection,
					void **rows)
{
	SF_EACH_ROW(selection, rows[row] = sf_stored_row(store, numbers[row]);
				__builtin_prefetch(rows[row]));
}

static void
load_strings(Place place, void *const *rows, SfSelection filled, SfVector *vector)
{
	SF_EACH_ROW(filled, {
		const Word *word = WORD(rows[row], place);
		uint32 len = TAG(rows[row], place) - (uint32) STRING_TAG;

		if (unlikely(len > MAX_TAGGED_LEN))
			memcpy(&len, word->address - sizeof(len), sizeof(len));
		vector->text[row] = len <= sizeof(Word) ? word->text : word->address;
		vector->len[row] = len;
	});
}

/* If all numerics are narrow, they need not pass through the wide form. */
static void
load_numerics(Place place, void *const *rows, SfSelection filled, SfVector *vector)
{
	uint8 all = 0;

	SF_EACH_ROW(filled, {
		vector->values[row] = WORD(rows[row], place)->value;
		all |= vector->displays[row] = TAG(rows[row], place) - NARROW_TAG;
	});
	if (all < WIDE_TAG - NARROW_TAG)
	{
		sf_vector_align_scales(vector, filled);
		return;
	}
	SF_EACH_ROW(filled, {
		const Word *word = WORD(rows[row], place);
		int tag = TAG(rows[row], place);

		vector->wide[row] = word->value;
		if (tag == 0)
		{
			vector->datums[row] = word->datum;
			vector->displays[row] = SF_BOXED;
		}
		else if (tag >= WIDE_TAG)
		{
			memcpy(&vector->wide[row], word->address, sizeof(SfWide));
			vector->displays[row] = (uint8) (tag - WIDE_TAG);
		}
	});
	sf_vector_finish(vector, filled);
}

/*
 * Fills a vector with a column of some rows, where a NULL address stands for a row of NULLs. The
 * values last until the store is cleared.
 */
void
sf_row_store_load(const SfRowStore *store, int column, void *const *rows, SfSelection selection,
				  SfVector *vector)
{
	Place place = place_of(store, column);
	SfRow filled_rows[SF_MAX_BATCH_ROWS];
	SfSelection filled;

	sf_vector_begin(vector);
	SF_EACH_ROW(selection, {
		uint8 tag = rows[row] != NULL ? TAG(rows[row], place) : SF_NULL;

		if (tag != 0 && tag < FIRST_VALUE_TAG)
			sf_vector_set_state(vector, row, tag);
	});
	filled = sf_rows_with_value(vector, selection, filled_rows);
	if (vector->kind == SF_KIND_STRING)
		load_strings(place, rows, filled, vector);
	else if (vector->kind == SF_KIND_NUMERIC)
		load_numerics(place, rows, filled, vector);
	else if (vector->kind == SF_KIND_DATUM)
		SF_EACH_ROW(filled, vector->datums[row] = WORD(rows[row], place)->datum)
	else
		SF_EACH_ROW(filled, vector->values[row] = WORD(rows[row], place)->value);
}
