/*
 * fuzz_parse_fields.c
 *		Parses the lines of each input several at once, and compares that with one at a time.
 */
#include <stdlib.h>

#include "../core/compare_parsers.h"

#define SETTINGS_LEN 2

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first bytes choose the job. Each line is a field, and an empty one is NULL. */
int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const SfKernel *kernel = sf_find_kernel("auto");
	const char *text[SF_MAX_BATCH_ROWS];
	uint32_t len[SF_MAX_BATCH_ROWS];
	uint8_t state[SF_MAX_BATCH_ROWS];
	SfRow rows[SF_MAX_BATCH_ROWS];
	int nrows = 0;
	char *area;

	if (size < SETTINGS_LEN || kernel->parse == NULL)
		return 0;
	area = memset(malloc(size + 2 * SF_PADDING), data[1], size + 2 * SF_PADDING);
	memcpy(area + SF_PADDING, data, size);
	for (size_t start = SETTINGS_LEN, i = start; i < size && nrows < SF_MAX_BATCH_ROWS; i++)
		if (data[i] == '\n')
		{
			text[nrows] = area + SF_PADDING + start;
			len[nrows] = (uint32_t) (i - start);
			state[nrows] = i == start ? SF_NULL : 0;
			rows[nrows] = (SfRow) nrows;
			nrows++;
			start = i + 1;
		}
	for (SfParseKind kind = 0; kind < NKINDS; kind++)
		if (compare_parsers(kernel, job_from_bits(kind, data[0] | (uint32_t) data[1] << 8),
							&(SfFields){text, len, state}, nrows, (SfSelection){rows, nrows}) < 0)
			abort();
	free(area);
	return 0;
}
