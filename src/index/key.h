/*
 * key.h
 *		Values as keys of a fixed size, which compare as unsigned integers.
 *
 * A key keeps the order of values: if a <= b, then key(a) <= key(b), and equal values have equal
 * keys. The reverse need not hold, since a string is cut short and a numeric is rounded. That can
 * only make a block seem to match when it does not, which is harmless.
 */
#ifndef SF_INDEX_KEY_H
#define SF_INDEX_KEY_H

#include "column/order.h"

#define SF_INDEX_KEY_WORDS 3

/* Only a class of bytes uses more than the first word. */
typedef struct SfIndexKey
{
	uint64 words[SF_INDEX_KEY_WORDS];
} SfIndexKey;

/* All that the index needs to know of one value. */
typedef struct SfKeyedValue
{
	SfIndexKey key;
	uint64 hash;   /* equal values have equal hashes */
	bool is_exact; /* no other value has this key */
} SfKeyedValue;

extern SfKeyedValue sf_index_key_of_datum(Oid type, Datum value);
extern SfIndexKey sf_index_key_of_bytes(const char *bytes, size_t len, char filler);
extern uint64 sf_word_of_scaled(int64 value, int scale);
extern uint64 sf_index_hash_of_word(uint64 word);
extern uint64 sf_index_hash_of_bytes(const char *bytes, size_t len);

static inline int
sf_compare_keys(const SfIndexKey *a, const SfIndexKey *b)
{
	for (int i = 0; i < SF_INDEX_KEY_WORDS; i++)
		if (a->words[i] != b->words[i])
			return a->words[i] < b->words[i] ? -1 : 1;
	return 0;
}

/* The key of a string, after which SF_PADDING bytes may be read. */
static inline SfIndexKey
sf_index_key_of_padded_bytes(const char *bytes, size_t len)
{
	SfIndexKey key;

	for (size_t i = 0, offset = 0; i < SF_INDEX_KEY_WORDS; i++, offset += sizeof(uint64))
		key.words[i] = sf_word_of_padded_bytes(bytes + offset, len > offset ? len - offset : 0);
	return key;
}

#endif
