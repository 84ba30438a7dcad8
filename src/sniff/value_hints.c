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

#include "sniff/failure.h"

/* Is an SfTryChanges for the options of the column. */
static int
try_on_column(const SfFailure *failure, List *changes)
{
	SfReader *reader = failure->trial->reader;
	const SfOptions *before = reader->options;
	const SfOptions *options = sf_changed_options(failure, before->given, changes);
	SfConverter *converter = sf_converter_create(failure->type, failure->typmod,
												 &options->columns[failure->column].value, false);
	SfBadValues left;

	reader->options = options;
	left = sf_trial_convert(failure->trial, failure->column, converter, failure->batch_row);
	reader->options = before;
	return left.count > 0 && left.row == failure->batch_row ? SF_STILL_FAILS : left.count;
}

/* Returns the options that inference would give the column. The guess gets its notices. */
static List *
guess_spelling(const SfFailure *failure, SfGuess *guess)
{
	const SfOptions *options = failure->trial->reader->options;
	const SfColumnOptions *own = &options->columns[failure->column];
	SfValueOptions given = {.null_values = own->value.null_values,
							.force_not_null = own->value.force_not_null};
	SfProfile profile = sf_new_profile(&given);
	SfGuessedColumn column = {.name = own->name, .type = "declared"};
	SfHabits habits = {.semicolons = strcmp(options->delimiter, ";") == 0};

	sf_declare_profile(&profile, failure->type);
	profile.date.iso = own->value.date_format == NULL && own->value.timestamp_format == NULL;
	if (profile.kind != SF_VALUE_TEXT)
		sf_profile_fields(guess, &profile, failure->trial->reader,
						  sf_trial_extract(failure->trial, failure->column), failure->batch_row);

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
type_hint(SfFailure failure, const char *text)
{
	bool integer = sf_type_of(failure.type)->key_class == SF_CLASS_INTEGER;
	const char *last_word = strrchr(text, ' ');

	if (sf_type_of(failure.type)->groups & (SF_DATES | SF_TIMESTAMPS))
		return strspn(text, "0123456789") == 5 && strchr(".,", text[5]) != NULL
				   ? "The value looks like a spreadsheet's count of days. Declare the column as "
					 "numeric, and add that many days to 1899-12-30."
				   : NULL;
	if (TypeCategory(failure.type) != TYPCATEGORY_NUMERIC)
		return NULL;
	failure.type = NUMERICOID;
	if (integer && strpbrk(text, ".,") != NULL && try_on_column(&failure, NIL) != SF_STILL_FAILS)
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
	SfFailure *failure = trial->state;
	SfRow row = failure->batch_row = trial->reader == failure->reader ? failure->batch_row : 0;
	SfGuess guess = {0};
	char *text;

	/* A value that its own options read was refused by a domain. */
	failure->trial = trial;
	if (try_on_column(failure, NIL) != SF_STILL_FAILS)
		return false;
	text = pnstrdup(trial->fields.text[row], trial->fields.len[row]);
	if (!sf_hint_at_changes(failure, try_on_column, guess_spelling(failure, &guess)))
		failure->last_resort = type_hint(*failure, text);

	/* If inference would name another reading, so does the hint. */
	for (int i = 0; i < list_length(guess.notices) && failure->hint != NULL; i++)
		if (((SfNotice *) list_nth(guess.notices, i))->names_rival)
			failure->hint =
				psprintf("%s %s", failure->hint, ((SfNotice *) list_nth(guess.notices, i))->hint);
	return false;
}

/* Is an SfFaultCallback that passes over nothing but warnings. */
static bool
end_at_fault(SfTrial *trial, const SfFault *fault)
{
	return sf_fault_is_warning(fault->kind);
}

/*
 * Finds a hint for a field that its column's base type has refused. Delimited text is read again
 * from the record on, because the scan's own batch may end right below it.
 */
void
sf_find_value_hint(SfFailure *failure)
{
	const SfOptions *table = failure->reader->options;
	bool delimited = failure->reader->format->delimited;
	SfTrial *trial = sf_trial_create(
		delimited ? sf_changed_options(failure, sf_options_for_rest(failure), NIL) : table,
		examine_batch, end_at_fault, failure);

	if (delimited)
		sf_trial_read_sample(trial, &failure->rest, failure->reader);
	if (failure->trial != NULL)
		return;
	trial->reader = failure->reader;
	examine_batch(trial);

	/* An error in an attempt leaves the reader with the options that were tried. */
	failure->reader->options = table;
}
