/*
 * utf8.h
 *		Checks that a window is valid UTF-8, looking only at the blocks that are not ASCII.
 */
#ifndef SF_FORMAT_UTF8_H
#define SF_FORMAT_UTF8_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif

	/* The bitmap is that of a split without comments, so that it marks every foreign byte. */
	extern bool sf_is_valid_utf8(const char *data, uint32_t len, const uint64_t *foreign);

#ifdef __cplusplus
}
#endif

#endif
