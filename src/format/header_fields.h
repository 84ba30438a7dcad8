/*
 * header_fields.h
 *		The fields of a header, and finding a column's among them.
 */
#ifndef SF_FORMAT_HEADER_FIELDS_H
#define SF_FORMAT_HEADER_FIELDS_H

#include "format/inspect.h"

#define SF_NOT_FOUND (-1)
#define SF_FOUND_TWICE (-2)

/* One name of a header. */
typedef struct SfLabel
{
	const char *text;
	uint32 len;
	bool is_null;
	bool is_coded; /* it had quotes or backslashes */
	uint32 hash;
	int next; /* the next name in its bucket, or -1 */
} SfLabel;

/* The names, by field, with a hash table over them. It lasts until the work area is used again. */
typedef struct SfHeader
{
	SfRecord record;
	uint32 count;
	SfLabel *names;
	uint32 nbuckets; /* a power of two */
	int *buckets;
} SfHeader;

extern SfHeader sf_read_names(SfReader *reader);
extern bool sf_names_column(SfLabel name, const SfColumnOptions *column);
extern bool sf_is_among_names(SfLabel name, const List *names);
extern int sf_find_column(const SfHeader *header, const SfColumnOptions *column);
extern int sf_find_column_by_words(const SfReader *reader, const SfHeader *header,
								   const SfColumnOptions *column);
extern int sf_find_misplaced_column(const SfHeader *header, const SfColumnOptions *column,
									uint32 own);
extern void sf_set_spare_name(SfFault *fault, SfLabel name);
extern void sf_refuse_header(SfReader *reader, const SfRecord *record, SfFault *fault);
extern SfVerdict sf_inspect_header(SfReader *reader);

#endif
