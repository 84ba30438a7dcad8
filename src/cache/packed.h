/*
 * packed.h
 *		Integers in as few bits as their range needs, of which any can be read by itself.
 */
#ifndef SF_CACHE_PACKED_H
#define SF_CACHE_PACKED_H

#include "lib/stringinfo.h"

#include "core/fields.h"

/* An integer is base + factor * its bits. Zeros describe integers that are all zero. */
typedef struct SfPacked
{
	uint64 base;
	uint64 factor;
	uint32 offset; /* of the bits in the body */
	uint32 bits;
} SfPacked;

typedef struct SfIntegerRange
{
	int64 least;
	int64 greatest;
} SfIntegerRange;

extern SfIntegerRange sf_integer_range(const int64 *values, int count);
extern SfPacked sf_pack_integers(StringInfo body, const int64 *values, int count,
								 SfIntegerRange range);

/* These set out[row] to integer number first + row. The body must be padded. */
extern void sf_unpack_64(const SfPacked *packed, const char *body, int first, SfSelection selection,
						 int64 *out);
extern void sf_unpack_32(const SfPacked *packed, const char *body, int first, SfSelection selection,
						 uint32 *out);
extern void sf_unpack_8(const SfPacked *packed, const char *body, int first, SfSelection selection,
						uint8 *out);

#endif
