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

/*
 * One instruction packs the numbers of all set bits into the first bytes of a vector. They are then
 * widened 16 at a time, which is enough for most blocks.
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
	__m512i numbers = _mm512_maskz_compress_epi8(bits, every_number);
	__m512i start = _mm512_set1_epi32((int32_t) base);
	const uint32_t *end = out + count_bits(bits);

	do
	{
		__m512i positions = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(numbers));

		_mm512_storeu_si512(out, _mm512_add_epi32(start, positions));
		numbers = _mm512_alignr_epi32(numbers, numbers, 4);
		out += 16;
	} while (out < end);
}

#include "core/vector_kernel.h"

const SfKernel sf_kernel_avx512_vbmi2 = VECTOR_KERNEL("avx512", sf_parse_fields_avx2);

#endif
