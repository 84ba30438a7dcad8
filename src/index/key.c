/*
 * key.c
 *		Values as keys of a fixed size, which compare as unsigned integers.
 */
#include "postgres.h"

#include <xxhash.h>

#include "utils/builtins.h"
#include "utils/uuid.h"

#include "column/compare.h"
#include "common/compat.h"
#include "core/parse_digits.h"
#include "index/key.h"

/* A double holds every integer up to this size. */
#define LARGEST_EXACT_INTEGER (INT64CONST(1) << 53)

/* The hash of a value whose key is one word. */
uint64
sf_index_hash_of_word(uint64 word)
{
	return XXH3_64bits(&word, sizeof(word));
}

/* The hash of a string or a UUID. */
uint64
sf_index_hash_of_bytes(const char *bytes, size_t len)
{
	return XXH3_64bits(bytes, len);
}

/* Makes a key of the first bytes of a string. A shorter string is filled up with a given byte. */
SfIndexKey
sf_index_key_of_bytes(const char *bytes, size_t len, char filler)
{
	SfIndexKey key;

	memset(&key, filler, sizeof(key));
	memcpy(&key, bytes, Min(len, sizeof(key)));
	for (int i = 0; i < SF_INDEX_KEY_WORDS; i++)
		key.words[i] = pg_ntoh64(key.words[i]);
	return key;
}

/*
 * The first word of the key of the numeric value / 10^scale. It is that of the nearest double, so
 * that it does not depend on the scale, and is what the server's cast gives for the same number.
 */
uint64
sf_word_of_scaled(int64 value, int scale)
{
	char text[32];

	if (scale == 0)
		return sf_word_of_float((double) value);
	if (scale <= 18 && value >= -LARGEST_EXACT_INTEGER && value <= LARGEST_EXACT_INTEGER)
		return sf_word_of_float((double) value / (double) sf_powers_of_ten[scale]);
	snprintf(text, sizeof(text), "%llde-%d", (long long) value, scale);
	return sf_word_of_float(strtod(text, NULL));
}

/* The first word of the key of a value that is no string or UUID. */
static uint64
word_of_datum(const SfType *type, Datum value)
{
	if (type->kind == SF_KIND_WORD)
		return sf_word_of_integer(sf_integer_of_datum(value, type->len));
	if (type->kind == SF_KIND_NUMERIC)
		value = DirectFunctionCall1(numeric_float8_no_overflow, value);
	return sf_word_of_float(type->id == SF_TYPE_FLOAT4 ? DatumGetFloat4(value)
													   : DatumGetFloat8(value));
}

/* The key of a string or a UUID. No string holds a zero byte, so the filler sorts before all. */
static SfKeyedValue
keyed_bytes(const char *bytes, size_t len)
{
	return (SfKeyedValue){sf_index_key_of_bytes(bytes, len, 0), sf_index_hash_of_bytes(bytes, len),
						  len < sizeof(SfIndexKey)};
}

/* Returns the key and the hash of a value, whose type must have a class. */
SfKeyedValue
sf_index_key_of_datum(Oid type, Datum value)
{
	const SfType *descriptor = sf_type_of(type);
	SfTypeClass class = descriptor->key_class;
	const text *string;
	size_t len;

	if (!sf_class_is_bytes(class))
	{
		uint64 word = word_of_datum(descriptor, value);

		return (SfKeyedValue){{{word}}, sf_index_hash_of_word(word), class != SF_CLASS_NUMERIC};
	}
	if (class == SF_CLASS_UUID)
		return keyed_bytes((const char *) DatumGetUUIDP(value)->data, UUID_LEN);

	string = DatumGetTextPP(value);
	len = VARSIZE_ANY_EXHDR(string);
	if (class == SF_CLASS_BPCHAR)
		len = sf_unpadded_len(VARDATA_ANY(string), len);
	return keyed_bytes(VARDATA_ANY(string), len);
}
