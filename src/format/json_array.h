/*
 * json_array.h
 *		The records of a JSON file that has no record to a line: an array, or indented objects.
 */
#ifndef SF_FORMAT_JSON_ARRAY_H
#define SF_FORMAT_JSON_ARRAY_H

#include "format/reader.h"

/* What may come next in the file. */
typedef enum SfJsonExpected
{
	SF_EXPECT_DOCUMENT, /* an array or an object, or the file's end */
	SF_EXPECT_FIRST_ELEMENT,
	SF_EXPECT_ELEMENT,
	SF_EXPECT_COMMA,
	SF_EXPECT_SEQUEL /* whatever can follow a record, in an array or outside one */
} SfJsonExpected;

typedef struct SfJsonArray
{
	SfJsonExpected expected;
	size_t used;    /* bytes of the buffer that the batch takes */
	bool has_begun; /* the reader's start has been looked at */
	SfPosition end; /* after the last record, if the reader tracks its end */
} SfJsonArray;

extern bool sf_json_spans_lines(const char *start, const char *end);
extern bool sf_json_file_spans_lines(SfReader *reader);
extern bool sf_next_json_elements(SfReader *reader, SfJsonArray *array);
extern SfSampleCount sf_count_json_elements(const char *sample, size_t len);

#endif
