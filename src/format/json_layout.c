/*
 * json_layout.c
 *		Telling JSON Lines from JSON whose records do not keep to lines.
 *
 * Lines can be shared among workers, and a bad one does not harm the next. So a file is read by
 * lines unless its head shows that this would not do, and a damaged line must not seem to show it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/json_text.h"
#include "format/json_documents.h"
#include "format/lines.h"

#define HEAD_SIZE 65536

/* Reads until the buffer has so many unused bytes. Returns false if the file has fewer. */
static bool
read_at_least(SfReader *reader, size_t len)
{
	while (sf_input_len(reader->input) < len)
	{
		CHECK_FOR_INTERRUPTS();
		if (reader->lines->drained ||
			sf_input_fill(reader->input, Max(reader->chunk_size, HEAD_SIZE)) == 0)
			return false;
	}
	return true;
}

/*
 * Reads the head of the open file's unused bytes, and returns its length, which does not depend on
 * the size of a chunk. An object that fills a long first line does not count towards HEAD_SIZE.
 */
size_t
sf_read_json_head(SfReader *reader)
{
	SfInput *input = reader->input;
	size_t most = reader->options->max_record_size;
	size_t start = 0;
	SfJsonScan scan = {0};

	while (start <= most && read_at_least(reader, start + 1) &&
		   sf_json_is_space(sf_input_next(input)[start]))
		start++;
	if (read_at_least(reader, start + HEAD_SIZE) && sf_input_next(input)[start] == '{' &&
		memchr(sf_input_next(input) + start, '\n', HEAD_SIZE) == NULL)
		while (sf_json_scan_value(&scan, sf_input_next(input) + start,
								  sf_input_len(input) - start) == SF_JSON_NEEDS_MORE &&
			   scan.nlines == 0 && scan.len <= most &&
			   read_at_least(reader, sf_input_len(input) + 1))
			;
	start += scan.nlines == 0 ? scan.len : 0;
	read_at_least(reader, start + HEAD_SIZE);
	return Min(start + HEAD_SIZE, sf_input_len(input));
}

/* The line above the first that does not seem to be whole objects; NULL if all do. */
static const char *
before_odd_line(const char *p, const char *end)
{
	const char *before = p;

	for (const char *eol; p < end && *p == '{'; p = sf_json_skip_spaces(eol, end))
	{
		const char *last = eol = memchr(p, '\n', end - p);

		if (eol == NULL)
			return NULL;
		while (sf_json_separates(*last))
			last--;
		if (*last != '}')
			return before;
		before = p;
	}
	return p < end ? before : NULL;
}

/*
 * Is there a line in an object that starts a record of its own, so that the lines above were cut
 * short? An inner object can only follow a colon, a comma or a bracket. If the object has not
 * ended, even that is no proof.
 */
static bool
runs_into_record(const char *p, const char *end, bool has_ended)
{
	for (const char *eol; (eol = memchr(p, '\n', end - p)) != NULL;)
	{
		const char *last = eol;

		while (sf_json_is_space(*last))
			last--;
		p = sf_json_skip_spaces(eol, end);
		if (p < end && *p == '{' && (has_ended ? strchr(":,[", *last) == NULL : p[-1] == '\n'))
			return true;
	}
	return false;
}

/* Does the text from p on start with objects of which one takes several lines? */
static bool
has_object_of_lines(const char *p, const char *end, bool is_first)
{
	for (; p < end && *p == '{'; is_first = false)
	{
		SfJsonScan scan = {0};
		SfJsonScanResult result = sf_json_scan_value(&scan, p, end - p);

		if (result == SF_JSON_NEEDS_MORE)
			return is_first && scan.nlines > 0 && !runs_into_record(p, end, false);
		if (result == SF_JSON_BROKEN_STRING)
			return false;
		if (scan.nlines > 0)
			return !runs_into_record(p, p + scan.len, true);
		p = sf_json_skip_separators(p + scan.len, end);
	}
	return false;
}

/* Is a file with this head, and with no json_root, to be read a line at a time? */
bool
sf_json_is_lines(const SfOptions *options, const char *start, const char *end)
{
	const char *p = sf_json_skip_spaces(start, end);
	const char *odd;

	if (p == end || *p != '{')
		return p == end || *p != '[';
	if (p + 1 < end && (p[1] == '\n' || p[1] == '\r'))
		return false;

	/* These options only have a meaning for lines. */
	if (options->comment != NULL || options->skip_footer > 0 || options->footer_notes ||
		options->footer_labels != NIL)
		return true;

	/* Objects with no line end between them may make a line of any length. */
	if (memchr(p, '\n', end - p) == NULL && memchr(p, '\r', end - p) == NULL)
	{
		p = sf_json_skip_separators(sf_json_value_end(p, end), end);
		return p == end || *p != '{';
	}
	odd = before_odd_line(p, end);
	return odd == NULL || !has_object_of_lines(odd, end, odd == p);
}
