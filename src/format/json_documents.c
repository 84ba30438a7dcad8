/*
 * json_documents.c
 *		The records of a JSON file that is not read by lines: in arrays, below a root, or in a
 *		series.
 *
 * The file is a series of documents. Each has a root, which json_root names and which is otherwise
 * the document itself. A root is an array of records, or one record. A record is cut out by
 * counting brackets, and is then split like a line. Values beside the way to the root are passed
 * over in the same manner, but are not kept. So the buffer holds one batch, however large a
 * document is. Such a file can only be entered where an earlier scan of it ended, which is after a
 * record.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "format/json_documents.h"
#include "format/line_format.h"
#include "format/lines.h"

/* A batch takes about this many bytes, so that they are still in the cache when it is converted. */
#define BATCH_BYTES 65536

/* The first byte of the buffer that has not been used. */
static inline const char *
next_byte(const SfReader *reader, const SfJsonDocuments *documents)
{
	return sf_input_next(reader->input) + documents->used;
}

/* How many bytes the buffer has from there on. */
static inline size_t
bytes_left(const SfReader *reader, const SfJsonDocuments *documents)
{
	return sf_input_len(reader->input) - documents->used;
}

/* Gives up the bytes that have been used. */
static void
drop_used(SfReader *reader, SfJsonDocuments *documents)
{
	reader->input->start += documents->used;
	documents->used = 0;
}

/* Reads more, which may move the buffer and so needs an empty batch. Returns false at the end. */
static bool
read_more(SfReader *reader, SfJsonDocuments *documents)
{
	CHECK_FOR_INTERRUPTS();
	drop_used(reader, documents);
	if (sf_input_len(reader->input) > (size_t) reader->options->max_record_size)
		sf_refuse_long_record(reader);
	reader->lines->drained =
		reader->lines->drained || sf_input_fill(reader->input, reader->chunk_size) == 0;
	return !reader->lines->drained;
}

/* Raises an error for what comes next, or returns false if rows must be handed out first. */
static bool
refuse(SfReader *reader, const SfJsonDocuments *documents, const char *message, const char *hint)
{
	const char *next = next_byte(reader, documents);
	size_t len = bytes_left(reader, documents);
	const char *eol = memchr(next, '\n', len);
	SfFault fault;

	if (reader->nrows > 0)
		return false;
	sf_set_fault(&fault, SF_FAULT_FILE_STRUCTURE, "%s", message);
	fault.hint = hint;
	fault.line = reader->line;
	fault.record = len > 0 ? next : NULL;
	fault.record_len = eol != NULL ? (size_t) (eol - next) : len;
	sf_reader_report(reader, &fault);
	return false;
}

/* The same for a string that a line end cuts short. */
static bool
refuse_open_string(SfReader *reader, const SfJsonDocuments *documents)
{
	return refuse(reader, documents, "invalid JSON: a string is not closed on its line", NULL);
}

/*
 * Notes where a later scan can go on. A document that breaks off has no such place, so that none of
 * it counts until it is whole. Transcoding keeps no map of offsets, so only the file's end is
 * known.
 */
static void
note_end(SfReader *reader, const SfJsonDocuments *documents)
{
	const SfInput *input = reader->input;

	if (documents->expected != SF_EXPECT_DOCUMENT || input->member != NULL)
		return;
	if (!sf_input_is_transcoded(input))
		reader->end = documents->end;
	else if (!reader->left_unfinished)
		reader->end =
			(SfPosition){sf_input_bytes_read(input), Max(reader->line, documents->end.line)};
}

/* Deals with the file's end, which is too early inside a document. */
static void
finish(SfReader *reader, SfJsonDocuments *documents)
{
	if (documents->expected == SF_EXPECT_SEQUEL)
		documents->expected = SF_EXPECT_DOCUMENT;
	reader->left_unfinished =
		documents->expected != SF_EXPECT_DOCUMENT || sf_input_len(reader->input) > 0;
	if (reader->left_unfinished && reader->options->unfinished_line != SF_UNFINISHED_SKIP)
		refuse(reader, documents, "file ends inside a JSON array or object",
			   "If the file is still being written, set unfinished_line 'skip'.");
	reader->finished = true;
	if (reader->tracks_end)
		note_end(reader, documents);
}

/* Uses up some bytes. */
static bool
pass(SfJsonDocuments *documents, size_t len, SfJsonExpected expected)
{
	documents->used += len;
	documents->expected = expected;
	return true;
}

/* Uses up the last bytes of a value. */
static bool
pass_value(SfJsonDocuments *documents, size_t len)
{
	return pass(documents, len, documents->depth > 0 ? SF_EXPECT_COMMA : SF_EXPECT_DOCUMENT);
}

/* Has the buffer hold all of the next value. Returns false if the batch must end before it. */
static bool
read_value(SfReader *reader, SfJsonDocuments *documents, SfJsonScan *scan)
{
	SfJsonScanResult result;

	while ((result = sf_json_scan_value(scan, next_byte(reader, documents),
										bytes_left(reader, documents))) != SF_JSON_ENDED)
	{
		if (result == SF_JSON_BROKEN_STRING)
			return refuse_open_string(reader, documents);
		if (reader->nrows == 0 && !read_more(reader, documents))
			finish(reader, documents);
		if (reader->nrows > 0 || reader->finished)
			return false;
	}
	return true;
}

/* Goes to the reader's start, where the layout is known to be that of the first record. */
static bool
go_to_start(SfReader *reader, SfJsonDocuments *documents)
{
	sf_input_resume(reader->input, reader->start.offset);
	sf_lines_restart(reader);
	reader->line = reader->start.line;
	documents->was_in_array = documents->depth > 0;
	documents->depth = 0;
	documents->used = 0;
	return pass(documents, 0, documents->nsteps == 0 ? SF_EXPECT_SEQUEL : SF_EXPECT_DOCUMENT);
}

/*
 * Takes the record that comes next. If the reader has a start, the first is still read, for the
 * names that it may hold. An offset does not tell what is open above a root, so there the records
 * up to the start are all passed over. In a member of a zip they are dropped by their lines.
 */
static bool
take_record(SfReader *reader, SfJsonDocuments *documents)
{
	const SfInput *input = reader->input;
	int64 start = input->member == NULL ? reader->start.offset : 0;
	bool is_transcoded = sf_input_is_transcoded(input);
	SfJsonScan scan = {0};
	const char *text;
	size_t valid;
	int64 end = 0;

	if (!read_value(reader, documents, &scan))
		return false;
	text = next_byte(reader, documents);
	if (reader->tracks_end || start > 0)
		end = sf_input_bytes_read(input) - (int64) (bytes_left(reader, documents) - scan.len) +
			  reader->lines->added_eol;
	if (unlikely(!documents->has_records))
	{
		documents->has_records = true;
		sf_json_take_names(reader, documents->wanted, text, scan.len);
		if (start > 0 && (documents->nsteps == 0 || is_transcoded))
			return go_to_start(reader, documents);
	}

	if ((start == 0 || is_transcoded || end > start) &&
		!sf_json_repeats_names(documents->wanted, text, scan.len))
	{
		valid = pg_encoding_verifymbstr(input->verify_encoding, text, (int) scan.len);
		if (!sf_add_line_record(reader, text, scan.len, reader->line,
								valid < scan.len ? text + valid : NULL))
			return false;
	}
	reader->line += scan.nlines;
	documents->end = (SfPosition){end, reader->line + 1};
	return pass_value(documents, scan.len);
}

/* Takes the key that comes next, and notes whether it leads to the root. */
static bool
take_key(SfReader *reader, SfJsonDocuments *documents)
{
	SfJsonScan scan = {0};
	const char *key;

	if (!read_value(reader, documents, &scan))
		return false;
	key = next_byte(reader, documents) + 1;
	documents->is_on_path = sf_json_escapes_are_valid(key, key + scan.len - 2) &&
							sf_json_find_escaped(documents->wanted->root, documents->depth - 1, key,
												 scan.len - 2) != SF_JSON_NO_NODE;
	return pass(documents, scan.len, SF_EXPECT_COLON);
}

/* Passes over as much of a value as the buffer has. */
static bool
skip_value(SfReader *reader, SfJsonDocuments *documents)
{
	SfJsonScan scan = documents->skipped;
	size_t left = bytes_left(reader, documents);
	SfJsonScanResult result = sf_json_scan_value(&scan, next_byte(reader, documents), left);

	if (result == SF_JSON_BROKEN_STRING)
		return refuse_open_string(reader, documents);
	reader->line += scan.nlines;
	if (result == SF_JSON_ENDED)
		return pass_value(documents, scan.len);

	/* After a backslash, the scan has seen one byte more than there is. */
	documents->skipped =
		(SfJsonScan){.len = scan.len - left, .depth = scan.depth, .in_string = scan.in_string};
	return pass(documents, left, SF_EXPECT_SKIPPED);
}

/* Takes the value that begins with the next byte, c, or its beginning. */
static bool
take_value(SfReader *reader, SfJsonDocuments *documents, char c)
{
	bool is_root = documents->is_on_path && documents->depth == documents->nsteps;

	if (c == ',' || c == ']' || c == '}')
		return refuse(reader, documents,
					  documents->depth > documents->nsteps
						  ? "invalid JSON: an element of the array is missing"
						  : "invalid JSON: a value is missing",
					  NULL);
	documents->has_root |= is_root;
	if (documents->depth > documents->nsteps ||
		(is_root && (c == '{' || documents->has_bare_arrays)))
		return take_record(reader, documents);
	if (documents->is_on_path && (c == '[' || c == '{'))
	{
		documents->levels[documents->depth++] = (SfJsonLevel){c == '[' ? ']' : '}', 0};
		return pass(documents, 1, SF_EXPECT_FIRST);
	}

	/* Some programs write null for an array that is empty. */
	if (is_root && c != 'n')
		return refuse(reader, documents, "value at json_root is not an array or an object", NULL);
	documents->skipped = (SfJsonScan){0};
	return pass(documents, 0, SF_EXPECT_SKIPPED);
}

/* Takes a closing bracket. */
static bool
close_level(SfReader *reader, SfJsonDocuments *documents)
{
	if (documents->depth == 1 && !documents->has_root)
		return refuse(reader, documents, "JSON document has no value at json_root",
					  "Keys are matched exactly. Without json_root, simd_fdw_infer looks for it.");
	documents->depth--;
	return pass_value(documents, 1);
}

/* Takes what comes next within an object or an array, whose first byte is c. */
static bool
take_within(SfReader *reader, SfJsonDocuments *documents, char c)
{
	SfJsonLevel *level = &documents->levels[documents->depth - 1];
	SfJsonExpected expected = documents->expected;

	if (c == level->closer && (expected == SF_EXPECT_FIRST || expected == SF_EXPECT_COMMA))
		return close_level(reader, documents);
	if (expected == SF_EXPECT_VALUE)
		return take_value(reader, documents, c);
	if (expected == SF_EXPECT_COMMA && c == ',')
		return pass(documents, 1, SF_EXPECT_NEXT);
	if (expected == SF_EXPECT_COLON && c == ':')
		return pass(documents, 1, SF_EXPECT_VALUE);

	if (level->closer == '}')
		return c == '"' && (expected == SF_EXPECT_FIRST || expected == SF_EXPECT_NEXT)
				   ? take_key(reader, documents)
				   : refuse(reader, documents,
							"invalid JSON: a key, colon, comma or brace is missing", NULL);
	if (expected == SF_EXPECT_COMMA)
		return refuse(reader, documents,
					  "invalid JSON: \",\" or \"]\" must follow an array's element", NULL);
	if (documents->depth <= documents->nsteps)
		documents->is_on_path = sf_json_find_element(documents->wanted->root, documents->depth - 1,
													 level->nelements++) != SF_JSON_NO_NODE;
	return pass(documents, 0, SF_EXPECT_VALUE);
}

/* Takes what begins with the next byte, c. Returns false if the batch must end before it. */
static bool
take_next(SfReader *reader, SfJsonDocuments *documents, char c)
{
	if (documents->expected == SF_EXPECT_SKIPPED)
		return skip_value(reader, documents);
	reader->line += c == '\n';
	if (sf_json_is_space(c))
		return pass(documents, 1, documents->expected);
	if (documents->expected == SF_EXPECT_SEQUEL)
	{
		documents->levels[0].closer = ']';
		documents->depth = c == ']' || (c == ',' && documents->was_in_array);
		return pass_value(documents, 0);
	}
	if (documents->expected != SF_EXPECT_DOCUMENT)
		return take_within(reader, documents, c);

	if (sf_json_separates(c))
		return pass(documents, 1, SF_EXPECT_DOCUMENT);
	if (c != '[' && c != '{')
		return refuse(reader, documents, "invalid JSON: text stands outside an array or object",
					  NULL);
	documents->is_on_path = true;
	documents->has_root = false;
	return take_value(reader, documents, c);
}

/*
 * Does a file start with a record that is an array, and not with an array of records? It cannot be
 * the latter if its first element is no container.
 */
static bool
starts_with_bare_array(SfReader *reader, SfJsonColumns *wanted, const char *p, const char *end)
{
	const char *array = sf_json_skip_spaces(p, end);

	if (array == end || *array != '[')
		return false;
	p = sf_json_skip_spaces(array + 1, end);
	if (p == end || *p == '[' || *p == '{' || *p == ']')
		return false;
	return wanted->has_subscripts ||
		   sf_json_take_names(reader, wanted, array, sf_json_value_end(array, end) - array);
}

/* Starts on a file, whose head is in the buffer. */
void
sf_begin_json_documents(SfReader *reader, SfJsonDocuments *documents, SfJsonColumns *wanted,
						size_t head_len)
{
	const char *head = sf_input_next(reader->input);
	int nsteps = wanted->root != NULL ? wanted->root->nnodes - 1 : 0;
	SfJsonLevel *levels = documents->levels;

	if (levels == NULL)
		levels = MemoryContextAlloc(reader->work.context, sizeof(SfJsonLevel) * (nsteps + 1));
	*documents = (SfJsonDocuments){
		.wanted = wanted,
		.nsteps = nsteps,
		.levels = levels,
		.has_bare_arrays =
			nsteps == 0 && starts_with_bare_array(reader, wanted, head, head + head_len)};
}

/* SfFormat's next. */
bool
sf_next_json_records(SfReader *reader, SfJsonDocuments *documents)
{
	CHECK_FOR_INTERRUPTS();
	drop_used(reader, documents);
	reader->nrows = 0;
	while (!reader->finished && sf_line_batch_has_room(reader) &&
		   (documents->used < BATCH_BYTES || reader->nrows == 0))
	{
		if (bytes_left(reader, documents) > 0)
		{
			if (!take_next(reader, documents, *next_byte(reader, documents)))
				break;
		}
		else if (reader->nrows > 0)
			break;
		else if (!read_more(reader, documents))
			finish(reader, documents);
	}
	return reader->nrows > 0;
}
