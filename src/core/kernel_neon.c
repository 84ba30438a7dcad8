/*
 * kernel_neon.c
 *		Primitives for 64-bit ARM.
 */
#include "core/kernels.h"

#ifdef SF_HAVE_NEON_KERNEL

#include <simde/arm/neon/addw.h>
#include <simde/arm/neon/and.h>
#include <simde/arm/neon/ceq.h>
#include <simde/arm/neon/clez.h>
#include <simde/arm/neon/dup_n.h>
#include <simde/arm/neon/get_high.h>
#include <simde/arm/neon/get_lane.h>
#include <simde/arm/neon/get_low.h>
#include <simde/arm/neon/ld1.h>
#include <simde/arm/neon/movl.h>
#include <simde/arm/neon/padd.h>
#include <simde/arm/neon/reinterpret.h>
#include <simde/arm/neon/st1.h>
#include <simde/arm/neon/tbl.h>

typedef struct Block
{
	simde_uint8x16_t part[4];
} Block;

SF_INLINE Block
block_load(const char *p)
{
	const uint8_t *bytes = (const uint8_t *) p;

	return (Block){{simde_vld1q_u8(bytes), simde_vld1q_u8(bytes + 16), simde_vld1q_u8(bytes + 32),
					simde_vld1q_u8(bytes + 48)}};
}

/* A bit for each byte of four comparisons. NEON has no movemask: weigh the bytes and add them. */
SF_INLINE uint64_t
top_bits(simde_uint8x16_t a, simde_uint8x16_t b, simde_uint8x16_t c, simde_uint8x16_t d)
{
	simde_uint8x16_t weights =
		simde_vreinterpretq_u8_u64(simde_vdupq_n_u64(UINT64_C(0x8040201008040201)));
	simde_uint8x16_t sums =
		simde_vpaddq_u8(simde_vpaddq_u8(simde_vandq_u8(a, weights), simde_vandq_u8(b, weights)),
						simde_vpaddq_u8(simde_vandq_u8(c, weights), simde_vandq_u8(d, weights)));

	return simde_vgetq_lane_u64(simde_vreinterpretq_u64_u8(simde_vpaddq_u8(sums, sums)), 0);
}

SF_INLINE uint64_t
block_equal(Block block, char c)
{
	simde_uint8x16_t all = simde_vdupq_n_u8((uint8_t) c);

	return top_bits(simde_vceqq_u8(block.part[0], all), simde_vceqq_u8(block.part[1], all),
					simde_vceqq_u8(block.part[2], all), simde_vceqq_u8(block.part[3], all));
}

SF_INLINE simde_uint8x16_t
not_positive(simde_uint8x16_t bytes)
{
	return simde_vclezq_s8(simde_vreinterpretq_s8_u8(bytes));
}

SF_INLINE uint64_t
block_foreign(Block block)
{
	return top_bits(not_positive(block.part[0]), not_positive(block.part[1]),
					not_positive(block.part[2]), not_positive(block.part[3]));
}

#define prefix_xor prefix_xor_by_shifts

SF_INLINE bool
block_is_rare(Block block, char c)
{
	return (block_equal(block, c) | block_equal(block, '\r') | block_foreign(block)) != 0;
}

SF_INLINE void
write_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
#pragma GCC unroll 8
	for (uint32_t i = 0; i < 64; i += 8)
	{
		uint8_t byte = (uint8_t) (bits >> i);
		simde_uint32x4_t start = simde_vdupq_n_u32(base + i);
		simde_uint16x8_t numbers = simde_vmovl_u8(simde_vld1_u8(sf_bit_numbers[byte]));

		simde_vst1q_u32(out, simde_vaddw_u16(start, simde_vget_low_u16(numbers)));
		simde_vst1q_u32(out + 4, simde_vaddw_u16(start, simde_vget_high_u16(numbers)));
		out += sf_bit_counts[byte];
	}
}

SF_INLINE void
pick_bytes(char *out, const char *p, uint8_t bits)
{
	simde_vst1_u8((uint8_t *) out, simde_vtbl1_u8(simde_vld1_u8((const uint8_t *) p),
												  simde_vld1_u8(sf_bit_numbers[bits])));
}

#include "core/vector_kernel.h"

const SfKernel sf_kernel_neon = VECTOR_KERNEL("neon", NULL);

#endif
