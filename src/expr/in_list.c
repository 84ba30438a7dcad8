/*
 * in_list.c
 *		IN and NOT IN with a list that is the same for every row.
 *
 * Each value has a key of 64 bits, which for a string is its hash. The list's keys are sorted once,
 * and each row's is found by bisection.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/array.h"

#include "column/compare.h"
#include "column/order.h"
#include "expr/kernel.h"

typedef struct Element
{
	int64 key;
	const char *text; /* of a string */
	uint32 len;
} Element;

typedef struct InList
{
	Element *elements;
	int count;
	bool has_null;
	bool has_twins;  /* two elements have the same key */
	bool is_partial; /* some element is a numeric that has no key */
} InList;

/* Describes a row's value. Returns false for a numeric that has no key. */
SF_INLINE bool
describe(const SfVector *vector, SfKind kind, size_t row, bool padded, Element *element)
{
	SfNumber number;

	if (kind == SF_KIND_NUMERIC)
		return sf_vector_number(vector, row, &number) && sf_number_key(number, &element->key);
	if (kind == SF_KIND_STRING)
	{
		element->text = vector->text[row];
		element->len = padded ? sf_unpadded_len(element->text, vector->len[row]) : vector->len[row];
		element->key = (int64) sf_hash_string(element->text, element->len);
	}
	else
		element->key = kind == SF_KIND_FLOAT ? (int64) sf_word_of_float(vector->reals[row])
											 : vector->values[row];
	return true;
}

static int
compare_elements(const void *a, const void *b, void *unused)
{
	int64 first = ((const Element *) a)->key;
	int64 second = ((const Element *) b)->key;

	return (first > second) - (first < second);
}

/* Makes the call's state from its array. */
static void
prepare_list(SfCall *call)
{
	InList *list = sf_new_call_state(call, sizeof(InList));
	ArrayType *array = DatumGetArrayTypeP(call->args[1]->constant);
	SfVector *one = sf_vector_create(ARR_ELEMTYPE(array), 1);
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Size capacity = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	bool is_null;

	list->elements = MemoryContextAllocHuge(call->state_memory, capacity * sizeof(Element));
	sf_vector_begin(one);
	for (Datum value; array_iterate(iterator, &value, &is_null);)
	{
		CHECK_FOR_INTERRUPTS();
		sf_vector_set_datum(one, 0, value, is_null, call->state_memory);
		if (is_null)
			list->has_null = true;
		else if (describe(one, one->kind, 0, call->variant & SF_BLANK_PADDED,
						  &list->elements[list->count]))
			list->count++;
		else
			list->is_partial = true;
	}
	qsort_interruptible(list->elements, list->count, sizeof(Element), compare_elements, NULL);
	for (int i = 1; i < list->count; i++)
		list->has_twins |= list->elements[i].key == list->elements[i - 1].key;
}

/* Compares two strings. Whether short ones are the same takes no branch. */
SF_INLINE bool
is_same_string(const Element *a, const Element *b)
{
	bool is_alike = (a->key == b->key) & (a->len == b->len);

	return is_alike & sf_same_bytes(a->text, b->text, a->len & -(uint32) is_alike);
}

/* Is a value in the list? The bisection's branches do not depend on the value. */
SF_INLINE bool
is_listed(const InList *list, const Element *wanted, bool is_string)
{
	const Element *found = list->elements;

	for (int count = list->count, half; (half = count / 2) > 0; count -= half)
		found += found[half].key <= wanted->key ? half : 0;
	if (list->count == 0)
		return false;
	if (!is_string)
		return found->key == wanted->key;
	while (unlikely(list->has_twins) && found > list->elements && found[-1].key == wanted->key &&
		   !is_same_string(found, wanted))
		found--;
	return is_same_string(found, wanted);
}

/* The loop for rows that have a value, compiled for each kind. */
SF_INLINE void
test_values(SfCall *call, SfKind kind, SfSelection selection)
{
	InList list = *(InList *) call->state;
	bool padded = (call->variant & SF_BLANK_PADDED) != 0;
	bool negated = !(call->variant & SF_EQUAL);
	uint8 if_absent = list.is_partial ? SF_PENDING : list.has_null ? SF_NULL : 0;

	SF_EACH_ROW(selection, {
		Element wanted = {0};
		SfNumber number;
		bool has_key = describe(call->args[0], kind, row, padded, &wanted);
		bool found = has_key && is_listed(&list, &wanted, kind == SF_KIND_STRING);

		call->result->values[row] = found != negated;

		/* A numeric with too many digits for a key equals none that has one. A boxed one might. */
		if (unlikely(!has_key) && !sf_vector_number(call->args[0], row, &number))
			sf_vector_set_state(call->result, row, SF_PENDING);
		else if (unlikely(if_absent != 0) && !found)
			sf_vector_set_state(call->result, row, if_absent);
	});
}

/* Computes = ANY or <> ALL of an array that is not NULL, for rows with or without a value. */
void
sf_test_list(SfCall *call, SfSelection selection)
{
	const SfVector *values = call->args[0];
	const InList *list;
	SfRow rows[SF_MAX_BATCH_ROWS];

	if (call->state == NULL)
		prepare_list(call);
	list = call->state;
	if (values->states != 0)
		SF_EACH_ROW(selection, {
			bool is_empty = list->count == 0 && !list->has_null && !list->is_partial;

			call->result->values[row] = !(call->variant & SF_EQUAL);
			if (!is_empty || values->state[row] != SF_NULL)
				sf_vector_set_state(call->result, row, values->state[row]);
		});
	selection = sf_rows_with_value(values, selection, rows);
	if (values->kind == SF_KIND_WORD)
		test_values(call, SF_KIND_WORD, selection);
	else if (values->kind == SF_KIND_STRING)
		test_values(call, SF_KIND_STRING, selection);
	else
		test_values(call, values->kind, selection);
}
