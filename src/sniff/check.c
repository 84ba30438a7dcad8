/*
 * check.c
 *		Reading all files under a guess, to check its layout and find its types.
 */
#include "postgres.h"

#include "sniff/check.h"

typedef struct Check
{
	SfGuess *guess;
	SfProfile *profiles;
	SfRestart restart;
	SfRowWatch watch;
} Check;

/* Returns a hint that follows from the kind of fault and the options alone, or NULL. */
const char *
sf_general_hint(const SfReader *reader, const SfFault *fault)
{
	bool csv = reader->options->format == SF_FORMAT_CSV;

	if (fault->hint != NULL || reader->format->binary_fields)
		return fault->hint;
	switch (fault->kind)
	{
		case SF_FAULT_STRAY_QUOTE_WARNING:
			return "If such quotes are data, set stray_quotes 'keep'. If they do open quoting, "
				   "set stray_quotes 'copy'.";
		case SF_FAULT_CSV_MARKER_WARNING:
			return "This server's COPY would stop there. To drop the line, set comment '\\.'.";
		case SF_FAULT_OPEN_QUOTE_WARNING:
			return "Close the quote. If the file has no quoting, set quote ''.";
		case SF_FAULT_FOOTER_WARNING:
			return "To drop a footer by its content, set footer_notes or footer_labels in place of "
				   "skip_footer.";
		case SF_FAULT_MISSING_DATA:
			return "To fill short records with NULL, set null_padding 'true'.";
		case SF_FAULT_EXTRA_DATA:
			return "A value that holds the delimiter needs quotes. If the extra fields are the "
				   "last ones, set ignore_extra_fields 'true'.";
		case SF_FAULT_NO_TRAILING_DELIMITER:
			return "If only some records have one, set null_padding 'true' too.";
		case SF_FAULT_HEADER:
			return fault->column >= 0 ? "Set header_name on the column, or optional 'true' if "
										"files may lack it."
									  : NULL;
		case SF_FAULT_INVALID_BYTES:
		case SF_FAULT_UNTRANSLATABLE:
			return "Set encoding to the file's, or set invalid_bytes 'replace'.";
		case SF_FAULT_BARE_CR:
			return csv ? "Quote a field that holds a carriage return."
					   : "Write a carriage return as \\r.";
		case SF_FAULT_BARE_LF:
			return csv ? "Quote a field that holds a newline." : "Write a newline as \\n.";
		case SF_FAULT_UNTERMINATED_QUOTE:
		case SF_FAULT_STRAY_QUOTE:
			if (reader->options->stray_quotes == SF_STRAY_LITERAL)
				return "If the file has no quoting, set quote ''.";
			return "To drop such quotes, as COPY does, set stray_quotes 'copy'. If the file has no "
				   "quoting, set quote ''. If quoted fields hold quotes that are not doubled, set "
				   "stray_quotes 'literal'.";
		case SF_FAULT_TOO_LONG:
			return "A quote may have been left open. If records are that long, raise "
				   "max_record_size.";
		default:
			return NULL;
	}
}

/* Is an SfFaultCallback that raises the error for a fault, if a scan would. */
bool
sf_refuse_fault(SfTrial *trial, const SfFault *fault)
{
	const SfReader *reader = trial->reader;
	const char *hint = sf_general_hint(reader, fault);

	if (sf_fault_is_warning(fault->kind) || sf_is_ignored(reader, fault))
		return true;
	if (sf_fault_can_be_passed(fault) && fault->hint == NULL && !sf_is_about_bytes(fault))
		hint = "To leave such records out, give the option on_error 'ignore'. simd_fdw_rejects() "
			   "then lists them.";
	else if (sf_fault_can_be_passed(fault) && fault->hint != NULL && !strstr(hint, "on_error"))
		hint = psprintf("%s To leave such records out, set on_error 'ignore'.", hint);
	if (fault->kind == SF_FAULT_STRAY_QUOTE || fault->kind == SF_FAULT_UNTERMINATED_QUOTE)
		hint = psprintf("If a field goes on after its closing quote, stray_quotes 'copy' drops "
						"those quotes. %s",
						hint);
	if (fault->in_header && reader->input->member != NULL)
		hint = "To read only some members, set archive_members.";
	ereport(ERROR, (errcode(sf_fault_sqlstate(fault)),
					errmsg("%s", fault->telling[0] != '\0' ? fault->telling : fault->message),
					fault->record == NULL
						? errdetail("The fault is on line %lld.", (long long) fault->line)
						: errdetail("Line %lld is \"%s\".", (long long) fault->line,
									sf_record_excerpt(reader, fault->record, fault->record_len)),
					hint != NULL ? errhint("%s", hint) : 0));
}

/* See SfFaultCallback. */
static bool
check_fault(SfTrial *trial, const SfFault *fault)
{
	Check *check = trial->state;
	const SfReader *reader = trial->reader;
	bool ignored = sf_is_ignored(reader, fault);

	/* A file may have any number of ignored faults, and only these kinds can change the guess. */
	if (ignored && !sf_is_about_bytes(fault) &&
		(fault->nfields != 1 || fault->record == NULL || fault->record[0] != '#' ||
		 check->guess->hash_rows))
		return true;
	if (!ignored)
		check->restart = sf_adjust_for_backslashes(check->guess, reader);
	if (check->restart == SF_RESTART_NOTHING)
		check->restart = sf_adjust_for_fault(check->guess, reader, fault);
	if (check->restart != SF_RESTART_NOTHING)
		return false;
	if (!ignored && check->guess->heading != NULL && fault->kind == SF_FAULT_EXTRA_DATA)
		sf_refuse_several_tables(check->guess);
	return sf_refuse_fault(trial, fault);
}

/* Under stray_quotes 'literal' a quote that was meant as data may join many lines with no fault. */
static void
check_joined_lines(SfTrial *trial)
{
	Check *check = trial->state;
	SfReader *reader = trial->reader;

	for (int row = 0; row < reader->nrows && check->restart == SF_RESTART_NOTHING; row++)
	{
		size_t len;
		const char *record = sf_reader_record(reader, row, &len);
		const SfSampleRow *split;
		MemoryContext outer;
		SfFault fault;

		if (memchr(record, reader->dialect.eol, len) == NULL)
			continue;
		MemoryContextReset(check->watch.scratch);
		outer = MemoryContextSwitchTo(check->watch.scratch);
		split = sf_batch_row(reader, row);
		MemoryContextSwitchTo(outer);
		if (split == NULL || !split->malformed)
			continue;
		sf_set_fault(&fault, SF_FAULT_STRAY_QUOTE, "quote opens a field that no quote closes");
		fault.line = sf_reader_line(reader, row);
		fault.record = record;
		fault.record_len = len;
		check_fault(trial, &fault);
	}
}

/* See SfBatchCallback. A column that has turned out to be text is not looked at again. */
static bool
check_batch(SfTrial *trial)
{
	Check *check = trial->state;
	SfReader *reader = trial->reader;

	check->restart = sf_adjust_for_backslashes(check->guess, reader);
	if (reader->format->delimited && reader->dialect.stray_quotes == SF_STRAY_LITERAL &&
		!sf_is_given(check->guess, "stray_quotes") && sf_reader_view(reader).has_multiline)
		check_joined_lines(trial);
	if (check->restart == SF_RESTART_NOTHING)
		check->restart = sf_judge_comments(check->guess, reader);
	for (int i = 0; i < reader->options->ncolumns && check->restart == SF_RESTART_NOTHING; i++)
	{
		bool watches = i == 0 && check->guess->heading != NULL;
		bool profiles = check->profiles[i].kind != SF_VALUE_TEXT;

		if (watches || profiles)
			sf_trial_extract(trial, i);
		if (watches)
			sf_watch_rows(&check->watch, reader, &trial->fields);
		if (profiles)
			sf_profile_fields(check->guess, &check->profiles[i], reader, &trial->fields, 0);
	}
	return check->restart == SF_RESTART_NOTHING;
}

/* Returns an empty profile for each column. */
static SfProfile *
make_profiles(const SfGuess *guess, const SfOptions *options)
{
	SfProfile *profiles = palloc(sizeof(SfProfile) * options->ncolumns);
	SfProfile empty = sf_new_profile(&options->value);

	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfGuessedColumn *column = list_nth(guess->columns, i);

		profiles[i] = empty;
		if (OidIsValid(column->given_type))
			sf_declare_profile(&profiles[i], column->given_type);
		else if (column->type_is_known)
			profiles[i].kind = SF_VALUE_TEXT;
		else
			profiles[i].is_string = column->is_string;
	}
	return profiles;
}

/* Gives the columns their types, unless the guess had to change; it then says what to do again. */
SfRestart
sf_check_files(SfGuess *guess)
{
	SfOptions *options = sf_guessed_options(guess);
	Check check = {
		.guess = guess, .profiles = make_profiles(guess, options), .watch = {.guess = guess}};
	SfTrial *trial = sf_trial_create(options, check_batch, check_fault, &check);
	bool has_numbers = false;

	check.watch.scratch = sf_new_context("record");
	trial->max_rows = guess->sample_rows;
	sf_trial_read_files(trial, guess, guess->files);
	if (check.restart == SF_RESTART_NOTHING)
	{
		if (!guess->reads_lines)
			sf_explain_backslashes(guess, options);
		for (int i = 0; i < options->ncolumns; i++)
			has_numbers |= check.profiles[i].kind == SF_VALUE_NUMBER;
		sf_explain_rows(&check.watch, has_numbers);
		sf_judge_values(guess, options, check.profiles, trial->nrows);
	}
	return check.restart;
}
