/*
 * printable.h
 *		Bytes from outside, made safe to show.
 */
#ifndef SF_COMMON_PRINTABLE_H
#define SF_COMMON_PRINTABLE_H

#include "lib/stringinfo.h"

/* Messages show this many bytes of a record or value. */
#define SF_SHOWN_BYTES 100

extern void sf_append_printable(StringInfo out, const char *bytes, size_t len);
extern char *sf_printable(const char *string);
extern char *sf_excerpt(const char *bytes, size_t len);

#endif
