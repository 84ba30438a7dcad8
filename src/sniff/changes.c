/*
 * changes.c
 *		Options that a hint might name: trying them on a table, and writing those that are needed.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "common/catch.h"
#include "sniff/changes.h"
#include "sniff/guess.h"

typedef struct Attempt
{
	SfTryChanges try;
	void *state;
	List *changes;
	int failures;
} Attempt;

/*
 * Returns a table's columns under other options, and with changes to one of them unless it is -1.
 */
SfOptions *
sf_changed_options(const SfOptions *table, List *options, int column, List *column_changes)
{
	SfOptions *changed = sf_options_parse(options);

	for (int i = 0; i < table->ncolumns; i++)
	{
		const SfColumnOptions *old = &table->columns[i];
		SfColumnOptions *added = sf_options_add_column(
			changed, old->name, sf_with_options(old->given, i == column ? column_changes : NIL));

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

	attempt->failures = attempt->try(attempt->state, attempt->changes);
}

/* Tries some changes. They fail too if the table's other options rule them out. */
static int
count_failures(List *changes, SfTryChanges try, void *state)
{
	Attempt attempt = {try, state, changes, SF_STILL_FAILS};

	return changes != NIL && sf_try(make_attempt, &attempt) ? attempt.failures : SF_STILL_FAILS;
}

/*
 * Returns NIL unless some changes make the record read. Otherwise it returns them without those
 * that make no difference, but for the one named kept, which may be NULL.
 */
List *
sf_needed_changes(List *changes, const char *kept, SfTryChanges try, void *state)
{
	int failures = count_failures(changes, try, state);

	if (failures == SF_STILL_FAILS)
		return NIL;
	for (int i = list_length(changes) - 1; i >= 0; i--)
	{
		List *fewer = list_delete_nth_cell(list_copy(changes), i);
		int count = kept != NULL && strcmp(list_nth_node(DefElem, changes, i)->defname, kept) == 0
						? SF_STILL_FAILS
						: count_failures(fewer, try, state);

		if (count != SF_STILL_FAILS && count <= failures)
			changes = fewer;
	}
	return changes;
}

/* Writes changes as in "a 'x', b 'y' and c 'z'". */
char *
sf_write_changes(List *changes)
{
	StringInfo text = makeStringInfo();

	for (int i = 0, count = list_length(changes); i < count; i++)
		appendStringInfo(text, "%s%s", i == 0 ? "" : (i == count - 1 ? " and " : ", "),
						 sf_write_option(list_nth(changes, i)));
	return text->data;
}
