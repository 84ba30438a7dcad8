/*
 * header_fields.h
 *		The fields of a header, and finding a name among them.
 */
#ifndef SF_FORMAT_HEADER_FIELDS_H
#define SF_FORMAT_HEADER_FIELDS_H

#include "format/inspect.h"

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

extern SfHeader sf_read_names(SfReader *reader);
extern bool sf_name_resembles(SfLabel name, const char *wanted);
extern int sf_find_name(const SfHeader *header, const char *wanted);
extern void sf_refuse_header(SfReader *reader, const SfRecord *record, SfFault *fault);
extern SfVerdict sf_inspect_header(SfReader *reader);

#endif
