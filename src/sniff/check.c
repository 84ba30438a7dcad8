/*
 * check.c
 *		Reads the whole input with the scan's own reader, and profiles every column.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "common/printable.h"
#include "input/files.h"
#include "sniff/hints.h"
#include "sniff/profile.h"
#include "sniff/survey.h"

/* A longer record is not looked at for totals. */
#define LONGEST_TOTALS 16384

typedef struct Survey
{
	SfGuess *guess;
	SfOptions *options;
	SfReader *reader;
	SfProfile *profiles;
	SfRemedy remedy;
	int64 nrows;
	int64 nempty; /* rows with nothing but delimiters */
	char *empty_place;
	char *header_place;  /* of the first row that repeats the header */
	bool has_controls;   /* an escape such as \t, which could as well be part of a Windows path */
	StringInfoData last; /* the last record so far */
	char *totals;        /* a file's last record that may hold them */
	SfScratch decoded;
	SfRow rows[SF_MAX_BATCH_ROWS];
	const char *text[SF_MAX_BATCH_ROWS];
	uint32 len[SF_MAX_BATCH_ROWS];
	uint8 state[SF_MAX_BATCH_ROWS];
} Survey;

/* The options of a scan of the guessed table, except that a stray quote is a fault. */
static SfOptions *
parse_guess(const SfGuess *guess)
{
	SfOptions *options = sf_options_parse(guess->options);
	ListCell *cell;

	foreach (cell, guess->columns)
	{
		const SfGuessedColumn *column = lfirst(cell);

		sf_options_add_column(options, column->name, column->options)->has_default = true;
	}
	if (options->format == SF_FORMAT_CSV && sf_option_in(guess->options, "stray_quotes") == NULL)
		options->stray_quotes = SF_STRAY_ERROR;
	return options;
}

/* SfFaultHandler. The error that it raises after a remedy only serves to leave the reader. */
static void
handle_fault(void *argument, const SfFault *fault)
{
	Survey *survey = argument;
	const char *hint;

	survey->remedy = sf_find_remedy(survey->guess, survey->reader, fault);
	if (survey->remedy == SF_REMEDY_NONE &&
		(sf_fault_is_warning(fault->kind) ||
		 (sf_fault_is_skippable(fault->kind) && !fault->in_header &&
		  survey->options->on_error == SF_ON_ERROR_IGNORE)))
		return;

	hint = survey->remedy == SF_REMEDY_NONE ? sf_fault_hint(survey->reader, fault) : NULL;
	if (hint == NULL && sf_fault_is_skippable(fault->kind) && !fault->in_header &&
		fault->kind != SF_FAULT_INVALID_BYTES && fault->kind != SF_FAULT_UNTRANSLATABLE)
		hint = "To leave such records out, give the option on_error 'ignore'. simd_fdw_rejects() "
			   "then lists them.";
	if (hint == NULL)
		hint = sf_general_hint(survey->reader, fault);
	ereport(ERROR,
			(errcode(sf_fault_sqlstate(fault)),
			 errmsg("%s", fault->telling[0] != '\0' ? fault->telling : fault->message),
			 fault->record == NULL
				 ? errdetail("The fault is on line %lld.", (long long) fault->line)
				 : errdetail("Line %lld is \"%s\".", (long long) fault->line,
							 sf_record_excerpt(survey->reader, fault->record, fault->record_len)),
			 hint != NULL ? errhint("%s", hint) : 0));
}

/* Under stray_quotes 'literal' the reader lets a quote run on over any number of rows. */
static void
check_runaways(Survey *survey)
{
	SfReader *reader = survey->reader;

	for (int row = 0; row < reader->batch.nrows; row++)
	{
		size_t len;
		const char *record = sf_reader_record(reader, row, &len);
		SfFault fault;

		if (!sf_is_runaway(reader, record, len))
			continue;
		sf_set_fault(&fault, SF_FAULT_STRAY_QUOTE, "quote opens a field that no quote closes");
		fault.line = sf_reader_line(reader, row);
		fault.record = record;
		fault.record_len = len;
		handle_fault(survey, &fault);
	}
}

/* Has the reader's window a field of \N that the options do not make NULL? */
static bool
has_unforeseen_null(const Survey *survey)
{
	const SfOptions *options = survey->options;
	const char *data = survey->reader->window.data;
	const char *end = data + survey->reader->window.split.end;
	char edges[] = {'\r', '\n', options->delimiter[0], '\0'};

	if (options->format != SF_FORMAT_CSV || options->value.null_values != NIL ||
		survey->guess->copy_markers)
		return false;
	for (const char *p = data; (p = memchr(p, '\\', end - p)) != NULL; p++)
		if (p[1] == 'N' && strchr(edges, p[2]) != NULL &&
			(p == data || strchr(edges, p[-1]) != NULL))
			return true;
	return false;
}

/* Has the reader's window a backslash that the text format, if it is only a guess, would drop? */
static bool
has_unforeseen_escape(Survey *survey)
{
	const char *p = survey->reader->window.data;
	const char *end = p + survey->reader->window.split.end;

	if (survey->options->format != SF_FORMAT_TEXT || sf_is_given(survey->guess, "format"))
		return false;
	for (; p < end && (p = memchr(p, '\\', end - p)) != NULL; p += 2)
	{
		if (p + 1 == end || strchr("\\N.", p[1]) != NULL)
			continue;
		if (strchr("bfnrtv", p[1]) == NULL)
			return true;
		survey->has_controls = true;
	}
	return false;
}

/* Keeps the batch's last record, which may be the file's. */
static void
keep_last_record(Survey *survey)
{
	size_t len;
	const char *record = sf_reader_record(survey->reader, survey->reader->batch.nrows - 1, &len);

	resetStringInfo(&survey->last);
	if (len <= LONGEST_TOTALS)
		appendBinaryStringInfo(&survey->last, record, (int) len);
}

/* Notes the rows that start with #, and those with only delimiters and quotes, given column one. */
static void
note_odd_rows(Survey *survey)
{
	for (int row = 0; row < survey->reader->batch.nrows; row++)
	{
		size_t len;
		const char *record;

		if (survey->state[row] == 0 && survey->len[row] > 0 && survey->text[row][0] != '#')
			continue;
		record = sf_reader_record(survey->reader, row, &len);
		survey->guess->hash_rows |= len > 0 && record[0] == '#';
		while (len > 0 && (strchr(survey->options->delimiter, record[len - 1]) != NULL ||
						   record[len - 1] == survey->options->quote[0]))
			len--;
		if (len == 0 && survey->nempty++ == 0)
			survey->empty_place = sf_place(survey->guess, sf_reader_line(survey->reader, row));
	}
}

/* Does a row's record hold the names of all columns? */
static bool
has_all_labels(const Survey *survey, SfRow row)
{
	size_t len;
	const char *record = sf_reader_record(survey->reader, row, &len);
	ListCell *cell;

	foreach (cell, survey->guess->columns)
	{
		const char *label = ((SfGuessedColumn *) lfirst(cell))->label;

		if (label != NULL && memmem(record, len, label, strlen(label)) == NULL)
			return false;
	}
	return true;
}

/* Notes a row that repeats the header, as where files were joined, given column one. */
static void
note_repeated_header(Survey *survey)
{
	const char *label = ((SfGuessedColumn *) linitial(survey->guess->columns))->label;
	size_t len = label != NULL ? strlen(label) : 0;

	for (int row = 0; row < survey->reader->batch.nrows && len > 0 && !survey->header_place; row++)
		if (survey->state[row] == 0 && survey->len[row] == len &&
			memcmp(survey->text[row], label, len) == 0 && has_all_labels(survey, row))
			survey->header_place = sf_place(survey->guess, sf_reader_line(survey->reader, row));
}

/* Profiles the batch. A column that has turned out to be text is not looked at again. */
static void
survey_batch(Survey *survey)
{
	SfReader *reader = survey->reader;
	SfFields fields = {survey->text, survey->len, survey->state};
	SfSelection all = {survey->rows, reader->batch.nrows};

	if (reader->dialect.literal_quotes && reader->window.nlines != reader->window.split.nrecords &&
		!sf_is_given(survey->guess, "stray_quotes"))
		check_runaways(survey);
	if (has_unforeseen_null(survey))
		survey->remedy = sf_note_copy_marker(survey->guess);
	if (has_unforeseen_escape(survey))
	{
		survey->guess->odd_escapes = true;
		survey->remedy = SF_REMEDY_AFRESH;
	}
	if (all.count > 0)
		keep_last_record(survey);
	for (int i = 0; i < survey->options->ncolumns; i++)
	{
		SfProfile *profile = &survey->profiles[i];

		if (i == 0 || profile->kind != SF_VALUE_TEXT)
			sf_reader_extract(reader, i, all, &fields, &survey->decoded);
		if (i == 0)
		{
			note_odd_rows(survey);
			note_repeated_header(survey);
		}
		if (profile->kind != SF_VALUE_TEXT)
			sf_profile_fields(survey->guess, profile, reader, &fields);
	}
	survey->nrows += all.count;
}

/* Sets the size of the next batch, and returns false if none is wanted. */
static bool
wants_rows(Survey *survey)
{
	int64 limit = survey->guess->sample_rows;

	if (limit > 0 && survey->nrows < limit)
		survey->reader->max_rows = (int) Min(limit - survey->nrows, SF_MAX_BATCH_ROWS);
	return survey->remedy == SF_REMEDY_NONE && (limit == 0 || survey->nrows < limit);
}

/* Reads the files. */
static void
survey_files(Survey *survey)
{
	SfProfile blank = sf_new_profile(&survey->options->value);
	ListCell *cell;

	survey->profiles = palloc(sizeof(SfProfile) * survey->options->ncolumns);
	for (int i = 0; i < survey->options->ncolumns; i++)
		survey->profiles[i] = blank;
	for (int row = 0; row < SF_MAX_BATCH_ROWS; row++)
		survey->rows[row] = row;
	survey->decoded = SF_NEW_SCRATCH;
	initStringInfo(&survey->last);
	survey->reader = sf_reader_create(survey->options, handle_fault, survey);
	survey->reader->tolerates_empty = true;

	foreach (cell, survey->guess->files)
	{
		if (!wants_rows(survey))
			break;
		survey->guess->path = ((SfFile *) lfirst(cell))->path;
		sf_reader_open(survey->reader, survey->guess->path);
		while (wants_rows(survey) && sf_reader_next(survey->reader))
			survey_batch(survey);
		if (survey->totals == NULL && wants_rows(survey) &&
			sf_may_be_totals(survey->reader, survey->last.data, survey->last.len))
			survey->totals = psprintf("the last row of \"%s\" is kept, but may hold totals: \"%s\"",
									  sf_printable(survey->guess->path),
									  sf_excerpt(survey->last.data, survey->last.len));
	}
}

/* The same, up to a fault that has a remedy. The reader holds nothing but memory and a file. */
static void
survey_until_remedy(Survey *survey)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		survey_files(survey);
	}
	PG_CATCH();
	{
		if (survey->remedy == SF_REMEDY_NONE ||
			ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
	}
	PG_END_TRY();
	sf_reader_close(survey->reader);
}

/* Gives the columns their types, unless it had to change the guess and must be run again. */
SfRemedy
sf_survey(SfGuess *guess)
{
	Survey *survey = palloc0(sizeof(Survey));

	survey->guess = guess;
	survey->options = parse_guess(guess);
	survey_until_remedy(survey);
	if (survey->remedy != SF_REMEDY_NONE)
		return survey->remedy;

	if (survey->has_controls)
		sf_add_notice(guess,
				 "backslashes are read as escapes, so that \\t is a tab and \\n a line break",
				 "If they are data, set format 'csv'.");
	if (survey->nempty > 0 && !sf_is_given(guess, "skip_empty_rows"))
		sf_add_notice(guess,
				 psprintf("empty rows are kept: %lld, the first on %s", (long long) survey->nempty,
						  survey->empty_place),
				 "To leave them out, set skip_empty_rows 'true'.");
	if (survey->header_place != NULL)
		sf_add_notice(
			guess, psprintf("%s repeats the header, and is kept as a row", survey->header_place),
			"Leave such rows out with WHERE, or read the files that were joined with a pattern.");
	if (survey->totals != NULL && !guess->totals_doubted && !sf_is_given(guess, "skip_footer"))
		sf_add_notice(guess, survey->totals, "To drop the last lines of every file, set skip_footer.");
	sf_type_columns(guess, survey->options, survey->profiles);
	return SF_REMEDY_NONE;
}
