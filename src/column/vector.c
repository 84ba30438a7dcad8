/*
 * vector.c
 *		Making and filling vectors, and turning their values into Datums and back.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/int.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/uuid.h"

#include "column/vector.h"
#include "common/compat.h"
#include "core/kernels.h"

/* Makes a vector with room for so many rows, in the current memory context. */
SfVector *
sf_vector_create(Oid type, int capacity)
{
	SfVector *vector = palloc0(sizeof(SfVector));

	vector->type = getBaseType(type);
	vector->kind = sf_type_of(vector->type)->kind;
	get_typlenbyval(vector->type, &vector->type_len, &vector->by_value);
	vector->capacity = capacity;
	vector->context = CurrentMemoryContext;
	vector->state = palloc0(capacity);
	if (vector->kind == SF_KIND_STRING)
	{
		vector->text = palloc(capacity * sizeof(char *));
		vector->len = palloc0(capacity * sizeof(uint32));
	}
	else
		vector->values = palloc0(capacity * sizeof(int64));
	if (vector->kind == SF_KIND_NUMERIC)
		vector->displays = palloc0(capacity);
	return vector;
}

/* Returns the Datum of a row that has a value. It may be made in the current memory context. */
Datum
sf_vector_datum(const SfVector *vector, size_t row)
{
	SfNumber number;

	if (vector->is_constant)
		return vector->constant;
	switch (vector->kind)
	{
		case SF_KIND_WORD:
			return vector->type_len == sizeof(int64) ? Int64GetDatum(vector->values[row])
													 : Int32GetDatum((int32) vector->values[row]);
		case SF_KIND_FLOAT:
			return vector->type == FLOAT4OID ? Float4GetDatum((float) vector->reals[row])
											 : Float8GetDatum(vector->reals[row]);
		case SF_KIND_NUMERIC:
			return sf_vector_number(vector, row, &number) ? sf_number_datum(number)
														  : vector->datums[row];
		case SF_KIND_STRING:
			if (vector->type == UUIDOID)
				return PointerGetDatum(memcpy(palloc(UUID_LEN), vector->text[row], UUID_LEN));
			return PointerGetDatum(
				cstring_to_text_with_len(vector->text[row], (int) vector->len[row]));
		default:
			return vector->datums[row];
	}
}

/* Returns the selected rows that have a value. They are written to out if some have none. */
SfSelection
sf_rows_with_value(const SfVector *vector, SfSelection selection, SfRow *out)
{
	const uint8 *state = vector->state;
	int count = 0;

	if (vector->states == 0)
		return selection;

	/* Where the rows are adjacent, a table lists those among eight at once. */
	if (SF_PARSERS_USABLE && sf_is_adjacent(selection))
		for (SfRow row = selection.rows[0]; selection.count >= 8; row += 8)
		{
			simde__m128i zero = simde_mm_setzero_si128();
			uint8 filled = (uint8) simde_mm_movemask_epi8(
				simde_mm_cmpeq_epi8(simde_mm_loadl_epi64((const void *) (state + row)), zero));
			simde__m128i numbers = simde_mm_loadl_epi64((const void *) sf_bit_numbers[filled]);

			simde_mm_storeu_si128((void *) (out + count),
								  simde_mm_add_epi16(simde_mm_unpacklo_epi8(numbers, zero),
													 simde_mm_set1_epi16((int16) row)));
			count += sf_bit_counts[filled];
			selection = (SfSelection){selection.rows + 8, selection.count - 8};
		}
	SF_EACH_ROW(selection, out[count] = (SfRow) row; count += state[row] == 0);
	return (SfSelection){out, count};
}

/* Are all of at least eight states zero? They are read a word at a time. */
static bool
are_all_zero(const uint8 *state, Size count)
{
	uint64 all;

	memcpy(&all, state + count - sizeof(all), sizeof(all));
	for (uint64 word, i = 0; i + sizeof(word) <= count; i += sizeof(word))
	{
		memcpy(&word, state + i, sizeof(word));
		all |= word;
	}
	return all == 0;
}

/* Returns the bits of all the selected rows' states. Mostly not even the rows between have any. */
uint8
sf_unite_states(const uint8 *state, SfSelection selection)
{
	uint8 all = 0;

	if (selection.count >= (int) sizeof(uint64) &&
		are_all_zero(state + selection.rows[0],
					 selection.rows[selection.count - 1] - selection.rows[0] + 1))
		return 0;
	SF_EACH_ROW_UNROLLED(selection, all |= state[row]);
	return all;
}

/* Switches a numeric vector to the wide form, without converting any row. */
static void
make_wide(SfVector *vector)
{
	if (vector->wide == NULL)
		vector->wide = MemoryContextAllocZero(vector->context, vector->capacity * sizeof(SfWide));
	vector->is_wide = true;
}

/* Forgets a vector's values, and makes it ready to take any. */
void
sf_vector_begin(SfVector *vector)
{
	sf_vector_clear_states(vector);
	vector->is_constant = false;
	vector->dictionary = NULL;
	if (vector->kind == SF_KIND_NUMERIC)
		make_wide(vector);
}

/* Makes a filled vector ready to take any value in further rows, as if it had been begun. */
void
sf_vector_widen(SfVector *vector, SfSelection selection)
{
	if (vector->kind != SF_KIND_NUMERIC || vector->is_wide)
		return;
	make_wide(vector);
	SF_EACH_ROW(selection, {
		if (vector->state[row] == 0)
			sf_vector_set_number(
				vector, row,
				(SfNumber){vector->values[row], vector->scale, sf_vector_display(vector, row)});
	});
}

/* Sets a row to a padded copy of some bytes. */
static void
set_string(SfVector *vector, size_t row, const char *text, Size len, MemoryContext memory)
{
	vector->text[row] = memcpy(MemoryContextAllocHuge(memory, len + SF_PADDING), text, len);
	vector->len[row] = (uint32) len;
}

/* Sets a row of a string or numeric vector from a varlena. */
static void
set_varlena(SfVector *vector, size_t row, Datum value, MemoryContext memory)
{
	struct varlena *plain = PG_DETOAST_DATUM_PACKED(value);
	SfNumber number;

	if (vector->kind == SF_KIND_STRING)
		set_string(vector, row, VARDATA_ANY(plain), VARSIZE_ANY_EXHDR(plain), memory);
	else if (sf_number_from_datum(PointerGetDatum(plain), &number))
		sf_vector_set_number(vector, row, number);
	else
	{
		MemoryContext outer = MemoryContextSwitchTo(memory);

		vector->datums[row] = PointerGetDatum(PG_DETOAST_DATUM_COPY(PointerGetDatum(plain)));
		vector->displays[row] = SF_BOXED;
		MemoryContextSwitchTo(outer);
	}
	if ((Pointer) plain != DatumGetPointer(value))
		pfree(plain);
}

/* Sets a row of a vector that has been begun. What the Datum points to is copied into memory. */
void
sf_vector_set_datum(SfVector *vector, size_t row, Datum value, bool is_null, MemoryContext memory)
{
	sf_vector_set_state(vector, row, is_null ? SF_NULL : 0);
	if (is_null)
		return;
	if (vector->kind == SF_KIND_WORD)
		vector->values[row] = sf_integer_of_datum(value, vector->type_len);
	else if (vector->kind == SF_KIND_FLOAT)
		vector->reals[row] =
			vector->type == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value);
	else if (vector->type == UUIDOID)
		set_string(vector, row, DatumGetPointer(value), UUID_LEN, memory);
	else if (vector->kind != SF_KIND_DATUM)
		set_varlena(vector, row, value, memory);
	else
	{
		MemoryContext outer = MemoryContextSwitchTo(memory);

		vector->datums[row] = datumCopy(value, vector->by_value, vector->type_len);
		MemoryContextSwitchTo(outer);
	}
}

/* Copies one numeric between vectors. */
SF_INLINE void
copy_number(SfVector *vector, size_t row, const SfVector *source, size_t source_row)
{
	SfNumber number;

	if (source->state[source_row] != 0)
		return;
	if (!sf_vector_number(source, source_row, &number))
		vector->datums[row] = source->datums[source_row];
	sf_vector_set_number(vector, row, number);
}

/*
 * Sets the selected rows of a vector that has been begun from another of its kind. Each row comes
 * from source_rows[row], or from the same row if that is NULL. Pointers are copied as they are.
 */
void
sf_vector_gather(SfVector *vector, SfSelection selection, const SfVector *source,
				 const SfRow *source_rows)
{
#define FROM (source_rows != NULL ? source_rows[row] : row)
	if (source->states != 0)
	{
		SF_EACH_ROW(selection, vector->state[row] = source->state[FROM]);
		vector->states |= sf_unite_states(vector->state, selection);
	}
	switch (vector->kind)
	{
		case SF_KIND_STRING:
			SF_EACH_ROW(selection, vector->text[row] = source->text[FROM];
						vector->len[row] = source->len[FROM]);
			break;
		case SF_KIND_NUMERIC:
			if (source->is_wide || source->displays_vary)
			{
				SF_EACH_ROW(selection, copy_number(vector, row, source, FROM));
			}
			else
				SF_EACH_ROW(selection, vector->wide[row] = source->values[FROM];
							vector->displays[row] = (uint8) source->scale);
			break;
		case SF_KIND_DATUM:
			SF_EACH_ROW(selection, vector->datums[row] = source->datums[FROM]);
			break;
		default:
			SF_EACH_ROW(selection, vector->values[row] = source->values[FROM]);
	}
#undef FROM
}

/* Notes the largest display scale as the vector's scale. Returns false if it cannot be narrow. */
static bool
choose_scale(SfVector *vector, SfSelection selection)
{
	const uint8 *displays = vector->displays;
	int least = SF_BOXED;
	int most = 0;

	SF_EACH_ROW(selection, least = Min(least, displays[row]); most = Max(most, displays[row]));
	vector->scale = most;
	vector->displays_vary = least < most;
	return most <= SF_NARROW_DIGITS;
}

/*
 * Brings the numerics in values, each of which has its display scale, to a common scale. If that
 * takes more than 64 bits, the vector becomes wide.
 */
void
sf_vector_align_scales(SfVector *vector, SfSelection selection)
{
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection filled = sf_rows_with_value(vector, selection, rows);
	int64 *values = vector->values;
	const uint8 *displays = vector->displays;
	int ndone = 0;

	vector->is_wide = false;
	if (choose_scale(vector, filled))
	{
		int scale = vector->scale;
		int64 raised;

		if (!vector->displays_vary)
			return;
		SF_EACH_ROW(filled, {
			if (unlikely(pg_mul_s64_overflow(values[row], sf_narrow_power(scale - displays[row]),
											 &raised)))
				break;
			values[row] = raised;
			ndone++;
		});
		if (ndone == filled.count)
			return;
	}
	make_wide(vector);
	SF_EACH_ROW(filled, {
		int scale = ndone-- > 0 ? vector->scale : displays[row];

		sf_vector_set_number(vector, row, (SfNumber){values[row], scale, displays[row]});
	});
}

/* Ends the filling of a vector. Its numerics become narrow if the selected ones allow it. */
void
sf_vector_finish(SfVector *vector, SfSelection selection)
{
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection filled;

	if (!vector->is_wide)
		return;
	filled = sf_rows_with_value(vector, selection, rows);
	SF_EACH_ROW(filled, {
		if (vector->displays[row] == SF_BOXED || !sf_fits_narrow(vector->wide[row]))
			return;
		vector->values[row] = (int64) vector->wide[row];
	});
	sf_vector_align_scales(vector, selection);
}

/* Makes a vector constant. The Datum itself must last as long as the vector holds it. */
void
sf_vector_fill(SfVector *vector, Datum value, bool is_null, MemoryContext memory)
{
	const SfRow first = 0;

	sf_vector_begin(vector);
	sf_vector_set_datum(vector, first, value, is_null, memory);
	sf_vector_finish(vector, (SfSelection){&first, 1});
	memset(vector->state, vector->states, vector->capacity);
	for (int row = 1; row < vector->capacity && !is_null; row++)
	{
		if (vector->kind == SF_KIND_STRING)
		{
			vector->text[row] = vector->text[first];
			vector->len[row] = vector->len[first];
		}
		else if (vector->kind == SF_KIND_DATUM || vector->is_wide)
			vector->datums[row] = vector->datums[first];
		else
			vector->values[row] = vector->values[first];
		if (vector->is_wide)
		{
			vector->wide[row] = vector->wide[first];
			vector->displays[row] = vector->displays[first];
		}
	}
	vector->is_constant = true;
	vector->constant = value;
}
