/*
 * kernel_avx512_vbmi2.c
 *		The kernel for CPUs whose AVX-512 can compress bytes.
 *
 * Users know it and kernel_avx512.c by one name, since a CPU runs only one of them. SIMDe lacks the
 * instruction, so write_positions uses the compiler's intrinsics.
 */
#include "core/kernels.h"

#ifdef SF_HAVE_VBMI2_KERNEL

#include <immintrin.h>

#include "core/kernel_avx512.h"

SF_INLINE void
write_sixteen(uint32_t *out, __m128i numbers, __m512i start)
{
	_mm512_storeu_si512(out, _mm512_add_epi32(start, _mm512_cvtepu8_epi32(numbers)));
}

/*
 * One instruction packs the numbers of all set bits into the first bytes of a vector. They are then
 * widened 16 at a time, which is enough for most blocks. It is given a vector to merge with, as
 * AMD's CPUs would otherwise wait for whatever its register held before.
 *
 *	a,bc,,d
 *	.1..11.		bits
 *	145			numbers
 */
SF_INLINE void
write_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
	const __m512i every_number = _mm512_set_epi64(
		0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
		0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
	__m512i numbers = _mm512_mask_compress_epi8(every_number, bits, every_number);
	__m512i start = _mm512_set1_epi32((int32_t) base);
	uint32_t count = count_bits(bits);

	write_sixteen(out, _mm512_castsi512_si128(numbers), start);
	if (count > 16)
	{
		write_sixteen(out + 16, _mm512_extracti32x4_epi32(numbers, 1), start);
		if (count > 32)
		{
			write_sixteen(out + 32, _mm512_extracti32x4_epi32(numbers, 2), start);
			write_sixteen(out + 48, _mm512_extracti32x4_epi32(numbers, 3), start);
		}
	}
}

#include "core/vector_kernel.h"

const SfKernel sf_kernel_avx512_vbmi2 = VECTOR_KERNEL("avx512", sf_parse_fields_avx2);

#endif
