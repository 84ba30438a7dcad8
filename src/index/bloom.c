/*
 * bloom.c
 *		The Bloom filter that tells which values of a lookup column a block may hold.
 */
#include "postgres.h"

#include "index/bloom.h"

#define BUCKET_WORDS 8
#define BUCKET_SIZE (BUCKET_WORDS * sizeof(uint32))
#define VALUES_PER_BUCKET 16

/* The low 40 bits of a hash choose the bits in a bucket, and the others choose the bucket. */
#define BITS_PER_WORD 5
#define BUCKET_BITS (64 - BUCKET_WORDS * BITS_PER_WORD)

static inline Size
bucket_of(uint64 hash, Size nbuckets)
{
	return (Size) ((hash >> (64 - BUCKET_BITS)) * nbuckets >> BUCKET_BITS);
}

static inline uint32
bit_in_word(uint64 hash, int word)
{
	return 1U << ((hash >> word * BITS_PER_WORD) & 31);
}

/* Adds hashes to an empty filter, and returns how many of them it did not seem to have already. */
static Size
fill(uint32 *filter, Size nbuckets, const uint64 *hashes, Size count)
{
	Size nnew = 0;

	for (Size i = 0; i < count; i++)
	{
		uint32 *bucket = filter + bucket_of(hashes[i], nbuckets) * BUCKET_WORDS;
		uint32 missing = 0;

		for (int word = 0; word < BUCKET_WORDS; word++)
		{
			missing |= bit_in_word(hashes[i], word) & ~bucket[word];
			bucket[word] |= bit_in_word(hashes[i], word);
		}
		nnew += missing != 0;
	}
	return nnew;
}

/*
 * Appends a filter of some hashes to a buffer. A first filter, sized as if all were distinct, tells
 * how many are. If that is far fewer, a smaller one replaces it.
 */
void
sf_bloom_append(StringInfo out, const uint64 *hashes, Size count)
{
	Size nbuckets = count / VALUES_PER_BUCKET + 1;
	uint32 *filter = palloc0(nbuckets * BUCKET_SIZE);
	Size needed = fill(filter, nbuckets, hashes, count) / VALUES_PER_BUCKET + 1;

	if (needed < nbuckets - nbuckets / 4)
	{
		nbuckets = needed;
		memset(filter, 0, nbuckets * BUCKET_SIZE);
		fill(filter, nbuckets, hashes, count);
	}
	appendBinaryStringInfo(out, (const char *) filter, (int) (nbuckets * BUCKET_SIZE));
	pfree(filter);
}

/* Returns false if a hash is certainly not in a filter. The filter need not be aligned. */
bool
sf_bloom_may_contain(const char *filter, Size size, uint64 hash)
{
	uint32 bucket[BUCKET_WORDS];

	memcpy(bucket, filter + bucket_of(hash, size / BUCKET_SIZE) * BUCKET_SIZE, BUCKET_SIZE);
	for (int word = 0; word < BUCKET_WORDS; word++)
		if ((bucket[word] & bit_in_word(hash, word)) == 0)
			return false;
	return true;
}
