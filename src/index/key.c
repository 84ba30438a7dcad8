/*
 * key.c
 *		Values as keys of a fixed size, which compare as unsigned integers.
 */
#include "postgres.h"

#include <xxhash.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/uuid.h"

#include "column/compare.h"
#include "common/compat.h"
#include "core/parse_digits.h"
#include "index/key.h"

/* A double holds every integer up to this size. */
#define LARGEST_EXACT_INTEGER (INT64CONST(1) << 53)

/* Returns the class of a type, or SF_CLASS_NONE if its values have no keys. */
SfIndexClass
sf_index_class_of(Oid type)
{
	switch (type)
	{
		case BOOLOID:
			return SF_CLASS_BOOL;
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return SF_CLASS_INTEGER;
		case FLOAT4OID:
		case FLOAT8OID:
			return SF_CLASS_FLOAT;
		case NUMERICOID:
			return SF_CLASS_NUMERIC;
		case DATEOID:
			return SF_CLASS_DATE;
		case TIMEOID:
			return SF_CLASS_TIME;
		case TIMESTAMPOID:
			return SF_CLASS_TIMESTAMP;
		case TIMESTAMPTZOID:
			return SF_CLASS_TIMESTAMPTZ;
		case UUIDOID:
			return SF_CLASS_UUID;
		case TEXTOID:
		case VARCHAROID:
			return SF_CLASS_TEXT;
		case BPCHAROID:
			return SF_CLASS_BPCHAR;
		default:
			return SF_CLASS_NONE;
	}
}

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
word_of_datum(Oid type, Datum value)
{
	switch (type)
	{
		case BOOLOID:
			return sf_word_of_integer(DatumGetBool(value));
		case INT2OID:
			return sf_word_of_integer(DatumGetInt16(value));
		case INT4OID:
		case DATEOID:
			return sf_word_of_integer(DatumGetInt32(value));
		case FLOAT4OID:
			return sf_word_of_float(DatumGetFloat4(value));
		case FLOAT8OID:
			return sf_word_of_float(DatumGetFloat8(value));
		case NUMERICOID:
			return sf_word_of_float(
				DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value)));
		default:
			return sf_word_of_integer(DatumGetInt64(value));
	}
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
	SfIndexClass class = sf_index_class_of(type);
	const text *string;
	size_t len;

	if (!sf_class_is_bytes(class))
	{
		uint64 word = word_of_datum(type, value);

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
