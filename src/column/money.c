/*
 * money.c
 *		Money under the options for numbers.
 *
 * The type's input function follows lc_monetary. It skips that locale's thousands separator
 * wherever it stands, and rounds to the locale's decimals. So a value is first respelled like any
 * number, and the function gets nothing but its sign, its digits and the locale's decimal point.
 */
#include "postgres.h"

#include "utils/pg_locale.h"

#include "column/internal.h"

#define DIGITS "0123456789"

/* What the input function takes from the locale, with its defaults for those that say nothing. */
typedef struct MoneyLocale
{
	int decimals;
	char point;
	const char *thousands;
	const char *currency;
} MoneyLocale;

static MoneyLocale
current_locale(void)
{
	const struct lconv *locale = PGLC_localeconv();
	MoneyLocale money = {.decimals = (unsigned char) locale->frac_digits,
						 .point = locale->mon_decimal_point[0],
						 .thousands = locale->mon_thousands_sep,
						 .currency = locale->currency_symbol};

	if (money.decimals > 10)
		money.decimals = 2;
	if (strlen(locale->mon_decimal_point) != 1)
		money.point = '.';
	if (money.thousands[0] == '\0')
		money.thousands = money.point != ',' ? "," : ".";
	if (money.currency[0] == '\0')
		money.currency = "$";
	return money;
}

/*
 * Adds to a column's options what the type reads without any, as far as that cannot change a value.
 * So ($1,234.50) stays good in a table that has options only for its other columns.
 */
void
sf_allow_locale_spelling(SfValueOptions *options)
{
	MoneyLocale locale = current_locale();
	const char *point = options->decimal_separator != NULL ? options->decimal_separator : ".";

	options->negative_parentheses = options->trailing_minus = true;
	if (list_length(options->currency) < SF_MAX_CURRENCIES)
		options->currency = lappend(list_copy(options->currency), pstrdup(locale.currency));
	if (options->thousands_separator == NULL && point[0] == locale.point &&
		strlen(locale.thousands) <= SF_MAX_SEPARATOR_LEN)
		options->thousands_separator = pstrdup(locale.thousands);
}

/* Adds its reason and its cure to an error. */
static ErrorData *
explain(ErrorData *error, const char *detail, const char *hint)
{
	error->detail = pstrdup(detail);
	error->hint = pstrdup(hint);
	return error;
}

/*
 * Turns number, which is a value's text in the default spelling, into one for the input function.
 * Returns an error if that might not give exactly the amount that is meant, or else NULL. Without
 * options, this is done only for a number of JSON, whose point does not depend on the locale.
 */
ErrorData *
sf_localize_money(const SfConverter *converter, const char *text, uint32 len, char *number)
{
	MoneyLocale locale = current_locale();
	char *point = number + (*number == '-');
	const char *fraction;
	size_t decimals;

	point += strspn(point, DIGITS);
	fraction = point + (*point == '.');
	decimals = strspn(fraction, DIGITS);
	if (converter->spelling == NULL && (!converter->ignores_settings || fraction[decimals] != '\0'))
		return NULL;
	if (fraction[decimals] != '\0')
		return explain(sf_spelling_error(converter, text, len),
					   "Type money has no exponents, infinities or NaN.",
					   "Declare the column numeric.");
	if (!converter->has_stated_point && decimals == 3 && strcmp(locale.thousands, ".") == 0)
		return explain(sf_spelling_error(converter, text, len),
					   "Under lc_monetary, the point would separate thousands.",
					   "Set decimal_separator and thousands_separator.");
	while (decimals > 0 && fraction[decimals - 1] == '0')
		decimals--;
	if (decimals > (size_t) locale.decimals)
		return explain(
			sf_spelling_error(converter, text, len),
			psprintf("It would be rounded to the %d decimals that money has under lc_monetary.",
					 locale.decimals),
			"Declare the column numeric.");
	if (*point == '.')
		*point = locale.point;
	return NULL;
}
