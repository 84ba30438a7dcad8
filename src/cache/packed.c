/*
 * packed.c
 *		Integers in as few bits as their range needs.
 */
#include "postgres.h"

#include "port/pg_bitutils.h"

#include "cache/packed.h"
#include "column/vector.h"

/* One load of a word reaches so many bits from any bit on. Wider integers take a whole word. */
#define MAX_NARROW_BITS 57

/* So many integers take a whole number of bytes. */
#define GROUP 8

SF_INLINE uint64
little_endian(uint64 word)
{
#ifdef WORDS_BIGENDIAN
	word = __builtin_bswap64(word);
#endif
	return word;
}

SfIntegerRange
sf_integer_range(const int64 *values, int count)
{
	SfIntegerRange range = {PG_INT64_MAX, PG_INT64_MIN};

	for (int i = 0; i < count; i++)
		range = (SfIntegerRange){Min(range.least, values[i]), Max(range.greatest, values[i])};
	return range;
}

/* The greatest common divisor of the distances from a base, such as a second for timestamps. */
static uint64
common_factor(const int64 *values, int count, uint64 base)
{
	uint64 factor = 0;

	for (int i = 0; i < count && factor != 1; i++)
		for (uint64 distance = (uint64) values[i] - base; distance != 0;)
		{
			uint64 rest = factor > 0 ? distance % factor : distance;

			distance = rest > 0 ? factor : 0;
			factor = rest > 0 ? rest : factor;
		}
	return Max(factor, 1);
}

/* Writes the bits of integers a word at a time. It writes up to a word too much. */
SF_INLINE void
write_bits(char *out, const int64 *values, int count, SfPacked packed, uint64 factor)
{
	uint64 word = 0;
	uint32 used = 0;

	for (int i = 0; i < count; i++)
	{
		uint64 bits = ((uint64) values[i] - packed.base) / factor;

		word |= bits << used;
		used += packed.bits;
		if (used >= 64)
		{
			word = little_endian(word);
			out = (char *) memcpy(out, &word, sizeof(word)) + sizeof(word);
			used -= 64;
			word = used > 0 ? bits >> (packed.bits - used) : 0;
		}
	}
	word = little_endian(word);
	memcpy(out, &word, sizeof(word));
}

/* Appends integers, which lie in a range, to a body. */
SfPacked
sf_pack_integers(StringInfo body, const int64 *values, int count, SfIntegerRange range)
{
	SfPacked packed = {.base = (uint64) range.least, .offset = (uint32) body->len};
	int size;

	if (range.least >= range.greatest)
		return packed;
	packed.factor = common_factor(values, count, packed.base);
	packed.bits =
		pg_leftmost_one_pos64(((uint64) range.greatest - packed.base) / packed.factor) + 1;
	if (packed.bits > MAX_NARROW_BITS)
		packed.bits = 64;

	size = (int) (((int64) count * packed.bits + 7) / 8);
	enlargeStringInfo(body, size + (int) sizeof(uint64));
	if (packed.factor == 1)
		write_bits(body->data + body->len, values, count, packed, 1);
	else
		write_bits(body->data + body->len, values, count, packed, packed.factor);
	body->len += size;
	return packed;
}

SF_INLINE uint64
read_bits(const char *data, size_t position, uint64 mask)
{
	uint64 word;

	memcpy(&word, data + position / 8, sizeof(word));
	return little_endian(word) >> position % 8 & mask;
}

SF_INLINE void
store(void *out, size_t size, size_t row, uint64 value)
{
	if (size == sizeof(int64))
		((int64 *) out)[row] = (int64) value;
	else if (size == sizeof(uint32))
		((uint32 *) out)[row] = (uint32) value;
	else
		((uint8 *) out)[row] = (uint8) value;
}

/* Unpacks whole groups. It is compiled for each width, so that no shift depends on a variable. */
SF_INLINE void
unpack_groups(SfPacked packed, uint32 bits, const char *data, size_t count, void *out, size_t size)
{
	for (size_t row = 0; row < count; row += GROUP, data += bits)
#pragma GCC unroll 8
		for (size_t i = 0; i < GROUP; i++)
			store(out, size, row + i,
				  packed.base +
					  packed.factor * read_bits(data, i * bits, (UINT64CONST(1) << bits) - 1));
}

#define WIDTH(bits)                                                                                \
	case bits:                                                                                     \
		unpack_groups(packed, bits, data, count, out, size);                                       \
		return true;
#define FOUR_WIDTHS(bits) WIDTH(bits) WIDTH((bits) + 1) WIDTH((bits) + 2) WIDTH((bits) + 3)

/* Unpacks whole groups if their width is a common one. */
SF_INLINE bool
unpack_common_width(SfPacked packed, const char *data, size_t count, void *out, size_t size)
{
	switch (size == sizeof(uint8) ? Min(packed.bits, 8) : packed.bits)
	{
		FOUR_WIDTHS(0)
		FOUR_WIDTHS(4)
		FOUR_WIDTHS(8)
		FOUR_WIDTHS(12)
		FOUR_WIDTHS(16)
		FOUR_WIDTHS(20)
		FOUR_WIDTHS(24)
		default:
			return false;
	}
}

SF_INLINE void
unpack(SfPacked packed, const char *body, int first, SfSelection selection, void *out, size_t size)
{
	const char *data = body + packed.offset;
	uint64 mask = packed.bits < 64 ? (UINT64CONST(1) << packed.bits) - 1 : PG_UINT64_MAX;
	size_t count = selection.count;

	if (sf_is_adjacent(selection) && selection.rows[0] == 0 && first % GROUP == 0 &&
		count % GROUP == 0 &&
		unpack_common_width(packed, data + (size_t) first / GROUP * packed.bits, count, out, size))
		return;
	SF_EACH_ROW(
		selection,
		store(out, size, row,
			  packed.base + packed.factor * read_bits(data, (first + row) * packed.bits, mask)));
}

void
sf_unpack_64(const SfPacked *packed, const char *body, int first, SfSelection selection, int64 *out)
{
	unpack(*packed, body, first, selection, out, sizeof(*out));
}

void
sf_unpack_32(const SfPacked *packed, const char *body, int first, SfSelection selection,
			 uint32 *out)
{
	unpack(*packed, body, first, selection, out, sizeof(*out));
}

void
sf_unpack_8(const SfPacked *packed, const char *body, int first, SfSelection selection, uint8 *out)
{
	unpack(*packed, body, first, selection, out, sizeof(*out));
}
