/*
 * md5.h
 *		MD5 (RFC 1321) of several strings at once.
 */
#ifndef SF_CORE_MD5_H
#define SF_CORE_MD5_H

#include <stdint.h>

#define SF_MD5_LANES 8
#define SF_MD5_HEX_LEN 32

/* Writes SF_MD5_LANES digests in hex, one after another. SF_PADDING bytes follow each string. */
extern void sf_md5(const char *const *texts, const uint32_t *lens, char *out);

#endif
