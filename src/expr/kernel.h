/*
 * kernel.h
 *		Kernels: loops that compute one of the server's functions for many rows.
 *
 * To add one, write the loop in the file of its topic, and add a line to that file's table. The
 * function must be strict. The loop is given only rows in which every argument has a value. It sets
 * the result for the plain cases and declines any other row, so it never raises an error: the
 * server's own function then computes that row. It may allocate in the current memory context,
 * which lasts as long as the batch.
 */
#ifndef SF_EXPR_KERNEL_H
#define SF_EXPR_KERNEL_H

#include "nodes/pg_list.h"
#include "utils/memutils.h"

#include "column/vector.h"

/* One place in an expression where a kernel is called. */
typedef struct SfCall
{
	const SfVector **args;
	int nargs;
	SfVector *result;
	int variant; /* from the kernel's line in its table */
	Oid collation;

	/* What the loop has prepared; NULL at first, and again when a constant argument changes. */
	void *state;
	MemoryContext state_memory;
} SfCall;

/* The bits of SfFunctionKernel.traits. */
#define SF_NEVER_FAILS 0x01     /* the function raises no error, so it may run out of turn */
#define SF_CONSTANT_FIRST 0x02  /* the loop needs a first argument that reads no column */
#define SF_CONSTANT_SECOND 0x04 /* likewise */
#define SF_COLLATED 0x08      /* it needs a collation under which equal strings have equal bytes */
#define SF_CHARACTERS 0x10    /* it needs a database in UTF-8 or in a single-byte encoding */
#define SF_TAKES_PATTERN 0x20 /* it fails only for a bad LIKE pattern */
#define SF_COMPARES_KEYS 0x40 /* it is a comparison whose equality sf_test_list can test */
#define SF_TAKES_REGEX 0x80   /* it fails only for bad constants; its table checks literals */
#define SF_PRINTS_ARGUMENTS 0x100 /* the loop gets any type as text, and NULLs too */

/* A line with one of these is not for a plain call of its function. */
#define SF_CASTS 0x200       /* it is for a cast that calls this input or output function */
#define SF_SUBSCRIPTED 0x400 /* it is for an element of the result, by one more argument */

typedef struct SfFunctionKernel
{
	Oid function;
	void (*run)(SfCall *call, SfSelection selection);
	int variant; /* lets one loop serve several functions */
	int traits;
} SfFunctionKernel;

/* Kernels that take only some patterns or templates, with the test that the planner applies. */
typedef struct SfKernelTable
{
	const SfFunctionKernel *kernels;
	bool (*suits)(const SfFunctionKernel *kernel, List *args, Oid collation);
} SfKernelTable;

/* The variant of a comparison has a bit for each order of its arguments that makes it true. */
#define SF_LESS 1
#define SF_EQUAL 2
#define SF_GREATER 4
#define SF_UNEQUAL (SF_LESS | SF_GREATER)
#define SF_ANY_ORDER (SF_UNEQUAL | SF_EQUAL)
#define SF_BLANK_PADDED 8 /* it ignores spaces at the end, as char(n) does */

/* The lines for six comparisons whose names differ only in EQ, NE, LT, LE, GT and GE. */
#define SF_COMPARISONS(prefix, suffix, run, traits)                                                \
	{prefix##EQ##suffix, run, SF_EQUAL, traits}, {prefix##NE##suffix, run, SF_UNEQUAL, traits},    \
		{prefix##LT##suffix, run, SF_LESS, traits},                                                \
		{prefix##LE##suffix, run, SF_LESS | SF_EQUAL, traits},                                     \
		{prefix##GT##suffix, run, SF_GREATER, traits},                                             \
	{                                                                                              \
		prefix##GE##suffix, run, SF_GREATER | SF_EQUAL, traits                                     \
	}

/* The variants of arithmetic. */
typedef enum SfOperation
{
	SF_ADD,
	SF_SUBTRACT,
	SF_MULTIPLY,
	SF_DIVIDE,
	SF_MODULO,
	SF_NEGATE,
	SF_ABS,
	SF_ROUND,
	SF_TRUNCATE,
	SF_FLOOR,
	SF_CEILING
} SfOperation;

/* The tables, each of which ends with a line of zeros. */
extern const SfFunctionKernel sf_comparison_kernels[];
extern const SfFunctionKernel sf_arithmetic_kernels[];
extern const SfFunctionKernel sf_math_kernels[];
extern const SfFunctionKernel sf_numeric_kernels[];
extern const SfFunctionKernel sf_time_kernels[];
extern const SfFunctionKernel sf_calendar_kernels[];
extern const SfFunctionKernel sf_text_kernels[];
extern const SfFunctionKernel sf_like_kernels[];
extern const SfFunctionKernel sf_rewrite_kernels[];
extern const SfFunctionKernel sf_cast_kernels[];
extern const SfKernelTable sf_regex_kernels;
extern const SfKernelTable sf_date_template_kernels;
extern const SfKernelTable sf_number_template_kernels;

/* in_list.c */
extern void sf_test_list(SfCall *call, SfSelection selection);

/*
 * Returns how many more bytes the values of a batch may take in its memory. The limit is for all
 * its expressions together. Rows for which there is no room are computed one by one instead.
 */
static inline Size
sf_room_in_batch(MemoryContext memory)
{
	const Size limit = (Size) 8 * 1024 * 1024;

	return limit - Min(limit, MemoryContextMemAllocated(memory, false));
}

/* Leaves a row to the server. */
SF_INLINE void
sf_decline(SfCall *call, size_t row)
{
	sf_vector_set_state(call->result, row, SF_PENDING);
}

static inline void
sf_decline_all(SfCall *call, SfSelection selection)
{
	SF_EACH_ROW(selection, sf_decline(call, row));
}

/* The body of a loop: runs accept, which may use row, and declines the row if that is false. */
#define SF_ACCEPT_ROWS(call, selection, accept)                                                    \
	SF_EACH_ROW(selection, if (unlikely(!(accept))) sf_decline(call, row))

/* Is a comparison true, given the order of its arguments as a negative, zero or positive number? */
SF_INLINE bool
sf_order_is(int variant, int order)
{
	return variant >> ((order > 0) + (order >= 0)) & 1;
}

/* Makes a numeric result ready for sf_vector_set_number. It must be finished afterwards. */
SF_INLINE void
sf_begin_numbers(SfCall *call)
{
	sf_vector_widen(call->result, (SfSelection){0});
}

/* Makes a numeric result narrow, for values that all have one scale. */
SF_INLINE void
sf_set_result_scale(SfCall *call, int scale)
{
	call->result->is_wide = call->result->displays_vary = false;
	call->result->scale = scale;
}

/* Gives a call a zeroed state. Anything else that it points to belongs in call->state_memory. */
static inline void *
sf_new_call_state(SfCall *call, Size size)
{
	if (call->state_memory == NULL)
		call->state_memory =
			AllocSetContextCreate(call->result->context, "simd_fdw kernel", ALLOCSET_SMALL_SIZES);
	return call->state = MemoryContextAllocZero(call->state_memory, size);
}

static inline void
sf_forget_call_state(SfCall *call)
{
	if (call->state != NULL)
		MemoryContextReset(call->state_memory);
	call->state = NULL;
}

#endif
