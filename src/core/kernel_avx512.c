/*
 * kernel_avx512.c
 *		The kernel for CPUs that have AVX-512F and BW, but not VBMI2.
 *
 * It is compiled for VL too: without that, SIMDe emulates the compress instruction.
 */
#include "core/kernels.h"

#ifdef SF_HAVE_X86_KERNELS

#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/compress.h>
#include <simde/x86/avx512/set.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/storeu.h>

#include "core/kernel_avx512.h"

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

const SfKernel sf_kernel_avx512 = VECTOR_KERNEL("avx512", sf_parse_fields_avx2);

#endif
