/*
 * hints.c
 *		The hints for a scan's errors: the options that would let a bad record be read.
 *
 * A hint from the file's content is what inference would change, and is given only after the
 * change has been tried on the record. Failing that, a hint follows from the kind of fault.
 */
#include "postgres.h"

#include <fnmatch.h>

#include "access/transam.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/catch.h"
#include "sniff/failure.h"
#include "sniff/hints.h"
#include "write/old_files.h"

/* Returns the first bytes of the reader's file, decompressed, if it can be opened again. */
static StringInfo
file_start(const SfFailure *failure)
{
	const SfReader *reader = failure->reader;
	StringInfo bytes = makeStringInfo();
	SfInput *input;

	if (reader->input->source == NULL || !sf_source_is_regular(reader->input->source))
		return bytes;
	input = sf_open_file(&failure->guess, false);
	sf_fill_input(input, SF_SIGNATURE_SIZE);
	appendBinaryStringInfo(bytes, sf_input_next(input), (int) sf_input_len(input));
	sf_discard_input(input);
	return bytes;
}

/* Returns the hint for a member of a zip that inference would not read, or NULL. */
static const char *
member_hint(const SfReader *reader)
{
	const SfInput *input = reader->input;
	const char *pattern;

	if (input->member == NULL || reader->options->archive_members != NULL ||
		!sf_source_is_regular(input->source))
		return NULL;
	pattern = sf_choose_members(
				  &(SfGuess){.root = reader->options->root, .path = input->source->file.path})
				  .pattern;
	if (pattern == NULL || fnmatch(pattern, input->member, 0) == 0)
		return NULL;
	return psprintf("The member does not seem to hold data. Set archive_members '%s'.", pattern);
}

/* Names a file that is not text, or is UTF-32 or unmarked UTF-16, by its first bytes. */
static const char *
file_kind_hint(const SfReader *reader, const StringInfoData *start)
{
	const SfFileKind *kind = sf_recognise_file(start->data, start->len);
	int utf16 = sf_recognise_utf16(start->data, start->len);

	if (kind != NULL)
		return psprintf("The file is %s. %s", kind->name, kind->advice);
	if (sf_is_utf32(reader->input, start->data, start->len))
		return "The file is in UTF-32. Convert it to UTF-8, for example with iconv.";
	if (utf16 < 0 || utf16 == reader->input->encoding)
		return NULL;
	return psprintf("The file looks like UTF-16. Set encoding '%s'.", sf_encoding_name(utf16));
}

/* Names the encoding in which some of the file's own bytes are valid. */
static const char *
encoding_hint(const SfInput *input, const StringInfoData *bytes)
{
	const char *unsupported = NULL;
	int encoding = sf_detect_encoding(bytes->data, bytes->len, &unsupported);

	if (unsupported != NULL)
		return psprintf("The file looks like %s. Convert it to UTF-8, for example with iconv.",
						unsupported);
	if (input->encoding >= SF_UTF16LE || encoding < 0)
		return NULL;
	if (input->encoding == PG_UTF8 && (encoding == PG_UTF8 || input->bom_len > 0))
		return GetDatabaseEncoding() == PG_UTF8
				   ? "The file is mostly UTF-8. To read the rest too, set invalid_bytes 'replace'."
				   : "The file is UTF-8, but has bytes that the database's encoding cannot hold. "
					 "To read the rest, set invalid_bytes 'replace'.";
	if (encoding == input->encoding)
		return NULL;
	return psprintf("If the file is in %1$s, as its bytes suggest, set encoding '%1$s'.",
					sf_encoding_name(encoding));
}

/* Returns whether a failure's record is a line of dashes, or has the wrong number of fields. */
static bool
is_ragged(const SfFailure *failure)
{
	const SfReader *reader = failure->reader;

	return failure->row == NULL || failure->row->malformed || sf_is_rule(failure->row) ||
		   sf_row_width(failure->row) !=
			   (int) reader->nfields + reader->options->trailing_delimiter;
}

/* Gives an SfFailure a hint from the file's content. The reader cannot go on afterwards. */
static void
find_hint(void *argument)
{
	SfFailure *failure = argument;
	const SfReader *reader = failure->reader;
	bool is_about_bytes = sf_is_about_bytes(failure->fault);
	const char *hint;
	StringInfo start;

	if (failure->may_show_record ? (failure->hint = member_hint(reader)) != NULL
								 : failure->fault != NULL)
		return;
	if (reader->format->delimited || is_about_bytes)
		sf_gather_evidence(failure);
	if (failure->fault == NULL)
		sf_find_value_hint(failure);
	if (!failure->may_show_record || failure->bytes == NULL)
		return;

	/* Trials use the base type, so any option would seem to mend what a domain has refused. */
	if (failure->fault == NULL && failure->hint == NULL &&
		sf_try_on_rest(failure, NIL) != SF_STILL_FAILS)
		return;

	start = file_start(failure);
	hint = file_kind_hint(reader, start->len == 0 && failure->line == 1 ? failure->bytes : start);

	/* A transcoder has taken the bad bytes out of the reader's buffer. */
	if (hint == NULL && is_about_bytes)
		hint = encoding_hint(reader->input, reader->input->transcoder ? start : failure->bytes);
	if (hint != NULL || is_about_bytes)
		failure->hint = hint;

	/* In a record that is split wrongly, the value's own spelling is beside the point. */
	else if (failure->hint == NULL || is_ragged(failure))
		sf_find_layout_hint(failure);
	if (failure->hint == NULL && !is_about_bytes)
		failure->hint = sf_line_hint(failure);
}

/* See SfHintRoutines. */
static const char *
hint_for_value(const SfRefusedValue *value, bool may_show_record)
{
	Form_pg_attribute attribute = TupleDescAttr(value->descriptor, value->column);
	SfFailure failure = {.reader = value->reader,
						 .column = value->column,
						 .batch_row = value->row,
						 .typmod = attribute->atttypmod,
						 .may_show_record = may_show_record};

	if (value->reader->format->binary_fields)
		return NULL;
	failure.record = sf_reader_record(value->reader, value->row, &failure.len);
	failure.line = sf_reader_line(value->reader, value->row);
	failure.type = getBaseTypeAndTypmod(attribute->atttypid, &failure.typmod);

	/* Trials catch errors with no subtransaction, so they must run no code but the server's own. */
	if (failure.type < FirstGenbkiObjectId || type_is_enum(failure.type))
		sf_try(find_hint, &failure);
	return failure.hint != NULL ? failure.hint : failure.last_resort;
}

/* See SfHintRoutines. */
static const char *
hint_for_fault(SfReader *reader, const SfFault *fault, bool may_show_record)
{
	SfFailure failure = {.reader = reader,
						 .fault = fault,
						 .record = fault->record,
						 .len = fault->record_len,
						 .line = fault->line,
						 .column = fault->column,
						 .may_show_record = may_show_record};

	if (reader->options->write_to != NULL)
		failure.hint = sf_hint_for_old_file(reader, fault, may_show_record);
	if (!reader->format->binary_fields && fault->hint == NULL && failure.hint == NULL)
		sf_try(find_hint, &failure);
	return failure.hint != NULL ? failure.hint : sf_general_hint(reader, fault);
}

/*
 * See SfHintRoutines. This is for a warning, so it reads only what the open file has at its start.
 */
static const char *
hint_for_skipped_file(SfReader *reader)
{
	SfSource *source = reader->input->source;
	char bytes[SF_SIGNATURE_SIZE];
	StringInfoData start = {.data = bytes};

	if (source != NULL && sf_source_is_regular(source))
		start.len = (int) sf_source_read_at(source, 0, bytes, sizeof(bytes));
	return file_kind_hint(reader, &start);
}

const SfHintRoutines sf_hint_routines = {hint_for_value, hint_for_fault, hint_for_skipped_file};
