/*
 * targets.c
 *		Matching the fields of a file to the columns of a table that exists.
 *
 * Fields that have names are matched by them, and others by position. A field takes its column's
 * type as given, so that only the spelling of its values is left to guess.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "format/words.h"
#include "sniff/names.h"
#include "sniff/sample.h"

/* The ways in which a field can have a column's name. The first that holds counts. */
typedef enum Likeness
{
	SAME_LABEL,
	SAME_WORDS, /* Unit Price and unit_price */
	SAME_NAME,  /* as inference would make of the label */
	NLIKENESSES
} Likeness;

#define column_at(guess, i) ((SfGuessedColumn *) list_nth((guess)->columns, i))
#define target_at(guess, i) ((Form_pg_attribute) list_nth((guess)->targets, i))

static const char *
label_of(const SfGuessedColumn *column)
{
	return column->label != NULL ? column->label : column->name;
}

static bool
is_like(const SfGuessedColumn *column, const char *name, Likeness likeness)
{
	if (likeness == SAME_WORDS)
		return sf_has_same_words(name, strlen(name), label_of(column));
	return strcmp(likeness == SAME_LABEL ? label_of(column) : column->name, name) == 0;
}

/* Gives the fields the targets that they name, and returns the targets that are left. */
static List *
match_names(SfGuess *guess)
{
	List *left = list_copy(guess->targets);
	ListCell *cell;

	for (int i = 0; i < list_length(guess->columns); i++)
		column_at(guess, i)->target = NULL;
	for (Likeness likeness = SAME_LABEL; likeness < NLIKENESSES; likeness++)
		foreach (cell, left)
		{
			Form_pg_attribute target = lfirst(cell);

			CHECK_FOR_INTERRUPTS();
			for (int i = 0; i < list_length(guess->columns); i++)
				if (column_at(guess, i)->target == NULL &&
					is_like(column_at(guess, i), NameStr(target->attname), likeness))
				{
					column_at(guess, i)->target = target;
					left = foreach_delete_current(left, cell);
					break;
				}
		}
	return left;
}

/* Do most fields of a row name targets? It is then the header, however much it is like the rows. */
bool
sf_names_targets(const SfGuess *guess, const SfSampleRow *row)
{
	SfGuess trial = {.targets = guess->targets};

	for (int i = 0; guess->targets != NIL && i < sf_row_width(row); i++)
	{
		SfGuessedColumn *column = palloc0(sizeof(SfGuessedColumn));

		column->name = sf_row_field(row, i)->text;
		trial.columns = lappend(trial.columns, column);
	}
	return 2 * (list_length(guess->targets) - list_length(match_names(&trial))) > sf_row_width(row);
}

/* Are the fields to be taken in their order, given that so many targets are not named? */
static bool
goes_by_position(const SfGuess *guess, int nleft)
{
	const SfOptions *options = sf_options_parse(guess->options);
	bool has_names = options->format == SF_FORMAT_JSON || options->format == SF_FORMAT_LOG;

	for (int i = 0; i < list_length(guess->columns); i++)
		has_names |= column_at(guess, i)->label != NULL;
	if (!has_names || options->header == SF_HEADER_MATCH)
		return true;

	/* To COPY, header 'true' is a line to skip. */
	return sf_is_given(guess, "header") && options->header == SF_HEADER_SKIP && nleft > 0 &&
		   list_length(guess->columns) == list_length(guess->targets);
}

/* Joins some names for a message. */
static char *
list_names(List *names)
{
	StringInfo text = makeStringInfo();

	for (int i = 0; i < list_length(names); i++)
		appendStringInfo(text, "%s\"%s\"", i > 0 ? ", " : "", (char *) list_nth(names, i));
	return text->data;
}

/*
 * Tells of fields and targets that have no partner. A spare field beside a column without one may
 * be that column under another name, so that is an error. A default would only hide the loss.
 */
static void
judge_names(SfGuess *guess, List *left)
{
	List *spare = NIL;
	List *unfilled = NIL;
	ListCell *cell;

	for (int i = 0; i < list_length(guess->columns); i++)
		if (column_at(guess, i)->target == NULL)
			spare = lappend(spare, unconstify(char *, label_of(column_at(guess, i))));
	foreach (cell, left)
		unfilled = lappend(unfilled, NameStr(((Form_pg_attribute) lfirst(cell))->attname));
	if (unfilled != NIL && (spare != NIL || guess->needs_all_targets))
		ereport(ERROR,
				(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
				 errmsg("input has no field for %s", list_names(unfilled)),
				 spare != NIL ? errdetail("No column is named like %s.", list_names(spare)) : 0,
				 errhint("List the columns to fill after the table's name. To take the fields in "
						 "their order, give HEADER true, or HEADER false if there is no header.")));
	if (spare != NIL)
		sf_add_notice(guess, psprintf("no column takes %s", list_names(spare)),
					  "To load a field, add a column of its name.");
	if (unfilled != NIL)
		sf_add_notice(guess, psprintf("no field fills %s", list_names(unfilled)),
					  "A column without a field gets its default, or NULL.");
}

/* Checks the number of fields, and leaves it to the scan to compare a header with the targets. */
static void
judge_positions(SfGuess *guess)
{
	if (list_length(guess->columns) != list_length(guess->targets))
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("input does not have one field for each column"),
						errdetail("The number of fields is %d, and that of columns is %d.",
								  list_length(guess->columns), list_length(guess->targets)),
						errhint("List the columns to fill after the table's name, or give "
								"DELIMITER or HEADER 'names'.")));
	for (int i = 0; i < list_length(guess->columns); i++)
	{
		SfGuessedColumn *column = column_at(guess, i);

		column->name = NameStr(column->target->attname);
		column->options = sf_with_option(column->options, "header_name", NULL);
	}
}

/* Gives the fields their targets and those types. Until the last time, some may be missing. */
void
sf_match_targets(SfGuess *guess, bool last)
{
	List *left = match_names(guess);
	bool by_position = goes_by_position(guess, list_length(left));

	for (int i = 0; i < list_length(guess->columns); i++)
	{
		SfGuessedColumn *column = column_at(guess, i);

		if (by_position)
			column->target = i < list_length(guess->targets) ? target_at(guess, i) : NULL;
		column->given_type = column->target != NULL ? column->target->atttypid : TEXTOID;
		column->type = format_type_be(column->given_type);
	}
	if (last && by_position)
		judge_positions(guess);
	else if (last)
		judge_names(guess, left);
}
