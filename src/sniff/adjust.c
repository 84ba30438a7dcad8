/*
 * adjust.c
 *		The option that lets a record be read which the sample did not foresee.
 *
 * A remedy never drops a field, and each can be applied only once or adds a column.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "sniff/sample.h"
#include "sniff/survey.h"

/* Splits a record as the sample was, or returns NULL for a blank one. */
static SfSampleRow *
split_record(const SfReader *reader, const char *record, size_t len)
{
	SfSample sample = {pnstrdup(record, len), len, true, reader->dialect.eol, 1};
	SfSyntax syntax = sf_syntax_of(reader->options);
	List *rows = sf_sample_rows(&sample, &syntax, 1);

	return rows != NIL ? linitial(rows) : NULL;
}

/* Has a quote that was not meant to open a field swallowed the lines up to some other? */
bool
sf_is_runaway(const SfReader *reader, const char *record, size_t len)
{
	MemoryContext outer = CurrentMemoryContext;
	const SfSampleRow *row;
	bool runaway;

	if (memchr(record, reader->dialect.eol, len) == NULL)
		return false;
	MemoryContextSwitchTo(AllocSetContextCreate(outer, "simd_fdw record", ALLOCSET_DEFAULT_SIZES));
	row = split_record(reader, record, len);
	runaway = row != NULL && row->malformed && row->multiline;
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return runaway;
}

/* Could a record be a row of totals? */
bool
sf_may_be_totals(const SfReader *reader, const char *record, size_t len)
{
	MemoryContext outer = CurrentMemoryContext;
	const SfSampleRow *row;
	bool totals;

	MemoryContextSwitchTo(AllocSetContextCreate(outer, "simd_fdw record", ALLOCSET_DEFAULT_SIZES));
	row = split_record(reader, record, len);
	totals = row != NULL && sf_has_totals(row);
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return totals;
}

/* Sets an option because of a fault's line, and says so. */
static bool
set_and_doubt(SfGuess *guess, const char *name, const char *value, const SfFault *fault,
			  const char *finding, const char *hint)
{
	if (!sf_guess_option(guess, name, value))
		return false;
	sf_add_notice(guess, psprintf("%s %s", sf_place(guess, fault->line), finding), hint);
	return true;
}

/* Makes quotes data: all of them if one opens a field wrongly and none was needed so far. */
static bool
mend_quotes(SfGuess *guess, const SfReader *reader, const SfFault *fault)
{
	const SfSampleRow *row = split_record(reader, fault->record, fault->record_len);

	if (row != NULL && row->malformed && !row->needs_quotes && !guess->needs_quotes &&
		(row->multiline || row->quoted == 0) && !sf_is_given(guess, "escape") &&
		set_and_doubt(guess, "quote", "", fault,
					  "has a quote that does not enclose a field, so all quotes are read as data",
					  "If quotes are meant to enclose fields, set quote '\"'."))
		return true;
	if (row == NULL || (row->malformed && row->multiline))
		return false;
	if (reader->dialect.escape == reader->dialect.quote && row->malformed &&
		memmem(fault->record, fault->record_len, (char[]){'\\', reader->dialect.quote}, 2) &&
		set_and_doubt(guess, "escape", "\\", fault, "has a backslash that escapes a quote",
					  "If it is data, set escape '\"'."))
		return true;
	return set_and_doubt(guess, "stray_quotes", "literal", fault,
						 "has a quote inside a field, which is read as data",
						 "To refuse such lines, set stray_quotes 'error'.");
}

/* Makes room for a record with more fields. Under a header, that would hide a stray delimiter. */
static bool
mend_long_record(SfGuess *guess, const SfReader *reader, const SfFault *fault)
{
	const SfSampleRow *row = split_record(reader, fault->record, fault->record_len);

	if (list_length(guess->columns) == 1 && !reader->options->trailing_delimiter &&
		sf_guess_option(guess, "delimiter", "\x1f"))
		return true;
	if (row != NULL && sf_row_width(row) == (int) reader->nfields + 1 &&
		((SfCell *) llast(row->cells))->kind == SF_CELL_EMPTY &&
		sf_option_in(guess->options, "trailing_delimiter") == NULL &&
		sf_guess_option(guess, "trailing_delimiter", "true"))
		return true;
	if (reader->options->trailing_delimiter &&
		(reader->options->header != SF_HEADER_NAMES || guess->header_trails) &&
		sf_guess_option(guess, "trailing_delimiter", "false"))
	{
		sf_guess_column(guess, reader->options->header == SF_HEADER_NAMES ? "" : NULL);
		return true;
	}
	if (guess->has_header || sf_is_given(guess, "null_padding"))
		return false;
	while (list_length(guess->columns) < (int64) fault->nfields)
		sf_guess_column(guess, NULL);
	sf_add_notice(guess,
			 psprintf("%s has %u fields, more than those above it", sf_place(guess, fault->line),
					  fault->nfields),
			 "If it has a delimiter within a value, mend it or set on_error 'ignore'.");
	return true;
}

/* Finds out why a record has the wrong number of fields. */
static bool
mend_count(SfGuess *guess, const SfReader *reader, const SfFault *fault)
{
	if (fault->record[0] == '#' && fault->nfields == 1 && !guess->hash_rows &&
		set_and_doubt(guess, "comment", "#", fault, "and others that start with \"#\" are comments",
					  "To read them, set comment to a string that starts no line."))
		return true;
	if (reader->options->on_error == SF_ON_ERROR_IGNORE)
		return false;
	if (fault->kind == SF_FAULT_EXTRA_DATA)
		return mend_long_record(guess, reader, fault);
	return set_and_doubt(guess, "null_padding", "true", fault,
						 "has too few fields, and the missing ones are read as NULL",
						 "To refuse such lines, set null_padding 'false'.");
}

/* Guesses the encoding again, from all of the file's bytes. */
static bool
mend_encoding(SfGuess *guess)
{
	if (guess->encoding_settled)
		return false;
	guess->encoding_settled = true;
	return sf_guess_encoding(guess, true);
}

/* Has the format and the NULL marker guessed again, the first time that COPY's markers turn up. */
SfRemedy
sf_note_copy_marker(SfGuess *guess)
{
	if (guess->copy_markers)
		return SF_REMEDY_NONE;
	guess->copy_markers = true;
	return SF_REMEDY_AFRESH;
}

/* Changes the guess so that the record of a fault can be read, if that is safe. */
SfRemedy
sf_find_remedy(SfGuess *guess, const SfReader *reader, const SfFault *fault)
{
	switch (fault->kind)
	{
		case SF_FAULT_INVALID_BYTES:
		case SF_FAULT_UNTRANSLATABLE:
			return mend_encoding(guess) ? SF_REMEDY_AFRESH : SF_REMEDY_NONE;
		case SF_FAULT_STRAY_QUOTE:
		case SF_FAULT_UNTERMINATED_QUOTE:
			return fault->record != NULL && mend_quotes(guess, reader, fault) ? SF_REMEDY_OPTIONS
																			  : SF_REMEDY_NONE;
		case SF_FAULT_MISSING_DATA:
		case SF_FAULT_EXTRA_DATA:
		case SF_FAULT_NO_TRAILING_DELIMITER:
			if (fault->record_len == 2 && memcmp(fault->record, "\\.", 2) == 0)
				return sf_note_copy_marker(guess);
			return mend_count(guess, reader, fault) ? SF_REMEDY_OPTIONS : SF_REMEDY_NONE;
		default:
			return SF_REMEDY_NONE;
	}
}
