/*
 * vector.h
 *		The values of one column or expression, for the rows of a batch.
 *
 * A vector's arrays are indexed by row, and only the rows that it was filled for mean anything. How
 * the values are held depends on the type alone, and a vector can hold every value of its type.
 */
#ifndef SF_COLUMN_VECTOR_H
#define SF_COLUMN_VECTOR_H

#include "column/decimal.h"
#include "column/types.h"

/* The display scale that marks a numeric which no scaled integer can hold, such as NaN. */
#define SF_BOXED PG_UINT8_MAX

/*
 * Says which rows of a run of batches have the same value, so that a reader can work on each just
 * once (expr/code_map.h). Two entries may be equal, and not every one need be in a selected row.
 * There may be more than a batch has rows. They last while the batches have this number.
 */
typedef struct SfDictionary
{
	uint64 number; /* no two dictionaries of a process have the same, and none has zero */
	int count;
	const uint32 *codes; /* for each filled row whose state is zero, its entry */
} SfDictionary;

typedef struct SfVector
{
	Oid type; /* never a domain */
	SfKind kind;
	int16 type_len;
	bool by_value;
	int capacity;

	/* A row whose state is not zero has no value: it is SF_NULL, SF_PENDING or both. */
	uint8 *state;
	uint8 states; /* includes the bits of every row's state */
	union
	{
		int64 *values;
		double *reals;
		Datum *datums;
	};
	const char **text;
	uint32 *len;

	/*
	 * Numerics are narrow whenever they can be: values holds them all at one scale, and if their
	 * display scales vary, displays has those. Otherwise wide holds each at its own display scale,
	 * except that a boxed one is in datums.
	 */
	int scale;
	bool displays_vary;
	bool is_wide;
	uint8 *displays;
	SfWide *wide;

	/* Or NULL. The vector is filled all the same, and whoever changes its values clears this. */
	const SfDictionary *dictionary;

	bool is_constant; /* every row has the same value, whose Datum is constant */
	Datum constant;
	MemoryContext context; /* holds the arrays */
} SfVector;

/*
 * Runs a statement with row set to each selected row. Selections are often written without
 * branches, by always storing a row and then counting it or not, which the static analyzer cannot
 * follow.
 */
#define SF_EACH_ROW(selection, ...)                                                                \
	for (const SfRow *each = (selection).rows, *each_end = each + (selection).count;               \
		 each < each_end; each++)                                                                  \
	{                                                                                              \
		size_t row = *each; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */                 \
                                                                                                   \
		__VA_ARGS__;                                                                               \
	}

/* The same for the shortest hot loops, which are compiled again for a batch with all its rows. */
#define SF_EACH_ROW_UNROLLED(selection, ...)                                                       \
	do                                                                                             \
	{                                                                                              \
		if ((selection).count != SF_MAX_BATCH_ROWS || !sf_is_adjacent(selection) ||                \
			(selection).rows[0] != 0)                                                              \
		{                                                                                          \
			SF_EACH_ROW(selection, __VA_ARGS__);                                                   \
			break;                                                                                 \
		}                                                                                          \
		_Pragma("GCC unroll 8") for (size_t row = 0; row < SF_MAX_BATCH_ROWS; row++)               \
		{                                                                                          \
			__VA_ARGS__;                                                                           \
		}                                                                                          \
	} while (0)

extern SfVector *sf_vector_create(Oid type, int capacity);
extern Datum sf_vector_datum(const SfVector *vector, size_t row);
extern SfSelection sf_rows_with_value(const SfVector *vector, SfSelection selection, SfRow *out);
extern uint8 sf_unite_states(const uint8 *state, SfSelection selection);

/* To fill a vector row by row, begin it, set each row, and finish it. */
extern void sf_vector_begin(SfVector *vector);
extern void sf_vector_set_datum(SfVector *vector, size_t row, Datum value, bool is_null,
								MemoryContext memory);
extern void sf_vector_gather(SfVector *vector, SfSelection selection, const SfVector *source,
							 const SfRow *source_rows);
extern void sf_vector_finish(SfVector *vector, SfSelection selection);

extern void sf_vector_widen(SfVector *vector, SfSelection selection);
extern void sf_vector_align_scales(SfVector *vector, SfSelection selection);
extern void sf_vector_fill(SfVector *vector, Datum value, bool is_null, MemoryContext memory);

/* Gives a row a state in place of a value. */
SF_INLINE void
sf_vector_set_state(SfVector *vector, size_t row, uint8 state)
{
	vector->state[row] = state;
	vector->states |= state;
}

/* Gives every row the state zero. */
SF_INLINE void
sf_vector_clear_states(SfVector *vector)
{
	if (vector->states != 0)
		memset(vector->state, 0, vector->capacity);
	vector->states = 0;
}

/* The display scale of a numeric in a narrow vector. */
SF_INLINE int
sf_vector_display(const SfVector *vector, size_t row)
{
	return vector->displays_vary ? vector->displays[row] : vector->scale;
}

/* Reads a numeric. Returns false if it is boxed. */
SF_INLINE bool
sf_vector_number(const SfVector *vector, size_t row, SfNumber *number)
{
	if (likely(!vector->is_wide))
		*number = (SfNumber){vector->values[row], vector->scale, sf_vector_display(vector, row)};
	else
		*number = (SfNumber){vector->wide[row], vector->displays[row], vector->displays[row]};
	return number->display != SF_BOXED;
}

/* Sets a numeric in a vector that has been begun. Its display scale is at most 63. */
SF_INLINE void
sf_vector_set_number(SfVector *vector, size_t row, SfNumber number)
{
	vector->wide[row] = sf_cut_to_scale(number, number.display);
	vector->displays[row] = (uint8) number.display;
}

#endif
