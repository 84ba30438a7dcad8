/*
 * recode.h
 *		Converting one character at a time between two encodings, without raising an error.
 */
#ifndef SF_FORMAT_RECODE_H
#define SF_FORMAT_RECODE_H

#include "fmgr.h"

typedef struct SfRecoder
{
	int from;
	int to;
	FmgrInfo conversion; /* fn_oid is InvalidOid if the server has none for these two */
} SfRecoder;

extern void sf_recoder_init(SfRecoder *recoder, int from, int to, MemoryContext context);
extern int sf_recode_character(SfRecoder *recoder, const char *character, int len, char *out);

#endif
