/*
 * pages.h
 *		The heading that a printed report repeats at the top of each page.
 *
 * A file is taken for such a report if its header ends in a ruler. Whether a line belongs to a
 * heading depends on that line alone, so the file can still be entered in the middle.
 */
#ifndef SF_FORMAT_PAGES_H
#define SF_FORMAT_PAGES_H

#include "nodes/pg_list.h"

/* A heading has at most this many lines that are not blank. */
#define SF_MAX_HEADING_LINES 24

typedef struct SfPageHeading
{
	MemoryContext context;
	List *lines;
	bool is_too_long;
} SfPageHeading;

extern bool sf_is_ruler(const char *text, size_t len);
extern void sf_reset_heading(SfPageHeading *heading, MemoryContext context);
extern void sf_add_heading_line(SfPageHeading *heading, const char *text, size_t len);
extern void sf_settle_heading(SfPageHeading *heading, bool has_header);
extern bool sf_repeats_heading(const SfPageHeading *heading, const char *text, const char *end);

#endif
