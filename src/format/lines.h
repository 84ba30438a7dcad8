/*
 * lines.h
 *		Whole physical lines in the reader's buffer.
 */
#ifndef SF_FORMAT_LINES_H
#define SF_FORMAT_LINES_H

#include "format/reader.h"

/* Lines that are held back as a possible footer may take this much beside a record. */
#define SF_MAX_FOOTER_SIZE (INT64CONST(16) * 1024 * 1024)

extern void sf_lines_begin(SfReader *reader);
extern void sf_lines_restart(SfReader *reader);
extern bool sf_more_lines(SfReader *reader);
extern size_t sf_lines_from(const SfReader *reader, size_t from, size_t wanted);
extern void sf_use_lines(SfReader *reader, size_t len, int64 nlines);
extern size_t sf_peek_line(SfReader *reader);
extern size_t sf_find_record(SfReader *reader, size_t bound);
extern bool sf_close_last_record(SfReader *reader);
extern size_t sf_footer_start(const char *data, size_t len, int64 nlines, char eol);
extern bool sf_is_blank(const char *p, const char *end);
extern void sf_refuse_long_record(SfReader *reader);

/* Can a line be read knowing only whether a record is open? Not if a line end escapes. */
static inline bool
sf_lines_stand_alone(const SfDialect *dialect)
{
	return !dialect->quoting || dialect->escape != dialect->eol;
}

#endif
