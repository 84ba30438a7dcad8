/*
 * json_layout.h
 *		Telling JSON Lines from JSON whose records do not keep to lines.
 */
#ifndef SF_FORMAT_JSON_LAYOUT_H
#define SF_FORMAT_JSON_LAYOUT_H

#include "format/reader.h"

extern size_t sf_read_json_head(SfReader *reader);
extern bool sf_json_is_lines(const SfOptions *options, const char *start, const char *end);

#endif
