/*
 * bloom.h
 *		The Bloom filter that tells which values of a lookup column a block may hold.
 *
 * It is a split block filter: a hash picks a bucket of eight 32-bit words, and sets one bit in each
 * of them. So a probe touches 32 bytes. With 16 bits for each distinct value, about one probe in
 * 750 finds a value that is not there.
 */
#ifndef SF_INDEX_BLOOM_H
#define SF_INDEX_BLOOM_H

#include "lib/stringinfo.h"

extern void sf_bloom_append(StringInfo out, const uint64 *hashes, Size count);
extern bool sf_bloom_may_contain(const char *filter, Size size, uint64 hash);

#endif
