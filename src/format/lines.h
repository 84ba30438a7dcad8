/*
 * lines.h
 *		Whole physical lines in the reader's buffer.
 */
#ifndef SF_FORMAT_LINES_H
#define SF_FORMAT_LINES_H

#include "format/footer.h"
#include "format/pages.h"
#include "format/state.h"

extern void sf_lines_begin(SfReader *reader, SfPageHeading *heading);
extern void sf_lines_begin_rows(SfReader *reader);
extern void sf_lines_end(SfReader *reader, size_t offset, int64 line);
extern void sf_lines_restart(SfReader *reader);
extern bool sf_more_lines(SfReader *reader);
extern size_t sf_lines_from(const SfReader *reader, size_t from, size_t wanted);
extern void sf_use_lines(SfReader *reader, size_t len, int64 nlines);
extern size_t sf_peek_line(SfReader *reader);
extern size_t sf_find_record(SfReader *reader, size_t bound);
extern bool sf_close_last_record(SfReader *reader);
extern void sf_refuse_long_record(SfReader *reader);

/*
 * Can a line be read knowing only whether a record is open? Not if a line end is the escape, or if
 * both a quote and a backslash can keep a record open.
 */
static inline bool
sf_lines_stand_alone(const SfDialect *dialect)
{
	return !dialect->quoting || (dialect->escape != dialect->eol && !dialect->escapes_anywhere);
}

#endif
