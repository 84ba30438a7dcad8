/*
 * footer.h
 *		Finding the lines at a file's end that are not rows, by their number or by their content.
 *
 * These functions take the end of a file as bytes, whose last line may lack its line end, and
 * return offsets in them. They need not know where records start, so a parallel scan can use them
 * too.
 */
#ifndef SF_FORMAT_FOOTER_H
#define SF_FORMAT_FOOTER_H

#include "format/reader.h"

/* Lines that are held back as a possible footer may take this much beside a record. */
#define SF_MAX_FOOTER_SIZE (INT64CONST(16) * 1024 * 1024)

/* What footer_notes and footer_labels make of some last lines. */
typedef struct SfFooter
{
	size_t start;    /* of the footer if the file ends here; the bytes' length if there is none */
	size_t earliest; /* no footer starts before this, whatever lines follow */
	bool drops_rows; /* a label matches more lines than a footer has */
	bool may_drop_rows; /* it matches a whole record that could be a row */
} SfFooter;

extern bool sf_is_blank(const char *p, const char *end);
extern size_t sf_footer_start(const char *data, size_t len, int64 nlines, char eol);
extern SfFooter sf_find_footer(const SfReader *reader, const char *data, size_t len);
extern bool sf_is_totals_line(const SfReader *reader, const char *start, const char *end);
extern void sf_check_skipped_footer(SfReader *reader, const char *data, size_t len, int64 line);

#endif
