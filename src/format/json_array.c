/*
 * json_array.c
 *		The records of a JSON file that has no record to a line: an array, or indented objects.
 *
 * Each element is cut out by counting brackets, and is then split like a line. So the buffer holds
 * one batch, however large the array is. Such a file can only be entered where an earlier scan of
 * it ended, which is just after a record.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "core/json_text.h"
#include "format/json_array.h"
#include "format/line_format.h"
#include "format/lines.h"

/* A batch takes about this many bytes, so that they are still in the cache when it is converted. */
#define BATCH_BYTES 65536

/* Does a file that starts so begin with a bracket, or with a brace that is alone on its line? */
bool
sf_json_spans_lines(const char *start, const char *end)
{
	const char *p = sf_json_skip_spaces(start, end);

	return p < end && (*p == '[' || (*p == '{' && p + 1 < end && (p[1] == '\n' || p[1] == '\r')));
}

/* The same for the unused bytes of the open file, of which it reads as many as it needs. */
bool
sf_json_file_spans_lines(SfReader *reader)
{
	SfInput *input = reader->input;

	for (size_t seen = 0;;)
	{
		const char *start = sf_input_next(input);
		const char *end = start + sf_input_len(input);

		seen = sf_json_skip_spaces(start + seen, end) - start;
		if (seen + 2 <= sf_input_len(input) || seen > (size_t) reader->options->max_record_size ||
			sf_input_fill(input, reader->chunk_size) == 0)
			return sf_json_spans_lines(sf_input_next(input),
									   sf_input_next(input) + sf_input_len(input));
	}
}

/* Gives up the bytes that have been used. */
static void
drop_used(SfReader *reader, SfJsonArray *array)
{
	reader->input->start += array->used;
	array->used = 0;
}

/* Reads more, which may move the buffer and so needs an empty batch. Returns false at the end. */
static bool
read_more(SfReader *reader, SfJsonArray *array)
{
	CHECK_FOR_INTERRUPTS();
	drop_used(reader, array);
	if (sf_input_len(reader->input) > (size_t) reader->options->max_record_size)
		sf_refuse_long_record(reader);
	reader->drained = reader->drained || sf_input_fill(reader->input, reader->chunk_size) == 0;
	return !reader->drained;
}

/* Raises an error for what comes next, unless rows before it must be handed out first. */
static void
refuse(SfReader *reader, const SfJsonArray *array, const char *message, const char *hint)
{
	const char *next = sf_input_next(reader->input) + array->used;
	size_t len = sf_input_len(reader->input) - array->used;
	const char *eol = memchr(next, '\n', len);
	SfFault fault;

	if (reader->batch.nrows > 0)
		return;
	sf_set_fault(&fault, SF_FAULT_FILE_STRUCTURE, "%s", message);
	fault.hint = hint;
	fault.line = reader->line;
	fault.record = len > 0 ? next : NULL;
	fault.record_len = eol != NULL ? (size_t) (eol - next) : len;
	sf_reader_report(reader, &fault);
}

/*
 * Notes where a later scan can go on. An array that breaks off has no such place, so that none of
 * it counts until it is whole. Transcoding keeps no map of offsets, so only the file's end is
 * known.
 */
static void
note_end(SfReader *reader, const SfJsonArray *array)
{
	const SfInput *input = reader->input;

	if (array->expected != SF_EXPECT_DOCUMENT || input->member != NULL || reader->options->skip > 0)
		return;
	if (!sf_input_is_transcoded(input))
		reader->end = array->end;
	else if (!reader->left_unfinished)
		reader->end = (SfPosition){sf_input_bytes_read(input), Max(reader->line, array->end.line)};
}

/* Deals with the file's end, which is too early inside an array or a record. */
static void
finish(SfReader *reader, SfJsonArray *array)
{
	if (array->expected == SF_EXPECT_SEQUEL)
		array->expected = SF_EXPECT_DOCUMENT;
	reader->left_unfinished =
		array->expected != SF_EXPECT_DOCUMENT || sf_input_len(reader->input) > 0;
	if (reader->left_unfinished && reader->options->unfinished_line != SF_UNFINISHED_SKIP)
		refuse(reader, array, "file ends inside a JSON array or object",
			   "If the file is still being written, set unfinished_line 'skip'.");
	reader->finished = true;
	if (reader->tracks_end)
		note_end(reader, array);
}

/* Takes the element that comes next. Returns false if the batch must end before it. */
static bool
take_element(SfReader *reader, SfJsonArray *array)
{
	SfInput *input = reader->input;
	SfJsonScan scan = {0};
	SfJsonScanResult result;
	const char *text;
	size_t valid;

	while ((result = sf_json_scan_value(&scan, sf_input_next(input) + array->used,
										sf_input_len(input) - array->used)) != SF_JSON_ENDED)
	{
		if (result == SF_JSON_BROKEN_STRING)
			refuse(reader, array, "invalid JSON: a string is not closed on its line", NULL);
		else if (reader->batch.nrows == 0 && !read_more(reader, array))
			finish(reader, array);
		if (reader->batch.nrows > 0 || reader->finished)
			return false;
	}

	text = sf_input_next(input) + array->used;
	valid = pg_encoding_verifymbstr(input->verify_encoding, text, (int) scan.len);
	if (!sf_add_line_record(reader, text, scan.len, reader->line,
							valid < scan.len ? text + valid : NULL))
		return false;
	array->used += scan.len;
	reader->line += scan.nlines;
	if (reader->tracks_end)
		array->end =
			(SfPosition){sf_input_bytes_read(input) - (int64) (sf_input_len(input) - array->used),
						 reader->line + 1};
	if (array->expected != SF_EXPECT_DOCUMENT)
		array->expected = SF_EXPECT_COMMA;
	return true;
}

/* Takes one byte of punctuation. */
static bool
pass(SfJsonArray *array, SfJsonExpected expected)
{
	array->used++;
	array->expected = expected;
	return true;
}

/* Takes what begins with the next byte, c. Returns false if the batch must end before it. */
static bool
take_next(SfReader *reader, SfJsonArray *array, char c)
{
	reader->line += c == '\n';
	if (sf_json_is_space(c))
		return pass(array, array->expected);
	if (array->expected == SF_EXPECT_SEQUEL)
		array->expected = c == ',' || c == ']' ? SF_EXPECT_COMMA : SF_EXPECT_DOCUMENT;
	if (array->expected == SF_EXPECT_DOCUMENT)
	{
		if (c == '[' || c == '{')
			return c == '[' ? pass(array, SF_EXPECT_FIRST_ELEMENT) : take_element(reader, array);
		refuse(reader, array, "invalid JSON: text follows the end of the array or object", NULL);
	}
	else if (c == ']' && array->expected != SF_EXPECT_ELEMENT)
		return pass(array, SF_EXPECT_DOCUMENT);
	else if (array->expected == SF_EXPECT_COMMA)
	{
		if (c == ',')
			return pass(array, SF_EXPECT_ELEMENT);
		refuse(reader, array, "invalid JSON: \",\" or \"]\" must follow an array's element", NULL);
	}
	else if (c != ',' && c != ']' && c != '}')
		return take_element(reader, array);
	else
		refuse(reader, array, "invalid JSON: an element of the array is missing", NULL);
	return false;
}

/* Goes to the reader's start. In a member of a zip, records are dropped by their lines instead. */
static void
go_to_start(SfReader *reader, SfJsonArray *array)
{
	array->has_begun = true;
	if (reader->start.offset == 0 || reader->input->member != NULL)
		return;
	sf_input_resume(reader->input, reader->start.offset);
	sf_lines_restart(reader);
	reader->line = reader->start.line;
	array->expected = SF_EXPECT_SEQUEL;
}

/* SfFormat's next. */
bool
sf_next_json_elements(SfReader *reader, SfJsonArray *array)
{
	SfInput *input = reader->input;

	CHECK_FOR_INTERRUPTS();
	if (unlikely(!array->has_begun))
		go_to_start(reader, array);
	drop_used(reader, array);
	reader->batch.nrows = 0;
	while (!reader->finished && sf_line_batch_has_room(reader) &&
		   (array->used < BATCH_BYTES || reader->batch.nrows == 0))
	{
		if (array->used < sf_input_len(input))
		{
			if (!take_next(reader, array, sf_input_next(input)[array->used]))
				break;
		}
		else if (reader->batch.nrows > 0)
			break;
		else if (!read_more(reader, array))
			finish(reader, array);
	}
	return reader->batch.nrows > 0;
}

/* SfFormat's count_sample. */
SfSampleCount
sf_count_json_elements(const char *sample, size_t len)
{
	SfSampleCount count = {.len = len};
	const char *end = sample + len;

	for (const char *p = sample; (p = memchr(p, '{', end - p)) != NULL; count.nrecords++)
	{
		SfJsonScan scan = {0};

		if (sf_json_scan_value(&scan, p, end - p) != SF_JSON_ENDED)
			break;
		p += scan.len;
		count.len = p - sample;
	}
	return count;
}
