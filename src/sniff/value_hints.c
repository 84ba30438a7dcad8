/*
 * value_hints.c
 *		The options of a column that would let a bad value be read.
 *
 * The value and those below it are profiled as inference would, with the type fixed.
 * The options that come of it are then tried on the same fields. Such a hint tells of no other
 * column, and works for every format.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "parser/parse_coerce.h"

#include "sniff/changes.h"
#include "sniff/failure.h"
#include "sniff/profile.h"
#include "sniff/check.h"

typedef struct BadValue
{
	int column;
	SfRow row;
	Oid type;
	int32 typmod;
	const SfOptions *options; /* the table's */
	SfTrial *trial;           /* whose reader stands at the value's batch */
	bool examined;
	const char *hint;
	const char *type_hint;
} BadValue;

/* See SfTryChanges. */
static int
try_on_column(void *state, List *changes)
{
	const BadValue *bad = state;
	int column = bad->column;
	const SfOptions *options =
		sf_changed_options(bad->options, bad->options->given, column, changes);
	SfConverter *converter =
		sf_converter_create(bad->type, bad->typmod, &options->columns[column].value, false);
	SfBadValues left;

	bad->trial->reader->options = options;
	left = sf_trial_convert(bad->trial, column, converter, bad->row);
	return left.count > 0 && left.row == bad->row ? SF_STILL_FAILS : left.count;
}

/* Returns the options that inference would give the column. The guess gets its notices. */
static List *
guess_spelling(const BadValue *bad, SfGuess *guess)
{
	const SfColumnOptions *own = &bad->options->columns[bad->column];
	SfValueOptions given = {.null_values = own->value.null_values,
							.force_not_null = own->value.force_not_null};
	SfProfile profile = sf_new_profile(&given);
	SfGuessedColumn column = {.name = own->name, .type = "declared"};
	SfHabits habits = {.semicolons = strcmp(bad->options->delimiter, ";") == 0};

	sf_declare_profile(&profile, bad->type);
	profile.date.iso = own->value.date_format == NULL && own->value.timestamp_format == NULL;
	if (profile.kind != SF_VALUE_TEXT)
		sf_profile_fields(guess, &profile, bad->trial->reader,
						  sf_trial_extract(bad->trial, bad->column), bad->row);

	/* Separators that the column has now may be what is wrong. */
	if (profile.kind == SF_VALUE_NUMBER && own->value.decimal_separator != NULL)
		column.options = sf_with_option(column.options, "decimal_separator", ".");
	if (profile.kind == SF_VALUE_NUMBER && own->value.thousands_separator != NULL)
		column.options = sf_with_option(column.options, "thousands_separator", "");
	sf_type_column(guess, &column, &profile, &habits);
	return sf_with_option(column.options, "trim", "true");
}

/* Returns the hint for a value that no option mends, but another type would read; or NULL. */
static const char *
type_hint(BadValue *bad, const char *text)
{
	bool integer = sf_type_of(bad->type)->key_class == SF_CLASS_INTEGER;
	const char *last_word = strrchr(text, ' ');

	if (sf_type_of(bad->type)->groups & (SF_DATES | SF_TIMESTAMPS))
		return strspn(text, "0123456789") == 5 && strchr(".,", text[5]) != NULL
				   ? "The value looks like a spreadsheet's count of days. Declare the column as "
					 "numeric, and add that many days to 1899-12-30."
				   : NULL;
	if (TypeCategory(bad->type) != TYPCATEGORY_NUMERIC)
		return NULL;
	bad->type = NUMERICOID;
	if (integer && strpbrk(text, ".,") != NULL && try_on_column(bad, NIL) != SF_STILL_FAILS)
		return "The value is written with a fraction. Declare the column as numeric.";
	if (!pg_is_ascii(text) ||
		(last_word != NULL && strpbrk(text, "0123456789") != NULL &&
		 (isalpha((unsigned char) text[0]) || isalpha((unsigned char) last_word[1]))))
		return "The value has words or signs that no number has. Declare the column as text, or "
			   "set on_error 'set_null'.";
	return NULL;
}

/* Is an SfBatchCallback that finds the hint in the batch of the bad value, and ends the trial. */
static bool
examine_batch(SfTrial *trial)
{
	BadValue *bad = trial->state;
	SfGuess guess = {0};
	char *text;

	bad->trial = trial;
	bad->options = trial->reader->options;
	bad->examined = true;

	/* A value that its own options read was refused by a domain. */
	if (try_on_column(bad, NIL) != SF_STILL_FAILS)
		return false;
	text = pnstrdup(trial->fields.text[bad->row], trial->fields.len[bad->row]);
	bad->hint = sf_hint_for_changes(guess_spelling(bad, &guess), NULL, try_on_column, bad);

	/* If inference would name another reading, so does the hint. */
	for (int i = 0; i < list_length(guess.notices) && bad->hint != NULL; i++)
		if (((SfNotice *) list_nth(guess.notices, i))->names_rival)
			bad->hint =
				psprintf("%s %s", bad->hint, ((SfNotice *) list_nth(guess.notices, i))->hint);
	if (bad->hint == NULL)
		bad->type_hint = type_hint(bad, text);
	trial->reader->options = bad->options;
	return false;
}

/* Is an SfFaultCallback that passes over nothing but warnings. */
static bool
end_at_fault(SfTrial *trial, const SfFault *fault)
{
	return sf_fault_is_warning(fault->kind);
}

/*
 * Returns a hint for a field that its column's base type has refused. If no option mends it, that
 * is NULL, and other_type may get advice about the type, which is a last resort. Delimited text is
 * read again from the record on, because the scan's own batch may end right below it.
 */
const char *
sf_value_hint(const SfFailure *failure, const char **other_type)
{
	const SfOptions *table = failure->reader->options;
	bool delimited = failure->reader->format->delimited;
	BadValue bad = {.column = failure->column, .type = failure->type, .typmod = failure->typmod};
	SfTrial *trial = sf_trial_create(
		delimited ? sf_changed_options(table, sf_options_for_rest(failure), -1, NIL) : table,
		examine_batch, end_at_fault, &bad);

	if (delimited)
		sf_trial_read_sample(trial, &failure->rest, failure->reader);
	if (!bad.examined)
	{
		bad.row = failure->batch_row;
		trial->reader = failure->reader;
		examine_batch(trial);
		failure->reader->options = table;
	}
	*other_type = bad.type_hint;
	return bad.hint;
}
