/*
 * compare.h
 *		Comparing and hashing the values of vectors. A string may be read a word past its end.
 */
#ifndef SF_COLUMN_COMPARE_H
#define SF_COLUMN_COMPARE_H

#include "core/fields.h"

#define SF_HASH_FACTOR UINT64CONST(0x9E3779B97F4A7C15)

/* Returns a word that holds the first len bytes of a string, for len below 8, and zeros. */
SF_INLINE uint64
sf_string_head(const char *text, uint32 len)
{
	uint64 word;

	memcpy(&word, text, sizeof(word));
#ifdef WORDS_BIGENDIAN
	word = __builtin_bswap64(word);
#endif
	return word & ((UINT64CONST(1) << 8 * len) - 1);
}

/* Do two strings start with the same len bytes? Short ones take neither a branch nor a call. */
SF_INLINE bool
sf_same_bytes(const char *a, const char *b, uint32 len)
{
	if (len < sizeof(uint64))
		return sf_string_head(a, len) == sf_string_head(b, len);
	if (memcmp(a, b, sizeof(uint64)) != 0)
		return false;
	if (len <= 2 * sizeof(uint64))
		return memcmp(a + len - sizeof(uint64), b + len - sizeof(uint64), sizeof(uint64)) == 0;
	return memcmp(a, b, len) == 0;
}

/* Compares two strings as the C collation does. */
SF_INLINE int
sf_compare_bytes(const char *a, uint32 a_len, const char *b, uint32 b_len)
{
	int order = memcmp(a, b, Min(a_len, b_len));

	return order != 0 ? order : (a_len > b_len) - (a_len < b_len);
}

/* The length of a string without the spaces at its end, which char(n) does not compare. */
SF_INLINE uint32
sf_unpadded_len(const char *text, uint32 len)
{
	while (len > 0 && text[len - 1] == ' ')
		len--;
	return len;
}

/* Mixes a word into a hash. */
SF_INLINE uint64
sf_hash_word(uint64 hash, uint64 word)
{
	hash = (hash ^ word) * SF_HASH_FACTOR;
	return hash ^ hash >> 32;
}

/* Hashes a string. A long one runs in two lanes, so that the multiplications overlap. */
SF_INLINE uint64
sf_hash_string(const char *text, uint32 len)
{
	uint64 hash = len * SF_HASH_FACTOR;
	uint64 other = 0;
	uint64 words[2];

	for (; len >= sizeof(words); text += sizeof(words), len -= sizeof(words))
	{
		memcpy(words, text, sizeof(words));
		hash = sf_hash_word(hash, words[0]);
		other = sf_hash_word(other + 1, words[1]);
	}
	if (len >= sizeof(uint64))
	{
		memcpy(words, text, sizeof(uint64));
		hash = sf_hash_word(hash, words[0]);
		text += sizeof(uint64);
		len -= sizeof(uint64);
	}
	return sf_hash_word(hash + other, sf_string_head(text, len));
}

/* Maps a float to an integer in the server's order, where -0 is 0 and NaN is the greatest. */
SF_INLINE int64
sf_float_key(double real)
{
	int64 bits;
	int64 magnitude;

	memcpy(&bits, &real, sizeof(bits));
	magnitude = bits & PG_INT64_MAX;
	return __builtin_isnan(real) ? PG_INT64_MAX : bits < 0 ? -magnitude : magnitude;
}

#endif
