/*
 * guess.c
 *		Keeping the options, columns and notices of a guess.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "commands/defrem.h"
#include "lib/stringinfo.h"
#include "nodes/makefuncs.h"
#include "parser/parse_type.h"

#include "common/printable.h"
#include "sniff/guess.h"
#include "sniff/names.h"

/* Returns a new list in which an option has this value, or is missing if that is NULL. */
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

/* Returns a new list in which the changes replace the options of the same names. */
List *
sf_with_options(List *options, List *changes)
{
	ListCell *cell;

	foreach (cell, changes)
		options = sf_with_option(options, lfirst_node(DefElem, cell)->defname,
								 defGetString(lfirst(cell)));
	return options;
}

/*
 * Writes an option as in DDL. Its name must have been checked. The literal shows its control
 * characters, and does not depend on standard_conforming_strings.
 */
char *
sf_write_option(const char *name, const char *value)
{
	StringInfo out = makeStringInfo();
	bool escapes = false;

	for (const char *p = value; *p != '\0'; p++)
		escapes |= (iscntrl((unsigned char) *p) && !IS_HIGHBIT_SET(*p)) || *p == '\\';
	appendStringInfo(out, "%s %s'", name, escapes ? "E" : "");
	for (const char *p = value; *p != '\0'; p++)
	{
		if (*p == '\t' || *p == '\n')
			appendStringInfoString(out, *p == '\t' ? "\\t" : "\\n");
		else if (iscntrl((unsigned char) *p) && !IS_HIGHBIT_SET(*p))
			appendStringInfo(out, "\\x%02x", *p);
		else if (*p == '\'' || *p == '\\')
			appendStringInfo(out, "%c%c", *p, *p);
		else
			appendStringInfoChar(out, *p);
	}
	appendStringInfoChar(out, '\'');
	return out->data;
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
	column->labels = list_make1(label);
	column->type = "text";
	if (label != NULL && strcmp(label, column->name) != 0)
		column->options = sf_with_option(NIL, "header_name", label);
	guess->columns = lappend(guess->columns, column);
	list_free(taken);
	return column;
}

/* Sets an option on a column, unless the value is NULL or the caller gave it for the table. */
void
sf_guess_column_option(const SfGuess *guess, SfGuessedColumn *column, const char *name,
					   const char *value)
{
	if (value != NULL && !sf_is_given(guess, name))
		column->options = sf_with_option(column->options, name, value);
}

/* Returns the options with which a scan would read the guessed table. */
SfOptions *
sf_guessed_options(const SfGuess *guess)
{
	SfOptions *options = sf_options_parse(guess->options);
	ListCell *cell;

	options->root = guess->root;
	foreach (cell, guess->columns)
	{
		const SfGuessedColumn *column = lfirst(cell);
		SfColumnOptions *added = sf_options_add_column(options, column->name, column->options);
		int32 typmod;

		/* In JSON and in logs, a column's type bears on what its field is. */
		added->has_default = true;
		added->type = column->given_type;
		if (!OidIsValid(added->type) && column->type_is_known)
			sf_parse_type(column->type, &added->type, &typmod);
	}
	return options;
}

/* Looks up a type as SQL writes it. It is an error if there is none. */
void
sf_parse_type(const char *name, Oid *type, int32 *typmod)
{
	/* The last argument is false on 15 and NULL later, and zero is both. */
	parseTypeString(name, type, typmod, 0);
}

/* Returns the member of a zip that is being looked at, or NULL. */
const char *
sf_guess_member(const SfGuess *guess)
{
	return guess->input != NULL ? guess->input->member : NULL;
}

/* Names the file or member that is being looked at, with quotes. */
char *
sf_name_file(const SfGuess *guess)
{
	if (sf_guess_member(guess) == NULL)
		return psprintf("\"%s\"", sf_printable(guess->path));
	return psprintf("member \"%s\" of \"%s\"", sf_guess_member(guess), sf_printable(guess->path));
}

/* Names a line of that file, and the file too if there are several. */
char *
sf_place(const SfGuess *guess, int64 line)
{
	if (guess->nfiles <= 1)
		return psprintf("line %lld", (long long) line);
	return psprintf("line %lld of %s", (long long) line, sf_name_file(guess));
}

/* Notes a choice that could be wrong, and in the hint the option that changes it. */
SfNotice *
sf_add_notice(SfGuess *guess, const char *message, const char *hint)
{
	SfNotice *notice = palloc(sizeof(SfNotice));

	*notice = (SfNotice){.message = message, .hint = hint};
	guess->notices = lappend(guess->notices, notice);
	return notice;
}
