/*
 * filler.h
 *		Records that can have the shape of a row but hold none: the header again, and empty rows.
 *
 * They are recognised from their first byte on, with no need for the positions of their fields. So
 * a window that was only counted can be checked too.
 */
#ifndef SF_FORMAT_FILLER_H
#define SF_FORMAT_FILLER_H

#include "format/window.h"

/* Which lines count as data. */
typedef enum SfData
{
	SF_ANY_TEXT,
	SF_RECORDS /* of two or more fields, so not a note such as "End of report" */
} SfData;

extern void sf_forget_filler(SfReader *reader);
extern void sf_drop_repeats_of_header(SfReader *reader, const SfRecord *header);
extern void sf_drop_empty_rows(SfReader *reader);
extern bool sf_is_empty_row(const SfDialect *dialect, const char *p, const char *end);
extern bool sf_is_filler(const SfReader *reader, const char *p, const char *end);
extern bool sf_holds_data(const SfReader *reader, const char *line, const char *end, SfData wanted);
extern ssize_t sf_next_line_with_data(SfReader *reader, size_t from, SfData wanted);

#endif
