/*
 * padded.h
 *		What the fuzzers of the formats share.
 */
#ifndef SF_TEST_PADDED_H
#define SF_TEST_PADDED_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/fields.h"

#define REQUIRE(condition) ((condition) ? (void) 0 : fail(#condition, __LINE__))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void
fail(const char *condition, int line)
{
	(void) fprintf(stderr, "line %d: %s does not hold\n", line, condition);
	abort();
}

/* A copy with just SF_PADDING after it, so that the sanitizer sees any read beyond that. */
static inline char *
padded_copy(const void *data, size_t size, char padding)
{
	char *copy = malloc(size + SF_PADDING);

	memcpy(copy, data, size);
	memset(copy + size, padding, SF_PADDING);
	return copy;
}

#endif
