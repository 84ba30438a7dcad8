/*
 * kernel_avx2.c
 *		Primitives on 256-bit vectors.
 */
#include "core/kernels.h"

#ifdef SF_HAVE_X86_KERNELS

#include <simde/x86/avx2.h>

#include "core/x86_primitives.h"

typedef struct Block
{
	simde__m256i low;
	simde__m256i high;
} Block;

SF_INLINE Block
block_load(const char *p)
{
	return (Block){simde_mm256_loadu_si256(p), simde_mm256_loadu_si256(p + 32)};
}

/* The top bit of each byte of two vectors. */
SF_INLINE uint64_t
top_bits(simde__m256i low, simde__m256i high)
{
	return (uint32_t) simde_mm256_movemask_epi8(low) |
		   (uint64_t) (uint32_t) simde_mm256_movemask_epi8(high) << 32;
}

SF_INLINE uint64_t
block_equal(Block block, char c)
{
	simde__m256i all = simde_mm256_set1_epi8((int8_t) c);

	return top_bits(simde_mm256_cmpeq_epi8(block.low, all),
					simde_mm256_cmpeq_epi8(block.high, all));
}

SF_INLINE uint64_t
block_foreign(Block block)
{
	simde__m256i one = simde_mm256_set1_epi8(1);

	return top_bits(simde_mm256_cmpgt_epi8(one, block.low),
					simde_mm256_cmpgt_epi8(one, block.high));
}

/* Sets the top bit of the bytes that are c, CR, NUL or not ASCII. */
SF_INLINE simde__m256i
mark_rare(simde__m256i bytes, char c)
{
	return simde_mm256_or_si256(
		simde_mm256_or_si256(simde_mm256_cmpeq_epi8(bytes, simde_mm256_set1_epi8((int8_t) c)),
							 simde_mm256_cmpeq_epi8(bytes, simde_mm256_set1_epi8('\r'))),
		simde_mm256_cmpgt_epi8(simde_mm256_set1_epi8(1), bytes));
}

SF_INLINE bool
block_is_rare(Block block, char c)
{
	return simde_mm256_movemask_epi8(
			   simde_mm256_or_si256(mark_rare(block.low, c), mark_rare(block.high, c))) != 0;
}

SF_INLINE void
write_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
	simde__m256i start = simde_mm256_set1_epi32((int32_t) base);

	/* Of a plain 8 the compiler would make seven constants, for which it has no registers. */
	simde__m256i step = simde_mm256_set1_epi32(sf_bit_counts[0xFF]);

#pragma GCC unroll 8
	for (uint32_t i = 0; i < 64; i += 8)
	{
		uint8_t byte = (uint8_t) (bits >> i);
		simde__m256i numbers =
			simde_mm256_cvtepu8_epi32(simde_mm_loadl_epi64((const void *) sf_bit_numbers[byte]));

		simde_mm256_storeu_si256(out, simde_mm256_add_epi32(start, numbers));
		start = simde_mm256_add_epi32(start, step);
		out += count_bits(byte);
	}
}

#include "core/vector_kernel.h"

const SfKernel sf_kernel_avx2 = VECTOR_KERNEL("avx2", sf_parse_fields_avx2);

#endif
