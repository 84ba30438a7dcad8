/*
 * x86_primitives.h
 *		The primitives that the AVX2 and AVX-512 kernels have in common.
 */
#ifndef SF_CORE_X86_PRIMITIVES_H
#define SF_CORE_X86_PRIMITIVES_H

#include <simde/x86/clmul.h>
#include <simde/x86/ssse3.h>

#include "core/kernels.h"

/* SIMDe 0.7.4, which Debian 12 has, emulates this even where it is an instruction. */
#ifdef SIMDE_X86_PCLMUL_NATIVE
#define multiply_without_carry _mm_clmulepi64_si128
#else
#define multiply_without_carry simde_mm_clmulepi64_si128
#endif

SF_INLINE uint64_t
prefix_xor(uint64_t bits)
{
	return (uint64_t) simde_mm_cvtsi128_si64(
		multiply_without_carry(simde_mm_cvtsi64_si128((int64_t) bits), simde_mm_set1_epi8(-1), 0));
}

SF_INLINE void
pick_bytes(char *out, const char *p, uint8_t bits)
{
	simde__m128i numbers = simde_mm_loadl_epi64((const void *) sf_bit_numbers[bits]);

	simde_mm_storel_epi64((void *) out,
						  simde_mm_shuffle_epi8(simde_mm_loadl_epi64((const void *) p), numbers));
}

#endif
