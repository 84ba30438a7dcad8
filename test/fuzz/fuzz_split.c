/*
 * fuzz_split.c
 *		Makes the splitters and decoders agree. The first three bytes choose the dialect.
 */
#include <stdio.h>

#include "../core/compare_kernels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SfDialect dialect;
	long counted = 0;

	if (size < 3)
		return 0;
	dialect = dialect_from_bits(data[0] | (uint32_t) data[1] << 8 | (uint32_t) data[2] << 16);

	/* The plain kernel alone takes longer delimiters; against itself, the sanitizers judge it. */
	if (data[2] >> 6 == 3)
	{
		dialect.delimiter[1] = ':';
		dialect.delimiter_len = 2;
	}
	for (size_t i = 0; i < NKERNELS; i++)
	{
		const SfKernel *kernel = sf_find_kernel(kernel_names[i]);
		const char *difference;

		if (kernel == NULL)
			continue;
		difference =
			compare_kernels(sf_kernel_for_dialect(kernel, &dialect), &dialect,
							(const char *) data + 3, (uint32_t) size - 3, size % 64, &counted);
		if (difference != NULL)
		{
			(void) fprintf(stderr, "the %s kernel differs in %s\n", kernel->name, difference);
			abort();
		}
	}
	return 0;
}
