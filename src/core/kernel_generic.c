/*
 * kernel_generic.c
 *		Primitives on 128-bit vectors, which SIMDe maps to whatever the target has.
 */
#include <simde/x86/sse2.h>

#include "core/kernels.h"

typedef struct Block
{
	simde__m128i part[4];
} Block;

SF_INLINE simde__m128i
load_part(const char *p)
{
	return simde_mm_loadu_si128((const void *) p);
}

SF_INLINE Block
block_load(const char *p)
{
	return (Block){{load_part(p), load_part(p + 16), load_part(p + 32), load_part(p + 48)}};
}

/* The top bit of each byte of four vectors. */
SF_INLINE uint64_t
top_bits(simde__m128i a, simde__m128i b, simde__m128i c, simde__m128i d)
{
	return (uint64_t) simde_mm_movemask_epi8(a) | (uint64_t) simde_mm_movemask_epi8(b) << 16 |
		   (uint64_t) simde_mm_movemask_epi8(c) << 32 | (uint64_t) simde_mm_movemask_epi8(d) << 48;
}

SF_INLINE uint64_t
block_equal(Block block, char c)
{
	simde__m128i all = simde_mm_set1_epi8((int8_t) c);

	return top_bits(
		simde_mm_cmpeq_epi8(block.part[0], all), simde_mm_cmpeq_epi8(block.part[1], all),
		simde_mm_cmpeq_epi8(block.part[2], all), simde_mm_cmpeq_epi8(block.part[3], all));
}

SF_INLINE uint64_t
block_foreign(Block block)
{
	simde__m128i one = simde_mm_set1_epi8(1);

	return top_bits(
		simde_mm_cmpgt_epi8(one, block.part[0]), simde_mm_cmpgt_epi8(one, block.part[1]),
		simde_mm_cmpgt_epi8(one, block.part[2]), simde_mm_cmpgt_epi8(one, block.part[3]));
}

SF_INLINE bool
block_is_rare(Block block, char c)
{
	simde__m128i rare = simde_mm_setzero_si128();

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
	{
		rare = simde_mm_or_si128(
			rare, simde_mm_cmpeq_epi8(block.part[i], simde_mm_set1_epi8((int8_t) c)));
		rare =
			simde_mm_or_si128(rare, simde_mm_cmpeq_epi8(block.part[i], simde_mm_set1_epi8('\r')));
		rare = simde_mm_or_si128(rare, simde_mm_cmpgt_epi8(simde_mm_set1_epi8(1), block.part[i]));
	}
	return simde_mm_movemask_epi8(rare) != 0;
}

#define prefix_xor prefix_xor_by_shifts

SF_INLINE void
write_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
	simde__m128i zero = simde_mm_setzero_si128();

#pragma GCC unroll 8
	for (uint32_t i = 0; i < 64; i += 8)
	{
		uint8_t byte = (uint8_t) (bits >> i);
		simde__m128i start = simde_mm_set1_epi32((int32_t) (base + i));
		simde__m128i numbers =
			simde_mm_unpacklo_epi8(simde_mm_loadl_epi64((const void *) sf_bit_numbers[byte]), zero);

		simde_mm_storeu_si128((void *) out,
							  simde_mm_add_epi32(start, simde_mm_unpacklo_epi16(numbers, zero)));
		simde_mm_storeu_si128((void *) (out + 4),
							  simde_mm_add_epi32(start, simde_mm_unpackhi_epi16(numbers, zero)));
		out += sf_bit_counts[byte];
	}
}

SF_INLINE void
pick_bytes(char *out, const char *p, uint8_t bits)
{
#pragma GCC unroll 8
	for (int i = 0; i < 8; i++)
		out[i] = p[sf_bit_numbers[bits][i]];
}

#include "core/vector_kernel.h"

const SfKernel sf_kernel_generic = VECTOR_KERNEL("generic", NULL);
