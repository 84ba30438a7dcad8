/*
 * sniff.c
 *		Runs the steps of a guess in their order.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "utils/builtins.h"

#include "sniff/check.h"
#include "store/files.h"

/* Forgets all that was guessed, but for the encoding and the members of a zip. */
static void
start_over(SfGuess *guess, const char *pattern)
{
	const char *encoding = sf_option_in(guess->options, "encoding");

	guess->options = sf_with_option(NIL, guess->root.directory ? "path" : "filename", pattern);
	sf_guess_option(guess, "format", "csv");
	guess->options = list_concat(guess->options, guess->given);
	sf_guess_option(guess, "encoding", encoding);
	guess->columns = guess->notices = NIL;
	guess->null_in_text = NULL;
	guess->heading = NULL;
	guess->tail = NULL;
	guess->header_trails = guess->needs_quotes = guess->reads_lines = false;
	if (sf_guess_option(guess, "archive_members", guess->members.pattern))
		sf_add_notice(guess,
					  psprintf("only the archive's members %s are read, and not \"%s\"%s",
							   guess->members.pattern, guess->members.other,
							   guess->members.nothers > 1 ? " and others" : ""),
					  "To read others, set archive_members.");
	if (guess->foreign_word != NULL)
		sf_add_notice(guess,
					  psprintf("the text is not UTF-8, and is read as %s, which gives \"%s\"",
							   encoding, guess->foreign_word),
					  "If the letters are wrong, set encoding to the right one.");
}

/* Counts the files, and refuses a workbook or the like. Guesses the encoding of the first. */
static void
look_at_bytes(SfGuess *guess)
{
	SfFileWalk walk = sf_begin_walk(guess, false);
	bool has_encoding = false;

	while (sf_walk_on(&walk))
	{
		const SfFileKind *kind = sf_kind_of_file(walk.input);

		if (kind != NULL)
			ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
							errmsg("file is %s, not csv or text", kind->name),
							errhint("%s", kind->advice)));
		if (!has_encoding && sf_input_len(walk.input) > 0)
		{
			sf_guess_encoding(guess, false);
			has_encoding = true;
		}
		guess->nfiles++;
	}
}

/* Returns the column that has a name, or else that label; or NULL. */
static SfGuessedColumn *
find_column(const SfGuess *guess, const char *name)
{
	SfGuessedColumn *labelled = NULL;
	ListCell *cell;

	foreach (cell, guess->columns)
	{
		SfGuessedColumn *column = lfirst(cell);

		if (strcmp(column->name, name) == 0)
			return column;
		if (labelled == NULL && column->label != NULL && pg_strcasecmp(column->label, name) == 0)
			labelled = column;
	}
	return labelled;
}

/* Gives the columns the types that the caller chose. Until the last time, some may be missing. */
static void
apply_types(SfGuess *guess, bool last)
{
	ListCell *cell;

	if (guess->targets != NIL)
		sf_match_targets(guess, last);
	foreach (cell, guess->columns)
		if (guess->all_text)
		{
			((SfGuessedColumn *) lfirst(cell))->type = "text";
			((SfGuessedColumn *) lfirst(cell))->type_is_known = true;
		}
	foreach (cell, guess->types)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;
		SfGuessedColumn *column = find_column(guess, name);
		int32 typmod;

		if (column == NULL && last && !guess->types_may_miss)
			ereport(ERROR,
					(errcode(ERRCODE_UNDEFINED_COLUMN),
					 errmsg("option \"types\" names no column with \"%s\"", name),
					 errhint("Without the option, simd_fdw_infer shows the columns' names.")));
		if (column == NULL)
			continue;

		/* The server writes the name anew, so no text of the caller's gets into the statement. */
		sf_parse_type(defGetString(lfirst(cell)), &column->given_type, &typmod);
		column->type = format_type_with_typemod(column->given_type, typmod);
	}
}

/* Adds the columns that tell where each row is from, if the caller wants them. */
static void
add_metadata(SfGuess *guess)
{
	for (int i = 0; i < list_length(guess->metadata); i++)
	{
		char *kind = list_nth(guess->metadata, i);
		SfGuessedColumn *column = sf_guess_column(guess, kind);

		column->options = sf_with_option(NIL, "metadata", kind);
		column->type = strcmp(kind, "line_number") == 0 ? "bigint" : "text";
	}
}

/* Names the columns that a query would not get by their bare names, although it raises no error. */
static void
explain_keywords(SfGuess *guess)
{
	static const char functions[] =
		" user current_user session_user system_user current_role current_catalog current_schema"
		" current_date current_time current_timestamp localtime localtimestamp true false null ";

	for (int i = 0; i < list_length(guess->columns); i++)
	{
		const char *name = ((SfGuessedColumn *) list_nth(guess->columns, i))->name;

		if (sf_is_among(name, strlen(name), functions))
			sf_add_notice(guess, psprintf("column \"%1$s\" is shadowed by the keyword %1$s", name),
						  psprintf("In queries, write \"%s\" with its double quotes.", name));
	}
}

/* Works out the options and columns of a table that reads a guess's files, which a pattern gave. */
void
sf_sniff(SfGuess *guess, const char *pattern)
{
	SfRestart restart = SF_RESTART_LAYOUT;

	start_over(guess, pattern);
	if (sf_format_of(sf_options_parse(guess->options))->binary_fields)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot infer a table in format 'binary'"),
						errdetail("Such a file does not say what types it holds.")));
	guess->path = ((SfFile *) linitial(guess->files))->path;
	guess->members = sf_choose_members(guess);
	sf_guess_option(guess, "archive_members", guess->members.pattern);
	look_at_bytes(guess);
	for (; restart != SF_RESTART_NOTHING; restart = sf_check_files(guess))
	{
		while (restart == SF_RESTART_LAYOUT)
		{
			start_over(guess, pattern);
			restart = sf_guess_layout(guess);
		}
		apply_types(guess, false);
	}
	sf_drop_defaults(guess);

	/* Rows for a table that exists are about to be read in earnest. */
	if (guess->targets == NIL)
		sf_read_back(guess);
	if (guess->root.pinned == NULL)
		sf_guess_partitions(guess, pattern);
	add_metadata(guess);
	apply_types(guess, true);
	if (guess->targets == NIL)
		explain_keywords(guess);
}
