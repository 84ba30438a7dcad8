/*
 * failure.c
 *		A record that a scan could not read, and the text around it on which options can be tried.
 *
 * Gathering that text reads on behind the reader's back, so an error must follow.
 */
#include "postgres.h"

#include "common/catch.h"
#include "sniff/failure.h"

#define EVIDENCE_SIZE 65536

/* A sample drops NULs, so without this bound an error would wait for all of a sparse file. */
#define READ_LIMIT (16 * 1024 * 1024)

/* What a trial has found so far. */
typedef struct Outcome
{
	const SfFailure *failure;
	SfConverter *converter; /* for the column of a value that failed, or NULL */
	bool passed;            /* a row from the record's line on has been read */
	bool failed;
	int nfailures; /* after that */
} Outcome;

/* Reads on until there is enough. A pipe is left alone, as it might never deliver. */
static void
read_on(void *argument)
{
	SfFailure *failure = argument;
	SfInput *input = failure->reader->input;
	StringInfo bytes = failure->bytes;

	failure->rest.whole = sf_reader_view(failure->reader).is_drained && bytes->len < EVIDENCE_SIZE;
	if (!sf_source_is_regular(input->source))
		return;
	input->source->limit = SF_NO_LIMIT;
	failure->rest.whole = false;
	enlargeStringInfo(bytes, EVIDENCE_SIZE);
	while (bytes->len < EVIDENCE_SIZE && !failure->rest.whole)
	{
		size_t got =
			sf_stream_read(input->stream, bytes->data + bytes->len, EVIDENCE_SIZE - bytes->len);

		bytes->len += (int) got;
		failure->rest.whole = got == 0;
	}
}

/* Opens the file again for its head, which is of use only if it reaches the record. */
static void
read_head(void *argument)
{
	SfFailure *failure = argument;
	SfInput *input = sf_open_file(&failure->guess, true);
	SfSample head = sf_sample_lines(input, EVIDENCE_SIZE);
	int64 nlines = 0;

	sf_discard_input(input);
	for (const char *p = head.text; (p = strchr(p, head.eol)) != NULL; p++)
		nlines++;

	/* The file may have been replaced since the scan opened it. */
	if (failure->line <= nlines &&
		memmem(head.text, head.len, failure->rest.text, strcspn(failure->rest.text, "\r\n")))
		failure->head = head;
}

/* Fills in the rest of a failure. */
void
sf_gather_evidence(SfFailure *failure)
{
	const SfReader *reader = failure->reader;
	const SfInput *input = reader->input;
	size_t offset = (uintptr_t) failure->record - (uintptr_t) sf_input_next(input);
	bool in_buffer = offset < sf_input_len(input);
	size_t len = in_buffer ? sf_input_len(input) - offset : failure->len;
	int valid;

	failure->guess.root = reader->options->root;
	failure->guess.path = input->source->file.path;
	failure->guess.input = input;
	failure->guess.read_limit = READ_LIMIT;
	failure->guess.options = sf_with_option(NIL, "encoding", sf_encoding_name(input->encoding));
	failure->unfinished = in_buffer && sf_reader_view(reader).added_eol && len <= failure->len + 1;

	failure->bytes = makeStringInfo();
	appendBinaryStringInfo(failure->bytes, failure->record ? failure->record : "",
						   (int) Min(len, EVIDENCE_SIZE));
	if (in_buffer)
		sf_try(read_on, failure);
	else
		appendStringInfoChar(failure->bytes, reader->dialect.eol);

	valid =
		pg_encoding_verifymbstr(GetDatabaseEncoding(), failure->bytes->data, failure->bytes->len);
	failure->rest = sf_make_sample(failure->bytes->data, valid,
								   failure->rest.whole && valid == failure->bytes->len);
	failure->rest.line = failure->line;
	if (reader->format->delimited)
		failure->row = sf_split_record(failure->rest.text, strcspn(failure->rest.text, "\r\n"),
									   sf_options_parse(sf_options_for_rest(failure)));
	if (sf_source_is_regular(input->source) && failure->line <= EVIDENCE_SIZE)
		sf_try(read_head, failure);
	if (failure->head.text == NULL && failure->line == 1)
		failure->head = failure->rest;
}

/* See SfBatchCallback. */
static bool
judge_batch(SfTrial *trial)
{
	Outcome *outcome = trial->state;
	SfBadValues bad = {0};
	int row = 0;

	while (row < trial->reader->nrows &&
		   sf_reader_line(trial->reader, row) < outcome->failure->line)
		row++;
	if (row == trial->reader->nrows)
		return true;
	if (outcome->converter != NULL)
		bad = sf_trial_convert(trial, outcome->failure->column, outcome->converter, row);

	/* If the record is now left out, the next one's value is a matter for another hint. */
	outcome->failed = !outcome->passed && bad.count > 0 && bad.row == row &&
					  sf_reader_line(trial->reader, row) == outcome->failure->line;
	outcome->passed = true;
	outcome->nfailures += bad.count;
	return !outcome->failed;
}

/* See SfFaultCallback. Faults above the record count only if the scan would have stopped there. */
static bool
judge_fault(SfTrial *trial, const SfFault *fault)
{
	Outcome *outcome = trial->state;

	if (sf_fault_is_warning(fault->kind) ||
		(fault->line < outcome->failure->line && sf_is_ignored(trial->reader, fault)))
		return true;
	outcome->failed = !outcome->passed;
	outcome->nfailures += sf_fault_can_be_passed(fault) ? 1 : EVIDENCE_SIZE;
	return !outcome->failed;
}

/* Reads a sample under some options, and returns what SfTryChanges does. */
static int
try_options(const SfFailure *failure, const SfSample *sample, List *list, const SfReader *resumed)
{
	SfOptions *options = sf_changed_options(failure, list, NIL);
	Outcome outcome = {.failure = failure};

	if (!sample->whole)
		options->skip_footer = 0;
	if (failure->fault == NULL)
		outcome.converter = sf_converter_create(failure->type, failure->typmod,
												&options->columns[failure->column].value, false);
	sf_trial_read_sample(sf_trial_create(options, judge_batch, judge_fault, &outcome), sample,
						 resumed);
	return outcome.failed ? SF_STILL_FAILS : outcome.nfailures;
}

/* Is an SfTryChanges that reads the file's head, which the failure must have. */
int
sf_try_on_head(const SfFailure *failure, List *changes)
{
	return try_options(failure, &failure->head,
					   sf_with_options(failure->reader->options->given, changes), NULL);
}

/* Returns the table's options as they would be for a file that starts with the record. */
List *
sf_options_for_rest(const SfFailure *failure)
{
	static const char *const above[] = {"header", "skip", "skip_after_header", "row_names"};
	const SfDialect *dialect = &failure->reader->dialect;
	List *options = failure->reader->options->given;

	for (size_t i = 0; i < lengthof(above); i++)
		options = sf_with_option(options, above[i], NULL);

	/* header 'names' may have found empty rows to drop, padding, and another delimiter. */
	if (sf_reader_view(failure->reader).drops_empty_rows)
		options = sf_with_option(options, "skip_empty_rows", "true");
	if (sf_reader_view(failure->reader).implies_trim)
		options = sf_with_option(options, "trim", "true");
	return sf_with_option(options, "delimiter",
						  pnstrdup(dialect->delimiter, dialect->delimiter_len));
}

/* Is an SfTryChanges that reads from the record on, as if the scan went on from there. */
int
sf_try_on_rest(const SfFailure *failure, List *changes)
{
	return try_options(failure, &failure->rest,
					   sf_with_options(sf_options_for_rest(failure), changes), failure->reader);
}

/* Returns whether header 'names' would take the failure's row for the header. */
bool
sf_repeats_header(const SfFailure *failure)
{
	static const char *const at_end[] = {"skip_footer", "footer_notes", "footer_labels",
										 "unfinished_line"};
	SfSample line = sf_make_sample(failure->row->start, failure->row->len, true);
	List *options = sf_with_option(sf_options_for_rest(failure), "header", "names");

	/* These would drop the only line, and an empty file has no fault. */
	for (size_t i = 0; i < lengthof(at_end); i++)
		options = sf_with_option(options, at_end[i], NULL);
	return failure->row->filled > 0 && try_options(failure, &line, options, NULL) != SF_STILL_FAILS;
}
