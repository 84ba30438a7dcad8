/*
 * kernel_avx512.c
 *		Primitives on 512-bit vectors, from AVX-512F and BW.
 *
 * It is compiled for VL too: without that, SIMDe emulates the compress instruction.
 */
#include "core/kernels.h"

#ifdef SF_HAVE_X86_KERNELS

#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/cmpeq.h>
#include <simde/x86/avx512/cmpgt.h>
#include <simde/x86/avx512/compress.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/set.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/storeu.h>

#include "core/x86_primitives.h"

typedef simde__m512i Block;

SF_INLINE Block
block_load(const char *p)
{
	return simde_mm512_loadu_si512(p);
}

SF_INLINE uint64_t
block_equal(Block block, char c)
{
	return simde_mm512_cmpeq_epi8_mask(block, simde_mm512_set1_epi8((int8_t) c));
}

SF_INLINE uint64_t
block_foreign(Block block)
{
	return simde_mm512_cmpgt_epi8_mask(simde_mm512_set1_epi8(1), block);
}

SF_INLINE bool
block_is_rare(Block block, char c)
{
	return (block_equal(block, c) | block_equal(block, '\r') | block_foreign(block)) != 0;
}

SF_INLINE void
write_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
	simde__m512i positions = simde_mm512_add_epi32(
		simde_mm512_set1_epi32((int32_t) base),
		simde_mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));

#pragma GCC unroll 4
	for (uint32_t i = 0; i < 64; i += 16)
	{
		uint16_t part = (uint16_t) (bits >> i);

		simde_mm512_storeu_si512(out, simde_mm512_maskz_compress_epi32(part, positions));
		positions = simde_mm512_add_epi32(positions, simde_mm512_set1_epi32(16));
		out += count_bits(part);
	}
}

#include "core/vector_kernel.h"

const SfKernel sf_kernel_avx512 = VECTOR_KERNEL("avx512");

#endif
