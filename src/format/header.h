/*
 * header.h
 *		A header's names, as header.c and header_names.c share them.
 */
#ifndef SF_FORMAT_HEADER_H
#define SF_FORMAT_HEADER_H

#include "format/delimited.h"

#define SF_NOT_FOUND (-1)
#define SF_FOUND_TWICE (-2)

typedef struct SfLabel
{
	const char *text;
	uint32 len;
	bool is_null;
} SfLabel;

typedef struct SfHeader
{
	SfRecord record;
	uint32 count;
	SfLabel *names;
} SfHeader;

/* header.c */
extern SfHeader sf_read_names(SfReader *reader);
extern int sf_find_name(const SfHeader *header, const char *wanted);
extern SfVerdict sf_inspect_header(SfReader *reader);

/* header_names.c */
extern void sf_map_header(SfReader *reader);

#endif
