/*
 * kernels.h
 *		Splitting records into fields with vector instructions.
 *
 * src/core is plain C that includes no header of the server, so that it can be tested under
 * sanitizers, fuzzed, and run for other CPUs. It splits lines (split.h), and parses and prints
 * values (the other headers). Its functions take bytes and arrays that the caller owns. They
 * allocate nothing and raise no errors: what they do not understand, they mark or decline, and the
 * caller hands that to slower code or to the server.
 *
 * The splitter's algorithm is written once, in the files vector_*.h, and compiled for
 * each instruction set into a kernel. The best kernel for the CPU is chosen at run time.
 * kernel_plain.c does the same a byte at a time, for the tests and for rare dialects.
 *
 * A kernel's file defines these primitives, and then includes vector_kernel.h:
 *
 *	Block						64 bytes in registers
 *	block_load(p)
 *	block_equal(block, c)		a bit for each byte that is c
 *	block_foreign(block)		a bit for each byte that is NUL or not ASCII
 *	block_is_rare(block, c)		is any byte c, a CR or foreign?
 *	prefix_xor(bits)			each bit XORed with all below it
 *	write_positions(out, bits, base)
 *								base plus the number of each set bit, then arbitrary values
 *	pick_bytes(out, p, bits)	of 8 bytes, those whose bit is set, then arbitrary values
 */
#ifndef SF_CORE_KERNELS_H
#define SF_CORE_KERNELS_H

#include "core/split.h"

/* Tests define SF_ALL_KERNELS to run, through SIMDe's emulation, kernels that the CPU lacks. */
#if defined(__x86_64__) || defined(SF_ALL_KERNELS)
#define SF_HAVE_X86_KERNELS
#endif
/* SIMDe has no emulation of VBMI2. */
#if defined(__x86_64__) && !defined(SF_ALL_KERNELS)
#define SF_HAVE_VBMI2_KERNEL
#endif
#if (defined(__aarch64__) && !defined(__AARCH64EB__)) || defined(SF_ALL_KERNELS)
#define SF_HAVE_NEON_KERNEL
#endif

extern const SfKernel sf_kernel_generic;
extern const SfKernel sf_kernel_avx2;
extern const SfKernel sf_kernel_avx512;
extern const SfKernel sf_kernel_avx512_vbmi2;
extern const SfKernel sf_kernel_neon;

/* The shortcuts change no result, so tests count the blocks that took none of them. */
#ifdef SF_COUNT_GENERAL_BLOCKS
extern uint64_t sf_general_blocks;
#endif

/* For each byte, the numbers of its set bits and how many they are. sf_find_kernel fills them. */
extern uint8_t sf_bit_numbers[256][8];
extern uint8_t sf_bit_counts[256];

/* The number of set bits. Baseline x86-64 has no instruction for it, and libgcc's call is slow. */
SF_INLINE uint32_t
count_bits(uint64_t bits)
{
#if defined(__x86_64__) && !defined(__POPCNT__)
	bits -= (bits >> 1) & UINT64_C(0x5555555555555555);
	bits = (bits & UINT64_C(0x3333333333333333)) + ((bits >> 2) & UINT64_C(0x3333333333333333));
	bits = (bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
	return (uint32_t) ((bits * UINT64_C(0x0101010101010101)) >> 56);
#else
	return (uint32_t) __builtin_popcountll(bits);
#endif
}

/* prefix_xor for CPUs that may have no carry-less multiplication. */
SF_INLINE uint64_t
prefix_xor_by_shifts(uint64_t bits)
{
	bits ^= bits << 1;
	bits ^= bits << 2;
	bits ^= bits << 4;
	bits ^= bits << 8;
	bits ^= bits << 16;
	return bits ^ (bits << 32);
}

#endif
