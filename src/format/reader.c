/*
 * reader.c
 *		Setting a reader up, opening files with it, and passing on their faults.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "common/printable.h"
#include "common/settings.h"
#include "format/reader.h"
#include "format/state.h"

/* The routine table of a table's format. */
const SfFormat *
sf_format_of(const SfOptions *options)
{
	static const SfFormat *const formats[] = {
#define SF_FORMAT(symbol, name, routines, null_marker) &(routines),
#include "common/format_list.h"
#undef SF_FORMAT
	};

	return formats[options->format];
}

/* How the kernels are to split a table's files, if their lines end in LF. */
SfDialect
sf_dialect_of(const SfOptions *options)
{
	SfDialect dialect = {.delimiter_len = (uint32) strlen(options->delimiter),
						 .eol = '\n',
						 .backslashes = options->format == SF_FORMAT_TEXT,
						 .escapes_anywhere = options->backslash_escapes,
						 .quoting = options->quote[0] != '\0',
						 .quote = options->quote[0],
						 .escape = options->escape[0],
						 .stray_quotes = options->stray_quotes,
						 .padded = options->value.trim,
						 .formulas = options->formula_text && options->quote[0] == '"' &&
									 options->stray_quotes != SF_STRAY_LITERAL,
						 .comment = options->comment,
						 .comment_len = options->comment ? (uint32) strlen(options->comment) : 0};

	memcpy(dialect.delimiter, options->delimiter, dialect.delimiter_len);
	for (int i = 0; i < options->ncolumns; i++)
		dialect.padded |= options->columns[i].value.trim;
	return dialect;
}

/* A reader with no file open. It lives in the current memory context, which also closes it. */
SfReader *
sf_reader_create(const SfOptions *options, SfFaultHandler handler, void *argument)
{
	SfReader *reader = palloc0(sizeof(SfReader));

	reader->max_rows = SF_MAX_BATCH_ROWS;
	reader->options = options;
	reader->format = sf_format_of(options);
	reader->handler = handler;
	reader->handler_argument = argument;
	reader->chunk_size = sf_chunk_size;
	reader->input = sf_input_create();
	reader->field_of = palloc(sizeof(int) * options->ncolumns);
	reader->unused = palloc0(sizeof(bool) * options->ncolumns);
	reader->work.context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw reader", ALLOCSET_SMALL_SIZES);
	reader->window = palloc0(sizeof(SfWindow));
	reader->lines = palloc0(sizeof(SfLines));
	reader->lines->positions = reader->work;
	reader->finished = true;
	reader->missing = palloc0(sizeof(SfMissingField) * options->ncolumns);
	for (int i = 0; i < options->ncolumns && !reader->format->binary_fields; i++)
	{
		const char *text = options->columns[i].missing_value;

		if (text != NULL)
			sf_reader_set_missing(reader, i, text, strlen(text));
	}
	return reader;
}

/* Gives a column the field that stands for its missing_value. Binary ones are up to the caller. */
void
sf_reader_set_missing(SfReader *reader, int column, const char *text, size_t len)
{
	SfScratch room = {.context = GetMemoryChunkContext(reader)};

	reader->missing[column] =
		(SfMissingField){memcpy(sf_scratch_reserve(&room, len), text, len), (uint32) len};
}

/*
 * Gives that field to the rows that lack the column. In JSON each record may do so; its NULL then
 * has no length, unlike the word null.
 */
void
sf_reader_fill_in_missing(const SfReader *reader, int column, SfSelection selection,
						  const SfFields *fields)
{
	bool file_lacks_it = reader->field_of[column] < 0;

	if (!file_lacks_it && reader->options->format != SF_FORMAT_JSON)
		return;
	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		if (!file_lacks_it && (fields->state[row] != SF_NULL || fields->len[row] > 0))
			continue;
		fields->text[row] = reader->missing[column].text;
		fields->len[row] = reader->missing[column].len;
		fields->state[row] = 0;
	}
}

/* May a file that is read by position be older than the table's last field? */
bool
sf_reader_may_lack_last_field(const SfReader *reader)
{
	const SfOptions *options = reader->options;
	int last = reader->nfields > 0 ? sf_column_of_field(reader, reader->nfields - 1) : -1;

	if (last < 0)
		return reader->nfields > 0;
	return options->columns[last].optional &&
		   (options->write_to != NULL || options->columns[last].added);
}

/* Takes the open file to have so many fields, as far as it may lack the others. */
void
sf_reader_fit_fields(SfReader *reader, uint32 count)
{
	while (reader->nfields > count && sf_reader_may_lack_last_field(reader))
	{
		int last = sf_column_of_field(reader, --reader->nfields);

		if (last >= 0)
			reader->field_of[last] = -1;
	}
}

/* Opens a file, or runs the table's program, and reads up to its first row. */
void
sf_reader_open(SfReader *reader, const char *path)
{
	sf_reader_close(reader);
	sf_input_open(reader->input, reader->options, path);
	if (reader->hole > 0)
		sf_input_resume(reader->input, reader->hole);
	sf_reader_begin(reader);
}

/* Starts on what the reader's input holds, and reads up to its first row. */
void
sf_reader_begin(SfReader *reader)
{
	const SfOptions *options = reader->options;

	reader->nfields = sf_skip_dropped_fields(options, 0);
	for (int i = 0; i < options->ncolumns; i++)
	{
		reader->field_of[i] =
			options->columns[i].source == SF_SOURCE_FIELD ? (int) reader->nfields : -1;
		if (reader->field_of[i] >= 0)
			reader->nfields = sf_skip_dropped_fields(options, reader->field_of[i] + 1);
	}
	reader->finished = reader->sequential = false;
	reader->lines->entries = SF_ENTRIES_NONE;
	reader->line = 1;
	reader->end = (SfPosition){.offset = -1};
	reader->left_unfinished = false;
	reader->format->begin(reader);
}

/* Goes on to the first batch of a zip's next members, each of which is read like a file. */
bool
sf_reader_next_member(SfReader *reader)
{
	while (sf_input_next_member(reader->input))
	{
		sf_reader_begin(reader);
		if (reader->format->next(reader))
			return true;
	}
	reader->end.line = Max(reader->end.line, 1);
	return false;
}

/* Closes the file, if one is open. A program's failure is an error if all its data was read. */
void
sf_reader_close(SfReader *reader)
{
	if (reader->finished && reader->input->source != NULL)
		sf_source_finish(reader->input->source);
	reader->finished = true;
	*reader->window = (SfWindow){0};
	reader->nrows = 0;
	sf_input_close(reader->input);
}

/* Gives back a closed reader's buffers: a plan may have a thousand scans that have ended. */
void
sf_reader_release(SfReader *reader)
{
	sf_input_shrink(reader->input);
	MemoryContextReset(reader->work.context);
	reader->state = NULL;
	reader->lines->positions = reader->work = (SfScratch){.context = reader->work.context};
}

/* Passes a fault to the handler; each kind of warning only once. */
void
sf_reader_report(SfReader *reader, const SfFault *fault)
{
	if (sf_fault_is_warning(fault->kind))
	{
		if (reader->warned & (1U << fault->kind))
			return;
		reader->warned |= 1U << fault->kind;
	}
	reader->handler(reader->handler_argument, fault);
	if (!sf_fault_can_be_passed(fault))
		elog(ERROR, "cannot read on after: %s", fault->message);
}

/* Begins the fault of the invalid byte at p in the reader's buffer. */
void
sf_set_encoding_fault(SfFault *fault, const SfReader *reader, const char *p)
{
	SfBadBytes bad = sf_input_bad_bytes(reader->input, p);
	const char *encoding = sf_encoding_name(reader->input->encoding);
	char hex[sizeof(" 0x00") * sizeof(bad.bytes)] = " ";

	for (size_t i = 0; i < bad.nshown; i++)
		sprintf(hex + i * strlen(" 0x00"), " 0x%02x", (unsigned char) bad.bytes[i]);

	if (bad.untranslatable)
		sf_set_fault(fault, SF_FAULT_UNTRANSLATABLE,
					 "character in encoding \"%s\" has no equivalent in encoding \"%s\"", encoding,
					 GetDatabaseEncodingName());
	else
		sf_set_fault(fault, SF_FAULT_INVALID_BYTES, "invalid byte sequence for encoding \"%s\"",
					 encoding);

	/* UTF-16 has become UTF-8 by now, so these are not the file's bytes. */
	if (reader->input->encoding < SF_UTF16LE)
		snprintf(fault->telling, sizeof(fault->telling), "%s:%s", fault->message, hex);
}

/* Begins the fault of a record that is too long. */
void
sf_set_length_fault(SfFault *fault, const SfReader *reader)
{
	sf_set_fault(fault, SF_FAULT_TOO_LONG, "record is longer than max_record_size (%d bytes)",
				 reader->options->max_record_size);
}

/* Bytes of the reader's buffer as a string, with \xNN for those of the file that are invalid. */
char *
sf_record_text(const SfReader *reader, const char *record, size_t len)
{
	const char *end = record + len;
	bool marked = reader->input->transcoder != NULL;
	StringInfoData text;

	initStringInfo(&text);
	for (const char *nul; marked && (nul = memchr(record, '\0', end - record)); record = nul + 1)
	{
		SfBadBytes bad = sf_input_bad_bytes(reader->input, nul);

		sf_append_printable(&text, record, nul - record);
		for (int i = 0; i < bad.nreplaced; i++)
			appendStringInfo(&text, "\\x%02x", (unsigned char) bad.bytes[i]);
	}
	sf_append_printable(&text, record, end - record);
	return text.data;
}

/* As much of that as a message shows. */
char *
sf_record_excerpt(const SfReader *reader, const char *record, size_t len)
{
	char *start = sf_record_text(reader, record, Min(len, (size_t) 2 * SF_SHOWN_BYTES));

	return sf_excerpt(start, strlen(start));
}

/* The first column that takes a field, or -1. */
int
sf_column_of_field(const SfReader *reader, uint32 field)
{
	for (int i = 0; i < reader->options->ncolumns; i++)
		if (reader->field_of[i] == (int64) field)
			return i;
	return -1;
}

/*
 * Can the open file be entered after any LF, knowing only whether a quote is open there? Parallel
 * scans and the index need that, and a seekable input; see chunk.h.
 */
bool
sf_reader_can_be_cut(const SfReader *reader)
{
	const SfDialect *dialect = &reader->dialect;

	return !reader->sequential && dialect->eol == '\n' &&
		   !(dialect->quoting && (dialect->quote == '\n' || dialect->escape == '\n'));
}

/* See SfReaderView. */
SfReaderView
sf_reader_view(const SfReader *reader)
{
	const SfWindow *window = reader->window;
	const SfDelimited *delimited = reader->format->delimited ? reader->state : NULL;

	return (SfReaderView){.text = window->data,
						  .len = window->split.end,
						  .has_comments = window->split.any_comment,
						  .has_multiline = window->nlines != window->split.nrecords,
						  .is_drained = reader->lines->drained,
						  .added_eol = reader->lines->added_eol,
						  .implies_trim = delimited != NULL && delimited->implies_trim,
						  .drops_empty_rows =
							  delimited != NULL && delimited->filler.has_empty_rows};
}

/* Had a field that was extracted quotes or escapes? It is then a copy, or just after its quote. */
bool
sf_reader_was_coded(const SfReader *reader, const char *field)
{
	uintptr_t offset = (uintptr_t) field - (uintptr_t) reader->window->data;

	return reader->format->delimited &&
		   (offset >= reader->window->split.end ||
			(offset > 0 && reader->dialect.quoting && field[-1] == reader->dialect.quote));
}

/* Might a record of the open file hold data that no column of the table shows? */
bool
sf_reader_hides_fields(const SfReader *reader)
{
	if (reader->hides_fields || reader->options->ignore_extra_fields ||
		reader->options->dropped_fields != NULL)
		return true;
	if (reader->options->header == SF_HEADER_NAMES)
		for (uint32 field = 0; field < reader->nfields; field++)
			if (sf_column_of_field(reader, field) < 0)
				return true;
	return false;
}

/* The kernel that splits records into fields, or NULL if the format has its own way. */
const SfKernel *
sf_reader_kernel(const SfReader *reader)
{
	SfDialect dialect = sf_dialect_of(reader->options);

	return reader->format->delimited ? sf_kernel_for_dialect(sf_chosen_kernel(), &dialect) : NULL;
}
