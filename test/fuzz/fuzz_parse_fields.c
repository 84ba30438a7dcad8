/*
 * fuzz_parse_fields.c
 *		Parses the lines of each input several at once, and compares that with one at a time.
 */
#include <stdlib.h>

#include "../core/compare_parsers.h"

#define SETTINGS_LEN 2

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/*
 * The first bytes choose the job. Each line is a field, and an empty one is NULL. Affixes are told
 * apart by their padding with NULs, which a scan never has in a field.
 */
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
	{
		SfParseJob job = job_from_bits(kind, data[0] | (uint32_t) data[1] << 8);
		SfNumberStyle style = style_from_bits(kind, data[1] >> 5);
		SfFields fields = {text, len, state};
		SfSelection selection = {rows, nrows};

		if (compare_parsers(kernel, job, NULL, &fields, nrows, selection) < 0 ||
			(kind <= SF_PARSE_DOUBLES && !memchr(data + SETTINGS_LEN, 0, size - SETTINGS_LEN) &&
			 compare_parsers(kernel, job, &style, &fields, nrows, selection) < 0))
			abort();
	}
	free(area);
	return 0;
}
