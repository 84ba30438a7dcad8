/*
 * compare.h
 *		Comparing and hashing the values of vectors. A string may be read 16 bytes past its end.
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

/* Up to sixteen bytes of a string. */
typedef struct SfWordPair
{
	uint64 first;
	uint64 second;
} SfWordPair;

/* Loads the first len bytes of a string, for len up to 16, and zeros. It takes no branch. */
SF_INLINE SfWordPair
sf_load_pair(const char *text, uint32 len)
{
	static const uint64 ones_then_zeros[4] = {PG_UINT64_MAX, PG_UINT64_MAX, 0, 0};
	SfWordPair pair;
	SfWordPair mask;

	memcpy(&pair, text, sizeof(pair));
	memcpy(&mask, (const char *) ones_then_zeros + sizeof(mask) - len, sizeof(mask));
	return (SfWordPair){pair.first & mask.first, pair.second & mask.second};
}

/* Do two strings start with the same len bytes? Lengths up to 16 all take the same instructions. */
SF_INLINE bool
sf_same_bytes(const char *a, const char *b, uint32 len)
{
	SfWordPair first;
	SfWordPair second;

	if (len > sizeof(SfWordPair))
		return memcmp(a, b, len) == 0;
	first = sf_load_pair(a, len);
	second = sf_load_pair(b, len);
	return ((first.first ^ second.first) | (first.second ^ second.second)) == 0;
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

/* Hashes a string, in two lanes so that the multiplications overlap. */
SF_INLINE uint64
sf_hash_string(const char *text, uint32 len)
{
	SfWordPair hash = {len * SF_HASH_FACTOR, SF_HASH_FACTOR};
	SfWordPair pair;

	for (; len > sizeof(pair); text += sizeof(pair), len -= sizeof(pair))
	{
		memcpy(&pair, text, sizeof(pair));
		hash = (SfWordPair){sf_hash_word(hash.first, pair.first),
							sf_hash_word(hash.second, pair.second)};
	}
	pair = sf_load_pair(text, len);
	return sf_hash_word(hash.first, pair.first) * SF_HASH_FACTOR +
		   sf_hash_word(hash.second, pair.second);
}

#endif
