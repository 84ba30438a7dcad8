/*
 * changes.c
 *		Options that a hint might name: trying them on a table, and writing those that are needed.
 */
#include "postgres.h"

#include "commands/defrem.h"

#include "common/catch.h"
#include "sniff/failure.h"

typedef struct Attempt
{
	SfTryChanges try;
	const SfFailure *failure;
	List *changes;
	int failures;
} Attempt;

/* Why a table may need some changes, by a part of them as written. The first found counts. */
static const char *const findings[][2] = {
	{" header 'names'", "The file has the columns' names"},
	{" header '", "The file seems to have a header"},
	{" format '", "The file seems to be in another format"},
	{" delimiter ", "The fields seem to have another delimiter"},
	{" quote ", "The file seems to use quotes in another way"},
	{" escape ", "Quotes seem to be escaped with a backslash"},
	{"backslash_escapes", "Backslashes seem to be escapes, as MySQL writes them"},
	{"formula_text", "Fields are written as =\"text\", as for Excel"},
	{"stray_quotes", "Quotes inside fields seem to be data"},
	{"comment", "Some lines look like comments"},
	{"trailing_delimiter 'false'", "The records do not end in a delimiter"},
	{"trailing_delimiter", "The records end in a delimiter"},
	{"row_names", "The header is one name short, as R writes it"},
	{" skip '0'", "The table seems to start on line 1"},
	{" skip '", "There seem to be titles above the table"},
	{"skip_after_header", "The header seems to have a second row"},
	{"skip_empty_rows", "The record is empty"},
	{"ignore_trailing_empty", "The records differ only in empty fields at their end"},
	{"footer_", "The line looks like a part of a footer"},
	{"currency", "The value has a currency"},
	{"percent", "The value is a percentage"},
	{"negative_parentheses", "The value looks like a negative number in parentheses"},
	{"trailing_minus", "The value has its minus at the end"},
	{"unicode_minus", "The value has a minus sign that is not a hyphen"},
	{"decimal_separator ','", "The value looks like a number with a decimal comma"},
	{"decimal_separator", "The value looks like a number with a decimal point"},
	{"thousands_separator", "The value looks like a number with another thousands separator"},
	{"_format 'D", "The value looks like a date with the day first"},
	{"_format 'MM", "The value looks like a date with the month first"},
	{"_format", "The value looks like a date in another spelling"},
	{"null_values", "The value seems to stand for NULL"},
	{"_values", "The value looks like a word for true or false"},
	{"force_null", "The value is in quotes, and seems to stand for NULL"},
	{"trim", "The value has spaces around it"},
};

/* Returns the table's columns under other options, and with changes to the one that failed. */
SfOptions *
sf_changed_options(const SfFailure *failure, List *options, List *column_changes)
{
	const SfOptions *table = failure->reader->options;
	SfOptions *changed = sf_options_parse(options);

	for (int i = 0; i < table->ncolumns; i++)
	{
		const SfColumnOptions *old = &table->columns[i];
		SfColumnOptions *added = sf_options_add_column(
			changed, old->name,
			sf_with_options(old->given, i == failure->column ? column_changes : NIL));

		added->source = old->source;
		added->has_default = old->has_default;
		added->type = old->type;
	}
	return changed;
}

/* The part of count_failures that may raise an error. */
static void
make_attempt(void *argument)
{
	Attempt *attempt = argument;

	attempt->failures = attempt->try(attempt->failure, attempt->changes);
}

/* Tries some changes. They fail too if the table's other options rule them out. */
static int
count_failures(const SfFailure *failure, SfTryChanges try, List *changes)
{
	Attempt attempt = {try, failure, changes, SF_STILL_FAILS};

	return changes != NIL && sf_try(make_attempt, &attempt) ? attempt.failures : SF_STILL_FAILS;
}

/*
 * Returns whether some changes make the record read. The failure's hint then names them, without
 * those that make no difference. A header of text would pass for a row, so its option stays.
 */
bool
sf_hint_at_changes(SfFailure *failure, SfTryChanges try, List *changes)
{
	int failures = count_failures(failure, try, changes);
	StringInfo text = makeStringInfo();
	size_t found = 0;

	if (failures == SF_STILL_FAILS)
		return false;
	for (int i = list_length(changes) - 1; i >= 0; i--)
	{
		List *fewer = list_delete_nth_cell(list_copy(changes), i);
		int count = count_failures(failure, try, fewer);

		if (count != SF_STILL_FAILS && count <= failures &&
			(failure->reader->options->header_count > 0 ||
			 strcmp(list_nth_node(DefElem, changes, i)->defname, "header") != 0))
			changes = fewer;
	}
	for (int i = 0, count = list_length(changes); i < count; i++)
		appendStringInfo(text, "%s%s", i == 0 ? " " : (i == count - 1 ? " and " : ", "),
						 sf_write_option(list_nth_node(DefElem, changes, i)->defname,
										 defGetString(list_nth(changes, i))));
	while (found < lengthof(findings) && strstr(text->data, findings[found][0]) == NULL)
		found++;
	failure->hint = found < lengthof(findings)
						? psprintf("%s. Set%s.", findings[found][1], text->data)
						: psprintf("Set%s.", text->data);
	return true;
}
