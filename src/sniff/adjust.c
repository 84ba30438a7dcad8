/*
 * adjust.c
 *		The change to a guess that lets a record be read which the sample did not foresee.
 *
 * No change drops a field. Each can be made only once or adds a column, so the reading ends.
 */
#include "postgres.h"

#include "sniff/check.h"

/* Sets an option because of a fault's line, and says so. Returns whether that is a change. */
static bool
set_with_notice(SfGuess *guess, const char *name, const char *value, const SfFault *fault,
				const char *finding, const char *hint)
{
	if (!sf_guess_option(guess, name, value))
		return false;
	sf_add_notice(guess, psprintf("%s %s", sf_place(guess, fault->line), finding), hint);
	return true;
}

/* Refuses to store a faulty last line that has no line end, as a broken transfer leaves it. */
static void
refuse_cut_line(const SfGuess *guess, const SfReader *reader, const SfFault *fault,
				const char *option)
{
	SfReaderView view = sf_reader_view(reader);

	if (guess->is_for_load && view.added_eol && fault->record != NULL &&
		memchr(fault->record, reader->dialect.eol, fault->record_len) == NULL &&
		fault->record + fault->record_len + 1 >= view.text + view.len)
		ereport(ERROR,
				(errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg("input seems to be cut short"),
				 errdetail("It ends within line %lld, which is \"%s\".", (long long) fault->line,
						   sf_record_excerpt(reader, fault->record, fault->record_len)),
				 errhint("If that line is whole, set %s.", option)));
}

/* Makes quotes data: all of them if one opens a field wrongly and none was needed so far. */
static bool
adjust_quotes(SfGuess *guess, const SfOptions *options, const SfFault *fault,
			  const SfSampleRow *row)
{
	if (row->pads_quotes && !row->malformed && sf_guess_option(guess, "trim", "true"))
		return true;
	if (row->malformed && !row->needs_quotes && !guess->needs_quotes &&
		(sf_is_multiline(row) || row->quoted == 0) &&
		sf_option_in(guess->options, "escape") == NULL &&
		set_with_notice(guess, "quote", "", fault,
						"has a quote that does not enclose a field, so all quotes are read as data",
						"If quotes are meant to enclose fields, set quote '\"'."))
	{
		sf_guess_option(guess, "stray_quotes", NULL);
		return true;
	}
	if (row->malformed && sf_is_multiline(row))
		return false;
	if (row->malformed && options->escape[0] == options->quote[0] && !options->backslash_escapes &&
		strstr(row->start, psprintf("\\%s", options->quote)) != NULL &&
		set_with_notice(guess, "escape", "\\", fault, "has a backslash that escapes a quote",
						"If it is data, set escape '\"'."))
		return true;
	return sf_allow_stray_quotes(guess, fault->line);
}

/*
 * Returns whether a long record has only empty fields too many. A delimiter within a value looks
 * the same if the last column is empty, but mostly has a space after it.
 */
static bool
ends_in_empty_fields(const SfReader *reader, const SfSampleRow *row)
{
	for (int i = 1; i < sf_row_width(row); i++)
	{
		const SfSampleField *field = sf_row_field(row, i);

		if (field->kind != SF_FIELD_EMPTY &&
			(i >= (int) reader->nfields || (field->padded && !reader->dialect.padded)))
			return false;
	}
	return reader->nfields > 1 && !row->refused;
}

/* Makes room for a record with more fields. Under a header, that would hide a stray delimiter. */
static bool
adjust_for_long_record(SfGuess *guess, const SfOptions *options, const SfFault *fault)
{
	if (list_length(guess->columns) == 1 && !options->trailing_delimiter &&
		sf_guess_option(guess, "delimiter", "\x1f"))
		return true;
	if (options->trailing_delimiter && (!guess->has_header || guess->header_trails) &&
		sf_guess_option(guess, "trailing_delimiter", "false"))
	{
		sf_guess_column(guess, options->header == SF_HEADER_NAMES ? "" : NULL);
		return true;
	}
	if (guess->has_header || sf_is_given(guess, "null_padding"))
		return false;
	while (list_length(guess->columns) < (int64) fault->nfields)
		sf_guess_column(guess, NULL);
	sf_add_notice(guess,
				  psprintf("%s has %u fields, more than those above it",
						   sf_place(guess, fault->line), fault->nfields),
				  "If it has a delimiter within a value, mend it or set on_error 'ignore'.");
	return true;
}

/* Finds out why a record has the wrong number of fields. The row is NULL if it is very long. */
static bool
adjust_width(SfGuess *guess, const SfReader *reader, const SfFault *fault, const SfSampleRow *row)
{
	const SfOptions *options = reader->options;
	const char *prefix =
		row != NULL && !sf_has_weak_mark(row) ? sf_comment_prefix(row->start) : NULL;

	if (prefix != NULL && fault->nfields == 1 && !guess->hash_rows && options->comment == NULL &&
		set_with_notice(guess, "comment", prefix, fault,
						psprintf("and others that start with \"%s\" are comments", prefix),
						"To read them, set comment to a string that starts no line."))
		return true;
	if (options->on_error == SF_ON_ERROR_IGNORE)
		return false;
	if (fault->kind != SF_FAULT_MISSING_DATA && row != NULL && ends_in_empty_fields(reader, row) &&
		guess->heading != NULL &&
		(row->filled < 2 ||
		 sf_reads_as_record(&(SfHeading){.width = Min(guess->heading->width, (int) reader->nfields),
										 .kinds = guess->heading->kinds},
							row)) &&
		set_with_notice(guess, "ignore_trailing_empty", "true", fault,
						"differs from others in the empty fields at its end, which are dropped",
						"To refuse such lines, set ignore_trailing_empty 'false'."))
		return true;
	if (fault->kind == SF_FAULT_EXTRA_DATA)
		return adjust_for_long_record(guess, options, fault);
	refuse_cut_line(guess, reader, fault, "null_padding 'true'");
	return set_with_notice(guess, "null_padding", "true", fault,
						   "has too few fields, and the missing ones are read as NULL",
						   "To refuse such lines, set null_padding 'false'.");
}

/* Notes the backslashes in the reader's window, which may overturn what the sample's meant. */
SfRestart
sf_adjust_for_backslashes(SfGuess *guess, const SfReader *reader)
{
	const char *delimiter = reader->options->delimiter;
	SfReaderView view = sf_reader_view(reader);
	uint32 before = guess->backslashes;

	if (!reader->format->delimited || view.text == NULL || guess->reads_lines)
		return SF_RESTART_NOTHING;
	guess->backslashes |= sf_find_backslashes(view.text, view.len, delimiter);
	if (guess->backslashes == before ||
		sf_judge_backslashes(guess, guess->backslashes, delimiter) ==
			sf_judge_backslashes(guess, before, delimiter))
		return SF_RESTART_NOTHING;
	return SF_RESTART_LAYOUT;
}

/* Changes the guess so that the record of a fault can be read, if that is safe. */
SfRestart
sf_adjust_for_fault(SfGuess *guess, const SfReader *reader, const SfFault *fault)
{
	const SfOptions *options = reader->options;
	const SfSampleRow *row;
	bool changed = false;

	if (sf_is_about_bytes(fault))
	{
		changed = !guess->encoding_settled && sf_guess_encoding(guess, true);
		guess->encoding_settled = true;
		return changed ? SF_RESTART_LAYOUT : SF_RESTART_NOTHING;
	}
	if (!reader->format->delimited || sf_fault_is_warning(fault->kind))
		return SF_RESTART_NOTHING;
	if (fault->kind == SF_FAULT_UNTERMINATED_QUOTE)
		refuse_cut_line(guess, reader, fault, "quote ''");
	row = sf_split_record(fault->record, fault->record_len, options);
	if (fault->kind == SF_FAULT_STRAY_QUOTE || fault->kind == SF_FAULT_UNTERMINATED_QUOTE)
		changed = row != NULL && adjust_quotes(guess, options, fault, row);
	else if (fault->kind == SF_FAULT_TOTALS)
		changed = set_with_notice(guess, "footer_labels", "{}", fault,
								  "may hold totals, and is kept as a row",
								  "To leave it out, give its label in footer_labels.");
	else if (fault->kind == SF_FAULT_HEADER && options->header == SF_HEADER_SKIP)
		changed = sf_guess_option(guess, "header", "1");
	else if (fault->kind == SF_FAULT_MISSING_DATA || fault->kind == SF_FAULT_EXTRA_DATA ||
			 fault->kind == SF_FAULT_NO_TRAILING_DELIMITER)
		changed = adjust_width(guess, reader, fault, row);
	return changed ? SF_RESTART_READING : SF_RESTART_NOTHING;
}
