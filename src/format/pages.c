/*
 * pages.c
 *		Remembering the lines above a report's rows, and recognising them when they come again.
 */
#include "postgres.h"

#include "format/pages.h"

typedef struct HeadingLine
{
	bool has_page_number;
	size_t len;
	char text[FLEXIBLE_ARRAY_MEMBER];
} HeadingLine;

/* Is a line, which a NUL ends, nothing but dashes or the like, perhaps in several runs? */
bool
sf_is_ruler(const char *text, size_t len)
{
	return strspn(text, "-=_ ") == len &&
		   (strstr(text, "--") || strstr(text, "==") || strstr(text, "__"));
}

/* Forgets the heading of the file before. */
void
sf_reset_heading(SfPageHeading *heading, MemoryContext context)
{
	list_free_deep(heading->lines);
	*heading = (SfPageHeading){.context = context};
}

/* Takes a line that skip or header drops. */
void
sf_add_heading_line(SfPageHeading *heading, const char *text, size_t len)
{
	MemoryContext outer;
	HeadingLine *line;

	for (; len > 0 && *text == '\f'; len--)
		text++;
	while (len > 0 && (unsigned char) text[len - 1] <= ' ')
		len--;
	heading->is_too_long |= len > 0 && list_length(heading->lines) == SF_MAX_HEADING_LINES;
	if (len == 0 || heading->is_too_long)
		return;

	outer = MemoryContextSwitchTo(heading->context);
	line = palloc0(sizeof(HeadingLine) + len + 1);
	line->len = len;
	line->has_page_number = strcasestr(memcpy(line->text, text, len), "page") != NULL;
	heading->lines = lappend(heading->lines, line);
	MemoryContextSwitchTo(outer);
}

/* Forgets the lines unless they end in a ruler. If skip passes over another table, it has rows. */
void
sf_settle_heading(SfPageHeading *heading, bool has_header)
{
	int count = list_length(heading->lines);
	const HeadingLine *last = count > 0 ? llast(heading->lines) : NULL;
	bool is_heading =
		has_header && !heading->is_too_long && last != NULL && sf_is_ruler(last->text, last->len);

	/* A ruler on the first line, or just above the labels, only frames them. */
	for (int i = 1; is_heading && i < count - 3; i++)
		is_heading = strcmp(((HeadingLine *) list_nth(heading->lines, i))->text, last->text) != 0;
	if (!is_heading)
		sf_reset_heading(heading, heading->context);
}

/* Steps over spaces, and perhaps over digits too. */
static inline const char *
skip_filler(const char *p, const char *end, bool digits_too)
{
	while (p < end && (*p == ' ' || (digits_too && *p >= '0' && *p <= '9')))
		p++;
	return p;
}

/* Is a text the same as a heading's line, but for any page number and spaces at its end? */
static inline bool
repeats_line(const HeadingLine *line, const char *text, const char *end)
{
	const char *line_end = line->text + line->len;

	for (const char *p = line->text;; p++, text++)
	{
		if (line->has_page_number)
		{
			p = skip_filler(p, line_end, true);
			text = skip_filler(text, end, true);
		}
		if (p == line_end)
			return skip_filler(text, end, false) == end;
		if (text == end || *p != *text)
			return false;
	}
}

/* Is a line one of the heading's? */
bool
sf_repeats_heading(const SfPageHeading *heading, const char *text, const char *end)
{
	for (int i = 0; i < list_length(heading->lines); i++)
		if (repeats_line(list_nth(heading->lines, i), text, end))
			return true;
	return false;
}
