/*
 * kernel_compare.c
 *		Comparisons of values that a vector holds in the same way.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/fmgroids.h"
#include "utils/varlena.h"

#include "column/compare.h"
#include "column/order.h"
#include "common/compat.h"
#include "expr/kernel.h"

/* Compares words with a constant. Any comparison is the test of a range, or of its outside. */
static void
compare_with_word(SfCall *call, const int64 *values, int64 constant, SfSelection selection)
{
	bool outside = (call->variant & SF_LESS) != 0;
	int inside = outside ? SF_ANY_ORDER & ~call->variant : call->variant;
	uint64 low = (uint64) constant + !(inside & SF_EQUAL);
	uint64 span = inside & SF_GREATER ? (uint64) PG_INT64_MAX - low : 0;
	int64 *result = call->result->values;

	SF_EACH_ROW_UNROLLED(selection, result[row] = ((uint64) values[row] - low <= span) != outside);
}

static void
compare_words(SfCall *call, SfSelection selection)
{
	const int64 *a = call->args[0]->values;
	const int64 *b = call->args[1]->values;
	int64 *result = call->result->values;
	int variant = call->variant;

	if (call->args[1]->is_constant && b[0] < PG_INT64_MAX)
		compare_with_word(call, a, b[0], selection);
	else
		SF_EACH_ROW(selection,
					result[row] = variant >> ((a[row] > b[row]) + (a[row] >= b[row])) & 1);
}

static void
compare_floats(SfCall *call, SfSelection selection)
{
	const double *a = call->args[0]->reals;
	const double *b = call->args[1]->reals;
	int64 *result = call->result->values;
	int variant = call->variant;

	SF_EACH_ROW(selection, {
		uint64 first = sf_word_of_float(a[row]);
		uint64 second = sf_word_of_float(b[row]);

		result[row] = variant >> ((first > second) + (first >= second)) & 1;
	});
}

SF_INLINE bool
compare_two_numbers(SfCall *call, size_t row)
{
	SfNumber a;
	SfNumber b;

	if (!sf_vector_number(call->args[0], row, &a) || !sf_vector_number(call->args[1], row, &b))
		return false;
	call->result->values[row] = sf_order_is(call->variant, sf_compare_numbers(a, b));
	return true;
}

static void
compare_numerics(SfCall *call, SfSelection selection)
{
	const SfVector *a = call->args[0];
	const SfVector *b = call->args[1];
	bool are_narrow = !a->is_wide && !b->is_wide;
	int64 constant;

	if (are_narrow && a->scale == b->scale)
		compare_words(call, selection);
	else if (are_narrow && b->is_constant && b->scale < a->scale &&
			 !pg_mul_s64_overflow(b->values[0], sf_narrow_power(a->scale - b->scale), &constant))
		compare_with_word(call, a->values, constant, selection);
	else
		SF_ACCEPT_ROWS(call, selection, compare_two_numbers(call, row));
}

/* The length of a string as far as a comparison reads it. */
SF_INLINE uint32
compared_len(const SfVector *vector, size_t row, bool padded)
{
	return padded ? sf_unpadded_len(vector->text[row], vector->len[row]) : vector->len[row];
}

/* The loop for the equality of strings, compiled for char(n) and for all else. */
SF_INLINE void
test_equality(SfCall *call, SfSelection selection, bool padded)
{
	SfVector a = *call->args[0];
	SfVector b = *call->args[1];
	int64 *result = call->result->values;
	bool unequal = !(call->variant & SF_EQUAL);
	uint32 len = b.is_constant ? compared_len(&b, 0, padded) : 0;

	if (b.is_constant && len < sizeof(uint64))
	{
		uint64 head = sf_string_head(b.text[0], len);

		SF_EACH_ROW(selection, {
			uint64 differences =
				(compared_len(&a, row, padded) ^ len) | (sf_string_head(a.text[row], len) ^ head);

			result[row] = (differences == 0) != unequal;
		});
		return;
	}
	SF_EACH_ROW(selection, {
		if (!b.is_constant)
			len = compared_len(&b, row, padded);
		result[row] = (compared_len(&a, row, padded) == len &&
					   sf_same_bytes(a.text[row], b.text[row], len)) != unequal;
	});
}

static void
equal_strings(SfCall *call, SfSelection selection)
{
	if (call->variant & SF_BLANK_PADDED)
		test_equality(call, selection, true);
	else
		test_equality(call, selection, false);
}

/* Orders strings by their collation. A uuid has none, and is ordered by its bytes. */
static void
order_strings(SfCall *call, SfSelection selection)
{
	const SfVector *a = call->args[0];
	const SfVector *b = call->args[1];
	bool by_bytes = a->type == UUIDOID || sf_collation_sorts_bytes(call->collation);
	bool padded = (call->variant & SF_BLANK_PADDED) != 0;

	SF_EACH_ROW(selection, {
		uint32 a_len = compared_len(a, row, padded);
		uint32 b_len = compared_len(b, row, padded);
		int order = by_bytes ? sf_compare_bytes(a->text[row], a_len, b->text[row], b_len)
							 : varstr_cmp(a->text[row], (int) a_len, b->text[row], (int) b_len,
										  call->collation);

		call->result->values[row] = sf_order_is(call->variant, order);
	});
}

#define KEYS (SF_NEVER_FAILS | SF_COMPARES_KEYS)
#define STRINGS (KEYS | SF_COLLATED)

const SfFunctionKernel sf_comparison_kernels[] = {
	SF_COMPARISONS(F_BOOL, , compare_words, KEYS),
	SF_COMPARISONS(F_INT2, , compare_words, KEYS),
	SF_COMPARISONS(F_INT4, , compare_words, KEYS),
	SF_COMPARISONS(F_INT8, , compare_words, KEYS),
	SF_COMPARISONS(F_INT24, , compare_words, KEYS),
	SF_COMPARISONS(F_INT28, , compare_words, KEYS),
	SF_COMPARISONS(F_INT42, , compare_words, KEYS),
	SF_COMPARISONS(F_INT48, , compare_words, KEYS),
	SF_COMPARISONS(F_INT82, , compare_words, KEYS),
	SF_COMPARISONS(F_INT84, , compare_words, KEYS),
	SF_COMPARISONS(F_DATE_, , compare_words, KEYS),
	SF_COMPARISONS(F_TIME_, , compare_words, KEYS),
	SF_COMPARISONS(F_TIMESTAMP_, , compare_words, KEYS),
	SF_COMPARISONS(F_TIMESTAMPTZ_, , compare_words, KEYS),
	SF_COMPARISONS(F_FLOAT4, , compare_floats, KEYS),
	SF_COMPARISONS(F_FLOAT8, , compare_floats, KEYS),
	SF_COMPARISONS(F_FLOAT48, , compare_floats, KEYS),
	SF_COMPARISONS(F_FLOAT84, , compare_floats, KEYS),
	SF_COMPARISONS(F_NUMERIC_, , compare_numerics, KEYS),
	{F_TEXTEQ, equal_strings, SF_EQUAL, STRINGS},
	{F_TEXTNE, equal_strings, SF_UNEQUAL, STRINGS},
	{F_TEXT_LT, order_strings, SF_LESS, STRINGS},
	{F_TEXT_LE, order_strings, SF_LESS | SF_EQUAL, STRINGS},
	{F_TEXT_GT, order_strings, SF_GREATER, STRINGS},
	{F_TEXT_GE, order_strings, SF_GREATER | SF_EQUAL, STRINGS},
	{F_BPCHAREQ, equal_strings, SF_BLANK_PADDED | SF_EQUAL, STRINGS},
	{F_BPCHARNE, equal_strings, SF_BLANK_PADDED | SF_UNEQUAL, STRINGS},
	{F_BPCHARLT, order_strings, SF_BLANK_PADDED | SF_LESS, STRINGS},
	{F_BPCHARLE, order_strings, SF_BLANK_PADDED | SF_LESS | SF_EQUAL, STRINGS},
	{F_BPCHARGT, order_strings, SF_BLANK_PADDED | SF_GREATER, STRINGS},
	{F_BPCHARGE, order_strings, SF_BLANK_PADDED | SF_GREATER | SF_EQUAL, STRINGS},
	{F_UUID_EQ, equal_strings, SF_EQUAL, KEYS},
	{F_UUID_NE, equal_strings, SF_UNEQUAL, KEYS},
	{F_UUID_LT, order_strings, SF_LESS, KEYS},
	{F_UUID_LE, order_strings, SF_LESS | SF_EQUAL, KEYS},
	{F_UUID_GT, order_strings, SF_GREATER, KEYS},
	{F_UUID_GE, order_strings, SF_GREATER | SF_EQUAL, KEYS},
	{0}};
