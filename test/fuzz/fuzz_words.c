/*
 * fuzz_words.c
 *		Makes the two splitters of blank-separated words agree. The first byte limits the fields.
 */
#include "core/split_words.h"
#include "padded.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SfFieldSpan fast[UINT8_MAX];
	SfFieldSpan plain[UINT8_MAX];

	if (size < 2)
		return 0;

	uint32_t max = data[0];
	uint32_t len = (uint32_t) size - 2;
	char *text = padded_copy(data + 2, len, (char) data[1]);
	char *out = malloc(len + 1);
	uint32_t count = sf_split_words(text, len, fast, max);

	REQUIRE(count == sf_split_words_plain(text, len, plain, max));
	REQUIRE(memcmp(fast, plain, sizeof(SfFieldSpan) * (count < max ? count : max)) == 0);

	count = sf_split_at_tabs(text, len, plain, max);
	for (uint32_t i = 0; i < count && i < max; i++)
	{
		const char *field = text + plain[i].start;

		REQUIRE(plain[i].start + plain[i].len <= len);
		REQUIRE(sf_undouble_quotes(field, field + plain[i].len, out) <= out + plain[i].len);
	}
	free(out);
	free(text);
	return 0;
}
