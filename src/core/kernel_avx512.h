/*
 * kernel_avx512.h
 *		The primitives that the two AVX-512 kernels have in common.
 */
#ifndef SF_CORE_KERNEL_AVX512_H
#define SF_CORE_KERNEL_AVX512_H

#include <simde/x86/avx512/cmpeq.h>
#include <simde/x86/avx512/cmpgt.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/set1.h>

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

#endif
