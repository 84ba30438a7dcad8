/*
 * kernels.c
 *		Choosing a kernel at run time.
 */
#include <string.h>

#include "core/kernels.h"

uint8_t sf_bit_numbers[256][8];
uint8_t sf_bit_counts[256];

#ifdef SF_COUNT_GENERAL_BLOCKS
uint64_t sf_general_blocks;
#endif

/* Fills the tables that the kernels share. */
static void
fill_tables(void)
{
	for (int byte = 0; byte < 256; byte++)
	{
		uint8_t count = 0;

		for (uint8_t bit = 0; bit < 8; bit++)
			if ((byte >> bit) & 1)
				sf_bit_numbers[byte][count++] = bit;
		sf_bit_counts[byte] = count;
	}
}

/* Lists the kernels that this CPU can run, best first, and returns how many they are. */
static int
list_kernels(const SfKernel **kernels)
{
	int count = 0;

#if defined(SF_ALL_KERNELS)
	kernels[count++] = &sf_kernel_avx512;
	kernels[count++] = &sf_kernel_avx2;
#elif defined(SF_HAVE_VBMI2_KERNEL)
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
		__builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt") &&
		__builtin_cpu_supports("pclmul"))
	{
		bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
					__builtin_cpu_supports("avx512vl");
		bool has_vbmi2 = __builtin_cpu_supports("avx512vbmi2");

		if (wide && has_vbmi2)
			kernels[count++] = &sf_kernel_avx512_vbmi2;
		kernels[count++] = &sf_kernel_avx2;

		/* CPUs from before VBMI2 lower their clock for AVX-512, so there AVX2 is faster. */
		if (wide && !has_vbmi2)
			kernels[count++] = &sf_kernel_avx512;
	}
#endif
#ifdef SF_HAVE_NEON_KERNEL
	kernels[count++] = &sf_kernel_neon;
#endif
	kernels[count++] = &sf_kernel_generic;
	return count;
}

/* Returns the vector kernel of this name, or the best for "auto". NULL if the CPU cannot run it. */
const SfKernel *
sf_find_kernel(const char *name)
{
	const SfKernel *kernels[4];
	int count = list_kernels(kernels);

	if (sf_bit_counts[1] == 0)
		fill_tables();
	for (int i = 0; i < count; i++)
		if (strcmp(name, "auto") == 0 || strcmp(name, kernels[i]->name) == 0)
			return kernels[i];
	return NULL;
}

/* Returns the given kernel if bit masks can express the dialect, or else the plain one. */
const SfKernel *
sf_kernel_for_dialect(const SfKernel *kernel, const SfDialect *dialect)
{
	char delimiter = dialect->delimiter[0];

	if (dialect->delimiter_len > 1)
		return &sf_kernel_plain;

	/* In \x4A, the A is a digit even if it is the delimiter. */
	if (dialect->backslashes && delimiter >= 'A' && delimiter <= 'F')
		return &sf_kernel_plain;
	if (dialect->quoting && (dialect->quote == '\n' || dialect->quote == '\r' ||
							 dialect->escape == '\n' || dialect->escape == '\r'))
		return &sf_kernel_plain;

	/* The search back to a field's start skips padding, and would skip such a quote too. */
	if (dialect->quoting && sf_is_pad(dialect->quote))
		return &sf_kernel_plain;

	/* So would a delimiter that may be escaped. */
	if (dialect->quoting && (dialect->padded || dialect->formulas) && dialect->escapes_anywhere)
		return &sf_kernel_plain;
	return kernel;
}
