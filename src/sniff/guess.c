/*
 * guess.c
 *		Keeping the options, columns and doubts of an inference.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "commands/defrem.h"
#include "nodes/makefuncs.h"

#include "common/printable.h"
#include "sniff/guess.h"
#include "sniff/names.h"

typedef struct Notice
{
	const char *message;
	const char *hint;
} Notice;

/* An option's value in a list of DefElem, or NULL. */
const char *
sf_option_in(List *options, const char *name)
{
	ListCell *cell;

	foreach (cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return NULL;
}

/* A new list in which an option has this value, or is missing if that is NULL. */
List *
sf_with_option(List *options, const char *name, const char *value)
{
	List *result = NIL;
	ListCell *cell;

	foreach (cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) != 0)
			result = lappend(result, lfirst(cell));
	if (value == NULL)
		return result;
	return lappend(result, makeDefElem(pstrdup(name), (Node *) makeString(pstrdup(value)), -1));
}

/* Sets or drops a table option that the caller has not given. Returns whether that changed it. */
bool
sf_guess_option(SfGuess *guess, const char *name, const char *value)
{
	const char *old = sf_option_in(guess->options, name);

	if (sf_is_given(guess, name) || old == value || (old && value && strcmp(old, value) == 0))
		return false;
	guess->options = sf_with_option(guess->options, name, value);
	return true;
}

/* Adds a text column, named after its label or else its position. */
SfGuessedColumn *
sf_guess_column(SfGuess *guess, char *label)
{
	SfGuessedColumn *column = palloc0(sizeof(SfGuessedColumn));
	int position = list_length(guess->columns) + 1;
	List *taken = list_make5("ctid", "xmin", "xmax", "cmin", "cmax");
	ListCell *cell;

	if (position > MaxHeapAttributeNumber)
		ereport(ERROR, (errcode(ERRCODE_TOO_MANY_COLUMNS),
						errmsg("file has more fields than the %d columns that a table can have",
							   MaxHeapAttributeNumber),
						errhint("Declare the columns that you need, with header 'names'.")));
	taken = lappend(taken, "tableoid");
	foreach (cell, guess->columns)
		taken = lappend(taken, ((SfGuessedColumn *) lfirst(cell))->name);
	column->name = sf_make_name(label ? label : "", psprintf("column_%d", position), taken);
	column->label = label;
	column->type = "text";
	if (label != NULL && strcmp(label, column->name) != 0)
		column->options = sf_with_option(NIL, "header_name", label);
	guess->columns = lappend(guess->columns, column);
	list_free(taken);
	return column;
}

/* Names a line of the file that is being looked at, and the file too if there are several. */
char *
sf_place(const SfGuess *guess, int64 line)
{
	if (list_length(guess->files) == 1)
		return psprintf("line %lld", (long long) line);
	return psprintf("line %lld of \"%s\"", (long long) line, sf_printable(guess->path));
}

/* Notes a choice that could be wrong, and in the hint the option that changes it. */
void
sf_add_notice(SfGuess *guess, const char *message, const char *hint)
{
	Notice *doubt = palloc(sizeof(Notice));

	*doubt = (Notice){message, hint};
	guess->notices = lappend(guess->notices, doubt);
}

/* Raises a notice for each doubt. */
void
sf_raise_notices(const SfGuess *guess, const char *table)
{
	ListCell *cell;

	foreach (cell, guess->notices)
	{
		const Notice *doubt = lfirst(cell);

		ereport(NOTICE, (errmsg("%s: %s", table, doubt->message), errhint("%s", doubt->hint)));
	}
}
