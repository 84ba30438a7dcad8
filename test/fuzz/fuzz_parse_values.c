/*
 * fuzz_parse_values.c
 *		Feeds each input to every parser, and compares it with the C library.
 */
#include "../core/parse_oracle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first bytes fill the padding, and the others are the field. */
int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const Check checks[] = {check_integer,   check_decimal,  check_double,
								   check_float,     check_bool,     check_uuid,
								   check_timestamp, check_template, check_separators};

	if (size < FILLER_LEN || size > MAX_LEN)
		return 0;
	for (size_t i = 0; i < sizeof(checks) / sizeof(checks[0]); i++)
		run_check(checks[i], (const char *) data + FILLER_LEN, size - FILLER_LEN,
				  (const char *) data);
	return 0;
}
