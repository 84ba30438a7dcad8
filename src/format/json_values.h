/*
 * json_values.h
 *		From the spans of JSON records to the fields of a column.
 */
#ifndef SF_FORMAT_JSON_VALUES_H
#define SF_FORMAT_JSON_VALUES_H

#include "format/json_columns.h"
#include "format/line_format.h"

extern SfVerdict sf_check_json_escapes(const SfReader *reader, const SfJsonColumns *wanted,
									   const char *text, const SfFieldSpan *spans, SfFault *fault);
extern void sf_extract_json(const SfReader *reader, const SfJsonColumns *wanted, int index,
							SfSelection selection, const SfFields *fields, SfScratch *decoded);

#endif
