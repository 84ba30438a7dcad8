/*
 * log_colors.c
 *		Matching a log's line without its colours.
 */
#include "core/log_colors.h"

#include "core/parse_digits.h"

/* Steps over the sequences at p that set colours, or erase the rest of the line as grep's do. */
static inline const char *
skip_colors(const char *p, const char *end)
{
	while (end - p > 2 && p[0] == '\x1b' && p[1] == '[')
	{
		const char *last = p + 2;

		while (last < end && (sf_is_digit(*last) || *last == ';'))
			last++;
		if (last == end || (*last != 'm' && *last != 'K'))
			break;
		p = last + 1;
	}
	return p;
}

/* Writes a text without its colours, and returns the end of that. out may be p. */
char *
sf_log_drop_colors(const char *p, const char *end, char *out)
{
	while ((p = skip_colors(p, end)) < end)
		*out++ = *p++;
	return out;
}

/* Steps over so many bytes that are not part of a colour. */
static const char *
skip_visible(const char *p, const char *end, uint32_t count)
{
	for (; count > 0; count--)
		p = skip_colors(p, end) + 1;
	return p;
}

/*
 * Does what sf_log_match does, given room for a padded copy of the line. A span has no colours at
 * its ends, but may have some within.
 */
SfLogFit
sf_log_match_colored(const SfLogLayout *layout, SfLogText line, char *room, SfFieldSpan *spans,
					 int *nfields)
{
	const char *end = line.text + line.len;
	char *room_end = sf_log_drop_colors(line.text, end, room);
	SfLogFit fit;

	*room_end = '\n';
	fit = sf_log_match(layout, room, (uint32_t) (room_end - room), spans, nfields);
	for (SfFieldSpan *span = spans; span < spans + layout->nnames && fit == SF_LOG_FITS; span++)
		if (span->present)
		{
			const char *start = skip_colors(skip_visible(line.text, end, span->start), end);

			*span =
				sf_make_span((uint32_t) (start - line.text),
							 (uint32_t) (skip_visible(start, end, span->len) - line.text), false);
		}
	return fit;
}
