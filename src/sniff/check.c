/*
 * check.c
 *		Reading all files under a guess, to check its layout and find its types.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "common/printable.h"
#include "format/words.h"
#include "sniff/check.h"
#include "sniff/hints.h"
#include "sniff/profile.h"
#include "sniff/trial.h"

typedef struct Check
{
	SfGuess *guess;
	SfProfile *profiles;
	SfRestart restart;
	MemoryContext scratch; /* for one record */
	int64 nempty;          /* rows with nothing but delimiters */
	char *empty_place;
	char *header_place; /* of the first row that repeats the header */
	char *totals_place; /* of the first row whose first field ends in the word total */
	bool below_totals;  /* a row follows it, so it is not the footer's matter */
	char *wider_member; /* the first member of a zip with a field that no column has */
} Check;

/* Raises the error for a fault that no change to the guess mends. */
static void
refuse_record(const SfReader *reader, const SfFault *fault)
{
	const char *hint = sf_general_hint(reader, fault);

	if (sf_fault_is_skippable(fault->kind) && !fault->in_header && fault->hint == NULL &&
		fault->kind != SF_FAULT_INVALID_BYTES && fault->kind != SF_FAULT_UNTRANSLATABLE)
		hint = "To leave such records out, give the option on_error 'ignore'. simd_fdw_rejects() "
			   "then lists them.";
	if (fault->in_header && reader->input->member != NULL)
		hint = psprintf("The member is \"%s\". To read only some, set archive_members.",
						reader->input->member);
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
	bool ignored = sf_fault_is_skippable(fault->kind) && !fault->in_header &&
				   reader->options->on_error == SF_ON_ERROR_IGNORE;

	/* A file may have any number of ignored faults, and only these kinds can change the guess. */
	if (ignored && fault->kind != SF_FAULT_INVALID_BYTES &&
		fault->kind != SF_FAULT_UNTRANSLATABLE &&
		(fault->nfields != 1 || fault->record == NULL || fault->record[0] != '#' ||
		 check->guess->hash_rows))
		return true;
	if (!ignored)
		check->restart = sf_adjust_for_backslashes(check->guess, reader);
	if (check->restart == SF_RESTART_NOTHING)
		check->restart = sf_adjust_for_fault(check->guess, reader, fault);
	if (check->restart == SF_RESTART_NOTHING && !ignored && !sf_fault_is_warning(fault->kind))
		refuse_record(reader, fault);
	return check->restart == SF_RESTART_NOTHING;
}

/* Under stray_quotes 'literal' a quote that was meant as data may join many lines with no fault. */
static void
check_joined_lines(SfTrial *trial)
{
	Check *check = trial->state;
	SfReader *reader = trial->reader;

	for (int row = 0; row < reader->batch.nrows && check->restart == SF_RESTART_NOTHING; row++)
	{
		size_t len;
		const char *record = sf_reader_record(reader, row, &len);
		const SfSampleRow *split;
		MemoryContext outer;
		SfFault fault;

		if (memchr(record, reader->dialect.eol, len) == NULL)
			continue;
		MemoryContextReset(check->scratch);
		outer = MemoryContextSwitchTo(check->scratch);
		split = sf_split_record(record, len, reader->dialect.eol, reader->options);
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

/* Returns whether a record holds the names of all columns. */
static bool
has_all_labels(const SfGuess *guess, const char *record, size_t len)
{
	ListCell *cell;

	foreach (cell, guess->columns)
	{
		const char *label = ((SfGuessedColumn *) lfirst(cell))->label;

		if (label != NULL && memmem(record, len, label, strlen(label)) == NULL)
			return false;
	}
	return true;
}

/* Notes the rows that start with #, are empty or repeat the header, given the first column. */
static void
note_odd_rows(Check *check, SfReader *reader, const SfFields *first)
{
	const SfOptions *options = reader->options;
	const char *label = ((SfGuessedColumn *) linitial(check->guess->columns))->label;
	size_t label_len = label != NULL ? strlen(label) : 0;

	for (int row = 0; row < reader->batch.nrows; row++)
	{
		bool filled = first->state[row] == 0 && first->len[row] > 0;
		bool labelled = filled && first->len[row] == label_len &&
						memcmp(first->text[row], label, label_len) == 0;
		size_t len;
		const char *record;

		if (filled && !labelled && first->text[row][0] != '#')
			continue;
		record = sf_reader_record(reader, row, &len);
		check->guess->hash_rows |= len > 0 && record[0] == '#';
		if (labelled && check->header_place == NULL && has_all_labels(check->guess, record, len))
			check->header_place = sf_place(check->guess, sf_reader_line(reader, row));
		while (len > 0 && (strchr(options->delimiter, record[len - 1]) != NULL ||
						   record[len - 1] == options->quote[0]))
			len--;
		if (len == 0 && check->nempty++ == 0)
			check->empty_place = sf_place(check->guess, sf_reader_line(reader, row));
	}
}

/* Notes the first row that is labelled like Total or North Total, given the first column. */
static void
note_totals(Check *check, SfReader *reader, const SfFields *first)
{
	const uint32 size = strlen("total");

	for (int row = 0; row < reader->batch.nrows && !check->below_totals; row++)
	{
		uint32 len = first->state[row] == 0 ? first->len[row] : 0;

		if (check->totals_place != NULL)
			check->below_totals = true;
		else if (len >= size && (first->text[row][len - size] | ('a' - 'A')) == 't' &&
				 sf_is_word(first->text[row] + len - size, size, "total"))
			check->totals_place = sf_place(check->guess, sf_reader_line(reader, row));
	}
}

/* Notes a member of a zip that has more names than were mapped. Only the first gives columns. */
static void
note_wider_member(Check *check, const SfReader *reader)
{
	uint32 mapped = 0;

	if (reader->input->member == NULL || reader->options->header != SF_HEADER_NAMES ||
		check->wider_member != NULL)
		return;
	for (int i = 0; i < reader->options->ncolumns; i++)
		mapped += reader->field_of[i] >= 0;
	if (mapped < reader->nfields)
		check->wider_member = pstrdup(sf_printable(reader->input->member));
}

/* See SfBatchCallback. A column that has turned out to be text is not looked at again. */
static bool
check_batch(SfTrial *trial)
{
	Check *check = trial->state;
	SfReader *reader = trial->reader;
	bool delimited = reader->format->delimited;

	check->restart = sf_adjust_for_backslashes(check->guess, reader);
	if (delimited && reader->dialect.literal_quotes && !sf_is_given(check->guess, "stray_quotes") &&
		reader->window.nlines != reader->window.split.nrecords)
		check_joined_lines(trial);
	for (int i = 0; i < reader->options->ncolumns; i++)
	{
		SfProfile *profile = &check->profiles[i];

		if ((i == 0 && delimited) || profile->kind != SF_VALUE_TEXT)
			sf_trial_extract(trial, i);
		if (i == 0 && delimited)
		{
			note_odd_rows(check, reader, &trial->fields);
			note_totals(check, reader, &trial->fields);
			note_wider_member(check, reader);
		}
		if (profile->kind != SF_VALUE_TEXT)
			sf_profile_fields(check->guess, profile, reader, &trial->fields, 0);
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

/* Returns whether some column holds numbers. */
static bool
has_numbers(const SfGuess *guess, const Check *check)
{
	for (int i = 0; i < list_length(guess->columns); i++)
		if (check->profiles[i].kind == SF_VALUE_NUMBER)
			return true;
	return false;
}

/* Says which rows are kept that may be no data. */
static void
explain_odd_rows(SfGuess *guess, const Check *check)
{
	if (check->nempty > 0 && !sf_is_given(guess, "skip_empty_rows"))
	{
		sf_guess_option(guess, "skip_empty_rows", "false");
		sf_add_notice(guess,
					  psprintf("empty rows are kept: %lld, the first on %s",
							   (long long) check->nempty, check->empty_place),
					  "To leave them out, set skip_empty_rows 'true'.");
	}
	if (check->header_place != NULL)
		sf_add_notice(
			guess, psprintf("%s repeats the header, and is kept as a row", check->header_place),
			"Leave such rows out with WHERE, or read the files that were joined with a pattern.");
	if (check->below_totals && has_numbers(guess, check))
		sf_add_notice(guess,
					  psprintf("%s may hold totals, and is kept as a row", check->totals_place),
					  "Leave such rows out with WHERE, or they count twice in a sum.");
	if (check->wider_member != NULL)
		sf_add_notice(guess,
					  psprintf("member \"%s\" has fields that the first lacks, which are not read",
							   check->wider_member),
					  "Add them as optional columns, or choose members with archive_members.");
}

/* Gives the columns their types, unless the guess had to change; it then says what to do again. */
SfRestart
sf_check_files(SfGuess *guess)
{
	SfOptions *options = sf_guessed_options(guess);
	Check check = {.guess = guess, .profiles = make_profiles(guess, options)};
	SfTrial *trial = sf_trial_create(options, check_batch, check_fault, &check);

	/* A scan would only warn of a stray quote, but a guess must account for it. */
	if (options->format == SF_FORMAT_CSV && !sf_option_in(guess->options, "stray_quotes"))
		options->stray_quotes = SF_STRAY_ERROR;
	check.scratch =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw record", ALLOCSET_DEFAULT_SIZES);
	trial->max_rows = guess->sample_rows;
	sf_trial_read_files(trial, guess);
	sf_reader_release(trial->reader);
	if (check.restart == SF_RESTART_NOTHING)
	{
		sf_explain_backslashes(guess, options);
		explain_odd_rows(guess, &check);
		sf_type_columns(guess, options, check.profiles);
	}
	return check.restart;
}
