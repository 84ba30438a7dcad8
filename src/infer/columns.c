/*
 * columns.c
 *		Infers columns for some fields of a file that a table already reads.
 */
#include "postgres.h"

#include "commands/defrem.h"

#include "format/words.h"
#include "infer/columns.h"
#include "infer/infer.h"
#include "load/attempt.h"

/* Returns a table's options that say how a file is written, and not where it is. */
static List *
options_for_guess(const SfOptions *options)
{
	static const char *const others[] = {"filename", "path",         "write_to",
										 "on_error", "reject_limit", "log_verbosity"};
	List *given = options->given;

	for (size_t i = 0; i < lengthof(others); i++)
		given = sf_with_option(given, others[i], NULL);

	/* A bad record is the load's to report, and must not cost the others their type. */
	return sf_with_option(given, "on_error", "ignore");
}

/* Completes an SfGuess about one file. */
static void
sniff_file(void *argument)
{
	SfGuess *guess = argument;

	sf_sniff(guess, guess->path);
}

/* Returns the column that a guess has for a label. If it has none, it gets one of type text. */
static SfGuessedColumn *
column_for(SfGuess *guess, char *label)
{
	SfGuessedColumn *trimmed = NULL;
	ListCell *cell;

	foreach (cell, guess->columns)
	{
		SfGuessedColumn *column = lfirst(cell);

		if (column->label != NULL && strcmp(column->label, label) == 0)
			return column;
		if (column->label != NULL && strstr(label, column->label) != NULL &&
			sf_has_same_words(label, strlen(label), column->label))
			trimmed = column;
	}
	return trimmed != NULL ? trimmed : sf_guess_column(guess, label);
}

/* An SfColumnGuesser. */
List *
sf_infer_columns(const SfOptions *options, SfFile *file, List *labels)
{
	SfGuess guess = sf_start_guess(options->root, options_for_guess(options));
	List *columns = NIL;
	ErrorData *error;
	ListCell *cell;

	guess.path = file->path;
	guess.files = list_make1(file);
	error = sf_attempt(sniff_file, &guess);
	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
		ReThrowError(error);
	if (error != NULL)
		guess.columns = NIL;

	foreach (cell, labels)
	{
		const SfGuessedColumn *guessed = column_for(&guess, lfirst(cell));
		SfNewColumn *column = palloc(sizeof(SfNewColumn));

		*column = (SfNewColumn){guessed->name, guessed->type,
								sf_with_option(guessed->options, "optional", NULL)};

		/* The words for NULL are guessed for a whole table, and here they must hold for one column.
		 */
		if (error == NULL && !sf_is_given(&guess, "null_values") &&
			!sf_option_is_given(column->options, "null_values") &&
			strcmp(column->type, "text") != 0)
			column->options = sf_with_option(column->options, "null_values",
											 sf_option_in(guess.options, "null_values"));
		columns = lappend(columns, column);
	}
	return columns;
}
