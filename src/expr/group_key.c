/*
 * group_key.c
 *		One key of a group table: how its values become words, and how a group holds them.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"

#include "column/compare.h"
#include "column/numeric.h"
#include "column/order.h"
#include "expr/group_key.h"

#define FIRST_BLOCK_SIZE 1024
#define MAX_BLOCK_SIZE ((Size) 256 * 1024)

/*
 * Chooses how to compare a key. Padding does not count in a char, unless it follows from a length.
 */
static SfKind
kind_of(const SfKeyType *key, Oid function)
{
	Oid type = getBaseType(key->type);
	SfKind kind = sf_type_of(type)->kind;

	if (function >= FirstGenbkiObjectId)
		return SF_KIND_DATUM;
	if (kind != SF_KIND_STRING)
		return kind;
	if (type != UUIDOID &&
		(!OidIsValid(key->collation) || !get_collation_isdeterministic(key->collation)))
		return SF_KIND_DATUM;
	return function == F_BPCHAREQ && key->typmod < VARHDRSZ ? SF_KIND_DATUM : SF_KIND_STRING;
}

/* Sets a key up at an offset in each group, and returns the offset after it. */
Size
sf_group_key_init(SfGroupKey *key, const SfKeyType *type, Size offset)
{
	Oid function = get_opcode(type->equality);
	Oid hash;

	*key = (SfGroupKey){.kind = kind_of(type, function),
						.offset = offset,
						.collation = type->collation,
						.own_words = palloc(SF_MAX_BATCH_ROWS * sizeof(int64))};
	if (key->kind == SF_KIND_NUMERIC || key->kind == SF_KIND_DATUM)
	{
		if (!get_op_hash_functions(type->equality, &hash, NULL))
			elog(ERROR, "could not find hash function for hash operator %u", type->equality);
		fmgr_info(hash, &key->hash);
		fmgr_info(function, &key->equal);
	}
	return offset + (key->kind == SF_KIND_WORD ? sizeof(int64) : sizeof(SfStoredKey));
}

/* The word of a value that the server hashes. */
static int64
hashed_word(SfGroupKey *key, Datum value)
{
	return (int64) DatumGetUInt32(FunctionCall1Coll(&key->hash, key->collation, value)) << 1 | 1;
}

/*
 * Makes the word of a number that is too long to be its own. Fails if it is so long that an equal
 * one might not be read from its Datum, even without trailing zeros.
 */
static bool
hash_number(SfNumber number, int64 *word)
{
	SfWide limit = sf_power_of_ten(SF_WIDE_DIGITS - 3);

	number = sf_without_zeros(number);
	*word = (int64) sf_hash_word(sf_hash_word(number.scale, (uint64) (number.value >> 32 >> 31)),
								 (uint64) number.value) |
			1;
	return number.value < limit && number.value > -limit;
}

/* The word of a numeric that is long, or that only has more zeros than a vector can hold. */
static pg_noinline int64
long_numeric_word(SfGroupKey *key, size_t row)
{
	SfNumber number;
	int64 word;

	if ((sf_vector_number(key->vector, row, &number) ||
		 sf_number_from_datum(DirectFunctionCall1(numeric_trim_scale, key->vector->datums[row]),
							  &number)) &&
		(sf_number_key(number, &word) || hash_number(number, &word)))
		return word;
	return hashed_word(key, sf_vector_datum(key->vector, row));
}

/* Makes the words of numerics. The loop for a narrow vector is much shorter. */
static void
make_numeric_words(SfGroupKey *key, SfSelection selection, int64 *words)
{
	const int64 *values = key->vector->values;
	int scale = key->vector->scale;
	SfNumber number;

	if (!key->vector->is_wide)
	{
		SF_EACH_ROW(selection, if (unlikely(!sf_number_key((SfNumber){values[row], scale, scale},
														   &words[row]))) words[row] =
								   long_numeric_word(key, row));
		return;
	}
	SF_EACH_ROW(selection, {
		if (!sf_vector_number(key->vector, row, &number) || !sf_number_key(number, &words[row]))
			words[row] = long_numeric_word(key, row);
	});
}

/* A string of up to seven bytes is its own word, above its length. */
SF_INLINE int64
short_string_word(const char *text, uint32 len)
{
	return (int64) (sf_string_head(text, len % sizeof(int64)) << 4 | len << 1);
}

/* Makes the words of strings. Where lengths are mixed, hashing them all is faster than a branch. */
static void
make_string_words(const SfVector *vector, SfSelection selection, int64 *words)
{
	const char *const *texts = vector->text;
	const uint32 *lens = vector->len;
	uint32 all_lens = 0;

	if (lens[selection.rows[0]] < sizeof(int64))
	{
		SF_EACH_ROW(selection, all_lens |= lens[row];
					words[row] = short_string_word(texts[row], lens[row]));
		if (all_lens < sizeof(int64))
			return;
	}
	SF_EACH_ROW(selection, {
		int64 is_long = -(int64) (lens[row] >= sizeof(int64));

		words[row] = (((int64) sf_hash_string(texts[row], lens[row]) | 1) & is_long) |
					 (short_string_word(texts[row], lens[row]) & ~is_long);
	});
}

/* Makes the words of some rows. It may allocate in the current memory context. */
void
sf_group_key_make_words(SfGroupKey *key, const SfVector *vector, SfSelection selection)
{
	int64 *words = key->own_words;
	SfRow rows[SF_MAX_BATCH_ROWS];

	key->vector = vector;
	key->words = key->kind == SF_KIND_WORD && vector->states == 0 ? vector->values : words;
	if (key->words != words)
		return;
	if (vector->states != 0)
		SF_EACH_ROW(selection, words[row] = 0);
	selection = sf_rows_with_value(vector, selection, rows);
	switch (key->kind)
	{
		case SF_KIND_WORD:
			SF_EACH_ROW(selection, words[row] = vector->values[row]);
			break;
		case SF_KIND_FLOAT:
			SF_EACH_ROW(selection, words[row] = (int64) sf_word_of_float(vector->reals[row]));
			break;
		case SF_KIND_NUMERIC:
			make_numeric_words(key, selection, words);
			break;
		case SF_KIND_STRING:
			if (selection.count > 0)
				make_string_words(vector, selection, words);
			break;
		case SF_KIND_DATUM:
			SF_EACH_ROW(selection, words[row] = hashed_word(key, sf_vector_datum(vector, row)));
			break;
	}
}

/* Has the server compare a row's value with a group's. */
bool
sf_group_key_equals_datum(SfGroupKey *key, Datum datum, size_t row)
{
	return DatumGetBool(
		FunctionCall2Coll(&key->equal, key->collation, datum, sf_vector_datum(key->vector, row)));
}

/* Copies a long string. Every block ends in SF_PADDING, so a vector can point to the copy. */
static SfLongString *
copy_string(SfKeyMemory *memory, const char *text, uint32 len)
{
	Size size = INTALIGN(offsetof(SfLongString, text) + len);
	SfLongString *copy;

	if (size > memory->left)
	{
		memory->block_size = Min(Max(2 * memory->block_size, FIRST_BLOCK_SIZE), MAX_BLOCK_SIZE);
		memory->left = Max(size, memory->block_size - SF_PADDING);
		memory->next = MemoryContextAllocHuge(memory->context, memory->left + SF_PADDING);
	}
	copy = (SfLongString *) memory->next;
	memory->next += size;
	memory->left -= size;
	copy->len = len;
	memcpy(copy->text, text, len);
	return copy;
}

/* The display scale of a row's numeric. */
static int
display_of(const SfVector *vector, size_t row)
{
	SfNumber number;

	if (sf_vector_number(vector, row, &number))
		return number.display;
	return DatumGetInt32(DirectFunctionCall1(numeric_scale, vector->datums[row]));
}

/* Gives a new group what it needs beside the word to show a row's value, which is not NULL. */
void
sf_group_key_store(const SfGroupKey *key, SfStoredKey *stored, size_t row, SfKeyMemory *memory)
{
	const SfVector *vector = key->vector;
	bool is_hash = sf_word_is_hash(key, stored->word);

	if (key->kind == SF_KIND_STRING && is_hash)
		stored->string = copy_string(memory, vector->text[row], vector->len[row]);
	else if (key->kind == SF_KIND_STRING)
		memcpy(stored->bytes, vector->text[row], sizeof(stored->bytes));
	else if (key->kind == SF_KIND_FLOAT)
		stored->real = vector->reals[row];
	else if (!is_hash)
		stored->display = display_of(vector, row);
	else
	{
		Datum value = sf_vector_datum(vector, row);
		MemoryContext outer = MemoryContextSwitchTo(memory->context);

		stored->datum = datumCopy(value, vector->by_value, vector->type_len);
		MemoryContextSwitchTo(outer);
	}
}

/* Sets a row from the word of a numeric, and pads it with zeros to the scale that it showed. */
static void
load_numeric(const SfStoredKey *stored, SfVector *vector, size_t row)
{
	int scale = (int) (stored->word >> 1 & 0x3F);
	SfNumber number = {stored->word >> 7, scale, scale};

	if (stored->display <= SF_NUMERIC_MAX_SCALE && sf_raise_scale(&number, stored->display))
		sf_vector_set_number(vector, row, (SfNumber){number.value, number.scale, number.scale});
	else
		sf_vector_set_datum(vector, row,
							DirectFunctionCall2(numeric_round, sf_number_datum(number),
												Int32GetDatum(stored->display)),
							false, CurrentMemoryContext);
}

/* Sets a row of a vector that has been begun from a group's key, which is not NULL. */
void
sf_group_key_load(const SfGroupKey *key, const SfStoredKey *stored, SfVector *vector, size_t row)
{
	bool is_hash = sf_word_is_hash(key, stored->word);

	if (key->kind == SF_KIND_WORD)
		vector->values[row] = stored->word;
	else if (key->kind == SF_KIND_FLOAT)
		vector->reals[row] = stored->real;
	else if (key->kind == SF_KIND_STRING)
	{
		vector->text[row] = is_hash ? stored->string->text : stored->bytes;
		vector->len[row] = is_hash ? stored->string->len : (uint32) (stored->word >> 1 & 7);
	}
	else if (is_hash)
		sf_vector_set_datum(vector, row, stored->datum, false, CurrentMemoryContext);
	else
		load_numeric(stored, vector, row);
}
