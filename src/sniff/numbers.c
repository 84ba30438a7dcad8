/*
 * numbers.c
 *		Which separators and marks a column's numbers have, and which type holds them all exactly.
 */
#include "postgres.h"

#include <arpa/inet.h>

#include "common/string.h"
#include "mb/pg_wchar.h"
#include "port/pg_bitutils.h"

#include "sniff/profile.h"

/* Longer numbers are left as text, so that none can overflow numeric. */
#define LONGEST_NUMBER 200
#define LONGEST_EXPONENT 3

/* bigint holds every integer of this many digits. */
#define SAFE_DIGITS 18

/* With a plus, this many digits are a telephone number. */
#define PHONE_DIGITS 7

#define SHAPE_BITS 7

/* A short value with every digit made a 1, except a 0 that starts a run of digits. */
typedef struct SfShape
{
	uint64 words[2];
} SfShape;

/* Longer marks come before the ones that they end in. Those that are not ASCII are in UTF-8. */
static const char *const usual_currencies[] = {
	"US$", "CA$", "AU$", "NZ$", "HK$", "R$",  "C$",  "A$",  "$",   "€",   "£",
	"¥",   "₹",   "₽", "₩",   "₺",   "₪",   "zł",  "Kč",  "kr",  "USD", "EUR",
	"GBP", "CHF", "JPY", "CNY", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN",
	"CZK", "HUF", "INR", "BRL", "MXN", "ZAR", "SGD", "HKD", "KRW", "RUB", "TRY",
};

/* Returns the first of the given currencies, or else of the usual ones, that a value holds. */
static const char *
find_currency(const char *text, uint32 len, const List *given)
{
	int count = given != NIL ? list_length(given) : (int) lengthof(usual_currencies);

	if (memchr(text, ':', len) != NULL)
		return NULL;
	for (int i = 0; i < count; i++)
	{
		const char *mark = given != NIL ? list_nth(given, i) : usual_currencies[i];
		uint32 size = memchr(text, mark[0], len) != NULL ? (uint32) strlen(mark) : 0;

		if (size == 0 || memmem(text, len, mark, size) == NULL)
			continue;

		/* A code with only digits after it, as in CAD100, is more likely a key. */
		if (given != NIL || ((GetDatabaseEncoding() == PG_UTF8 || pg_is_ascii(mark)) &&
							 !(isalpha((unsigned char) mark[size - 1]) &&
							   size + sf_count_digits(text + size, text + len) == len)))
			return mark;
	}
	return NULL;
}

/*
 * Cuts off what stands around the digits of a value such as ($1.80), 12.5 % or 7.25-, and notes it
 * in marks, which come with the currency to try first. Returns false if they contradict each other.
 */
bool
sf_strip_number_marks(const char **text, uint32 *len, const List *currencies, SfAffixes *marks)
{
	SfAffixes affixes = {.percent = true,
						 .parentheses = true,
						 .trailing_minus = true,
						 .unicode_minus = true,
						 .utf8 = GetDatabaseEncoding() == PG_UTF8};
	const char *end = *text + *len;
	bool plain = sf_is_digit(end[-1]) && sf_is_digit((*text)[*len > 1 && strchr("+-", **text)]);
	SfBareNumber bare;

	if (plain || marks->currencies[0] == NULL ||
		!memmem(*text, *len, marks->currencies[0], strlen(marks->currencies[0])))
		marks->currencies[0] = plain ? NULL : find_currency(*text, *len, currencies);
	affixes.currencies[0] = marks->currencies[0];
	affixes.ncurrencies = marks->currencies[0] != NULL;
	if (plain || !sf_strip_affixes(&affixes, *text, *len, &bare))
		return plain;
	marks->percent = memchr(*text, '%', *len) != NULL;
	marks->parentheses = memchr(*text, '(', *len) != NULL;
	marks->unicode_minus = memmem(*text, *len, SF_UNICODE_MINUS, strlen(SF_UNICODE_MINUS)) != NULL;
	for (const char *p = bare.text + bare.len; p < end; p++)
		marks->trailing_minus |=
			*p == '-' || *p == '+' || strncmp(p, SF_UNICODE_MINUS, strlen(SF_UNICODE_MINUS)) == 0;
	*text = bare.text;
	*len = bare.len;
	return true;
}

/* Adds a style. Either separator may be NULL, as its option may be unset. */
static void
add_style(SfNumberStyles *styles, const char *decimal, const char *thousands)
{
	int index = styles->count++;

	styles->decimal[index] = decimal;
	styles->thousands[index] = thousands;
	styles->separators[index] = sf_make_separators(decimal, thousands);
	for (int comma = 0; comma <= 1; comma++)
	{
		const char *mark = comma ? "," : ".";

		if (styles->separators[index].point == mark[0])
			styles->with_decimal[comma] |= 1U << index;
		if (thousands != NULL && strcmp(thousands, mark) == 0)
			styles->with_thousands[comma] |= 1U << index;
	}
}

/* Returns the profile of a column with no values yet. The first style that fits will be chosen. */
SfNumberProfile
sf_number_profile(const SfValueOptions *given)
{
	static const char *const groupings[] = {NULL,           ",",           " ", "'", "\xc2\xa0",
											"\xe2\x80\xaf", "\xe2\x80\x99"};
	SfNumberStyles *styles = palloc0(sizeof(SfNumberStyles));
	const char *decimal = given->decimal_separator;
	const char *thousands = given->thousands_separator;

	styles->given = decimal != NULL || thousands != NULL;
	styles->currencies = given->currency;
	for (size_t i = 0; i < lengthof(groupings) && !styles->given; i++)
		if (groupings[i] == NULL || pg_is_ascii(groupings[i]) || GetDatabaseEncoding() == PG_UTF8)
		{
			add_style(styles, NULL, groupings[i]);
			add_style(styles, ",",
					  groupings[i] != NULL && *groupings[i] == ',' ? "." : groupings[i]);
		}
	if (styles->given)
		add_style(styles, decimal, thousands);
	if (decimal != NULL && thousands == NULL)
		add_style(styles, decimal, strcmp(decimal, ",") == 0 ? "." : ",");
	if (decimal == NULL && thousands != NULL && strcmp(thousands, ",") != 0)
		add_style(styles, ",", thousands);
	return (SfNumberProfile){.styles = styles, .fitting = (1U << styles->count) - 1};
}

/*
 * Judges a number in the default spelling. Leading zeros make it a code, and so does an exponent as
 * in 12E345, which no program writes.
 */
static bool
admit_spelled(SfNumberProfile *profile, uint32 style, const char *number)
{
	const char *digits = number + (number[0] == '-' || number[0] == '+');
	size_t count = strspn(digits, "0123456789");
	const char *exponent = strpbrk(digits, "eE");

	if (!sf_is_digit(number[strlen(number) - 1]) ||
		(exponent != NULL && strlen(exponent + strspn(exponent, "eE+-")) > LONGEST_EXPONENT))
		return false;
	if (!profile->declared &&
		((count > 1 && digits[0] == '0') ||
		 (count > 1 && exponent == digits + count && sf_is_digit(exponent[1])) ||
		 (number[0] == '+' && digits[count] == '\0' && count >= PHONE_DIGITS)))
		return false;
	if (digits[count] != '\0')
		profile->fractional |= style;
	else if (count > SAFE_DIGITS + 1 ||
			 (count > SAFE_DIGITS &&
			  strcmp(digits, number[0] == '-' ? "9223372036854775808" : "9223372036854775807") > 0))
		profile->huge |= style;
	return true;
}

/* Returns whether a value is an infinity, which numeric holds. */
static bool
is_infinity(const char *text, uint32 len)
{
	uint32 sign = text[0] == '-';

	return (len - sign == 3 || len - sign == 8) &&
		   pg_strncasecmp(text + sign, "infinity", len - sign) == 0;
}

/* Drops the styles that a value does not fit. If it fits none, it drops nothing and fails. */
static bool
admit_digits(SfNumberProfile *profile, const char *text, uint32 len)
{
	char number[LONGEST_NUMBER + SF_PADDING];
	uint32 fitting = 0;

	for (int i = 0; i < profile->styles->count; i++)
	{
		uint32 spelled;

		if ((profile->fitting >> i & 1) == 0)
			continue;
		spelled = sf_respell_number(&profile->styles->separators[i], false, text, len, number);
		number[spelled] = '\0';
		if (spelled > 0 && admit_spelled(profile, 1U << i, number))
			fitting |= 1U << i;
	}
	if (fitting == 0)
		return false;
	profile->fitting = fitting;
	profile->marked[0] += memchr(text, '.', len) != NULL;
	profile->marked[1] += memchr(text, ',', len) != NULL;
	snprintf(number, sizeof(number), "%.*s", (int) len, text);
	profile->addresses += inet_pton(AF_INET, number, &(struct in_addr){0}) == 1;
	return true;
}

/*
 * Returns a bit for a number's sign and size, given how many digits it would have before the point.
 * All below 0.0001 share one, since that is where programs turn to exponents.
 */
SF_INLINE uint64
size_bit(const char *text, const char *digits, int count)
{
	bool is_tiny = count < -3 || (digits[0] == '0' && memcmp(digits, "0.0000", 6) == 0);

	return UINT64CONST(1) << ((is_tiny ? 0 : Max(1, Min(count, 31))) + 32 * (text[0] == '-'));
}

/* Notes the size of a value that is not simple. One such as 0.01e5 may have any. */
static void
note_size(SfNumberProfile *profile, const char *text, uint32 len)
{
	const char *digits = text + (text[0] == '-' || text[0] == '+');
	const char *p = text + len - 1;
	int count = (int) sf_count_digits(digits, text + len);
	int exponent = 0;

	for (int unit = 1; p > digits && sf_is_digit(*p) && unit < 1000; unit *= 10)
		exponent += unit * (*p-- - '0');
	if (p > digits && (*p == '-' || *p == '+'))
		exponent *= *p-- == '-' ? -1 : 1;
	if (*p != 'e' && *p != 'E')
		profile->sizes[text[0] == '+'] |= size_bit(text, digits, count);
	else
		profile->sizes[1] |= count == 0 || digits[0] == '0'
								 ? PG_UINT64_MAX
								 : size_bit(text, digits, count + exponent);
}

/* Does the same quickly for digits with at most one point or comma, and declines all else. */
SF_INLINE bool
admit_simple(SfNumberProfile *profile, const char *text, uint32 len)
{
	const char *end = text + len;
	const char *digits = text + (len > 0 && text[0] == '-');
	uint32 count = sf_count_digits(digits, end);
	const char *mark = digits + count;
	uint32 places = (uint32) (end - mark - 1);
	uint32 fitting;
	int comma;

	if (count - 1 >= SAFE_DIGITS || (digits[0] == '0' && count > 1))
		return false;
	if (mark == end)
	{
		profile->sizes[0] |= size_bit(text, digits, (int) count);
		return true;
	}
	comma = *mark == ',';
	if ((!comma && *mark != '.') || places - 1 >= SAFE_DIGITS ||
		sf_count_digits(mark + 1, end) != places)
		return false;
	fitting = profile->styles->with_decimal[comma];
	if (places == 3 && count <= 3 && digits[0] != '0')
		fitting |= profile->styles->with_thousands[comma];
	if ((profile->fitting & fitting) == 0)
		return false;
	profile->fitting &= fitting;
	profile->fractional |= profile->styles->with_decimal[comma];
	profile->marked[comma]++;
	profile->sizes[0] |= size_bit(text, digits, (int) count);
	profile->places[comma][end[-1] == '0'] |= 1U << places;
	return true;
}

/* Admits a value that is not empty. Two currencies do not mix, since their sum means nothing. */
static bool
admit_with_marks(SfNumberProfile *profile, const char *text, uint32 len)
{
	SfAffixes *all = &profile->marks;
	SfAffixes own = {.currencies = {all->currencies[0]}};

	if (is_infinity(text, len))
	{
		profile->fractional = PG_UINT32_MAX;
		return true;
	}
	if (len > LONGEST_NUMBER ||
		!sf_strip_number_marks(&text, &len, profile->styles->currencies, &own))
		return false;
	if ((own.currencies[0] != NULL &&
		 (all->percent || (all->currencies[0] != NULL && all->currencies[0] != own.currencies[0] &&
						   profile->styles->currencies == NIL))) ||
		(own.percent && all->currencies[0] != NULL) ||
		!(admit_simple(profile, text, len) || admit_digits(profile, text, len)))
		return false;
	all->currencies[0] = own.currencies[0] != NULL ? own.currencies[0] : all->currencies[0];
	all->percent |= own.percent;
	all->parentheses |= own.parentheses;
	all->trailing_minus |= own.trailing_minus;
	all->unicode_minus |= own.unicode_minus;
	profile->negated += own.parentheses || own.trailing_minus;
	profile->percents += own.percent;
	profile->count++;
	return true;
}

/* Admits a value that is not empty. One with the shape of an earlier one tells nothing new. */
bool
sf_admit_number(SfNumberProfile *profile, const char *text, uint32 len)
{
	SfShape shape = {0};
	char *bytes = (char *) shape.words;
	SfShape *known;

	note_size(profile, text, len);
	if (len > sizeof(shape) || profile->count == 0)
		return admit_with_marks(profile, text, len);
	for (uint32 i = 0; i < len; i++)
		bytes[i] = sf_is_digit(text[i]) && (text[i] != '0' || (i > 0 && sf_is_digit(text[i - 1])))
					   ? '1'
					   : text[i];
	if (profile->shapes == NULL)
		profile->shapes = palloc0(sizeof(SfShape) << SHAPE_BITS);
	known =
		&profile->shapes[(shape.words[0] + 3 * shape.words[1]) * UINT64CONST(0x9E3779B97F4A7C15) >>
						 (64 - SHAPE_BITS)];
	if (memcmp(known, &shape, sizeof(shape)) != 0 && !admit_with_marks(profile, text, len))
		return false;
	*known = shape;
	return true;
}

/* Admits the simple numbers from a row on, and returns the row of the first other value. */
int
sf_admit_numbers(SfNumberProfile *profile, const SfFields *fields, int row, int nrows)
{
	SfNumberProfile own = *profile;

	for (; row < nrows; row++)
	{
		if (fields->state[row] != 0)
			continue;
		if (!admit_simple(&own, fields->text[row], fields->len[row]))
			break;
		own.count++;
	}
	*profile = own;
	return row;
}

/* Returns whether the values fit both a decimal point and a decimal comma, with other results. */
static bool
is_ambiguous(const SfNumberProfile *profile)
{
	return (profile->marked[0] || profile->marked[1]) &&
		   (profile->fitting & profile->styles->with_decimal[0]) != 0 &&
		   (profile->fitting & profile->styles->with_decimal[1]) != 0;
}

/* Counts the column's decimal separator, if it is certain. */
void
sf_note_number_habits(const SfNumberProfile *profile, SfHabits *habits)
{
	bool point = (profile->fitting & profile->styles->with_decimal[0]) != 0;

	if ((!profile->marked[0] && !profile->marked[1]) || is_ambiguous(profile))
		return;
	habits->decimal_comma += point ? -1 : 1;
	habits->decimal_points += point && profile->marked[0] > 0;
}

/*
 * Returns the style for values such as 1,200, or -1 if nothing tells. Other columns do, or a
 * currency, which has no third decimal. So does a point in a file that nothing marks as European,
 * since it is then read as it is written. A declared column must have some style.
 */
static int
settle_ambiguity(SfGuess *guess, SfGuessedColumn *column, const SfNumberProfile *profile,
				 const SfHabits *habits)
{
	const SfNumberStyles *styles = profile->styles;
	bool has_comma = profile->marked[1] > 0;
	char mark = has_comma ? ',' : '.';
	bool comma = habits->decimal_comma != 0 ? habits->decimal_comma > 0
				 : profile->marks.currencies[0] != NULL
					 ? !has_comma
					 : habits->semicolons && (has_comma || profile->marked[0] < profile->count);
	bool fraction = comma == has_comma;

	if (!styles->given && !profile->declared && habits->decimal_comma == 0 &&
		profile->marks.currencies[0] == NULL && (has_comma || comma))
	{
		column->doubt = (SfNotice){
			.message = psprintf("because a number such as 1%c200 can be read in two ways", mark),
			.hint =
				psprintf("If it means 1200, set thousands_separator '%1$c'. If it means 1.2, set "
						 "decimal_separator '%1$c'.",
						 mark)};
		return -1;
	}
	if (!styles->given && (habits->decimal_comma == 0 || has_comma || comma))
		sf_add_notice(
			guess,
			psprintf("in column \"%s\", a number such as 1%c200 is read as %s", column->name, mark,
					 fraction ? "1.2" : "1200"),
			psprintf("If it means %s, set decimal_separator '%c' and thousands_separator '%c'.",
					 fraction ? "1200" : "1.2", comma ? '.' : ',', comma ? ',' : '.'))
			->names_rival = true;
	return pg_rightmost_one_pos32(profile->fitting & styles->with_decimal[comma]);
}

/* Says so if the separators could mean something else: a list, an address, a telephone number. */
static void
explain_style(SfGuess *guess, const SfGuessedColumn *column, const SfNumberProfile *profile,
			  int style, const SfHabits *habits)
{
	const char *thousands = profile->styles->thousands[style];
	bool fractional = (profile->fractional >> style & 1) != 0;

	if (profile->styles->given || is_ambiguous(profile))
		return;
	if (fractional && habits->commas && profile->styles->separators[style].point == ',')
		sf_add_notice(
			guess,
			psprintf("in column \"%s\", a comma is read as the decimal separator", column->name),
			"If it separates the items of a list, set decimal_separator '.'.");
	if (!fractional && thousands != NULL && strchr(". ", thousands[0]) != NULL)
		sf_add_notice(
			guess,
			psprintf("in column \"%s\", a value such as 100%s200%s300 is read as a number",
					 column->name, thousands, thousands),
			"If it is a code, set thousands_separator ''.");
}

/*
 * Returns whether values like 2,5 may be lists of codes: no other column has decimal commas, and
 * some has points, or they are few among integers, or 2,10 would be the same as a shorter 2,1.
 */
static bool
may_be_lists(const SfNumberProfile *profile, int style, const SfHabits *habits)
{
	uint32 all = profile->places[1][0] | profile->places[1][1];
	bool is_ragged = (all & (all - 1)) != 0 || profile->marked[1] < profile->count;

	if (profile->styles->given || profile->styles->separators[style].point != ',' ||
		profile->styles->thousands[style] != NULL || profile->marks.percent ||
		profile->marks.currencies[0] != NULL || habits->decimal_comma + habits->decimal_points > 1)
		return false;
	if (habits->decimal_points > 0)
		return habits->commas || is_ragged;
	return habits->commas &&
		   (profile->places[1][1] > (all & -all) || profile->marked[1] * 10 < profile->count);
}

/* Returns why the values of a style may be no numbers, or not all of one scale; or zeros. */
static SfNotice
doubt_style(const SfGuess *guess, const SfNumberProfile *profile, int style, const SfHabits *habits)
{
	if (profile->addresses == profile->count && !profile->styles->given &&
		profile->marks.currencies[0] == NULL)
		return (SfNotice){.message = "because it may hold IP addresses",
						  .hint = "If it holds numbers, set thousands_separator '.'."};
	if (profile->marks.percent && profile->percents < profile->count &&
		!sf_is_given(guess, "percent"))
		return (SfNotice){
			.message = "because only some of its numbers have a percent sign",
			.hint =
				"If 5% means 0.05, set percent 'fraction'. If it means 5, set percent 'number'."};
	if (may_be_lists(profile, style, habits))
		return (SfNotice){
			.message = "because a value such as 2,10 may be a list",
			.hint = "If it is a number, set decimal_separator ',' or name the column in types."};
	return (SfNotice){0};
}

/* Sets the options for the marks around the digits, and says what they are taken to mean. */
static void
keep_marks(SfGuess *guess, SfGuessedColumn *column, const SfAffixes *marks)
{
	sf_guess_column_option(guess, column, "currency", marks->currencies[0]);
	sf_guess_column_option(guess, column, "percent", marks->percent ? "number" : NULL);
	sf_guess_column_option(guess, column, "negative_parentheses",
						   marks->parentheses ? "true" : NULL);
	sf_guess_column_option(guess, column, "trailing_minus", marks->trailing_minus ? "true" : NULL);
	sf_guess_column_option(guess, column, "unicode_minus", marks->unicode_minus ? "true" : NULL);
	if (marks->percent && !sf_is_given(guess, "percent"))
		sf_add_notice(guess, psprintf("in column \"%s\", 12.5%% is read as 12.5", column->name),
					  "If 12.5% means 0.125, set percent 'fraction'.")
			->names_rival = true;
	if ((marks->parentheses && !sf_is_given(guess, "negative_parentheses")) ||
		(marks->trailing_minus && !sf_is_given(guess, "trailing_minus")))
		sf_add_notice(guess,
					  psprintf("in column \"%s\", %s is read as -7", column->name,
							   marks->parentheses ? "(7)" : "7-"),
					  "If it is no number, make the column text with the option types.");
}

/*
 * Gives a column its type and the options for its spelling. Integers that are too long for bigint
 * are identifiers, and so are integers that all stand in parentheses. INF alone is a word.
 */
void
sf_type_numbers(SfGuess *guess, SfGuessedColumn *column, const SfNumberProfile *profile,
				const SfHabits *habits)
{
	uint32 integral = profile->integer ? profile->fitting & ~profile->fractional : 0;
	int style = integral == 0 && is_ambiguous(profile)
					? settle_ambiguity(guess, column, profile, habits)
					: pg_rightmost_one_pos32(integral != 0 ? integral : profile->fitting);

	if (style >= 0 && !profile->declared && profile->count > 0)
		column->doubt = doubt_style(guess, profile, style, habits);
	if (column->doubt.message != NULL || (profile->count == 0 && !profile->declared))
		return;
	if ((profile->fractional >> style & 1) != 0 || profile->marks.percent ||
		profile->marks.currencies[0] != NULL)
		column->type = "numeric";
	else if (profile->declared ||
			 ((profile->huge >> style & 1) == 0 && profile->negated < profile->count))
		column->type = "bigint";
	else
		return;
	explain_style(guess, column, profile, style, habits);
	sf_guess_column_option(guess, column, "decimal_separator", profile->styles->decimal[style]);
	sf_guess_column_option(guess, column, "thousands_separator", profile->styles->thousands[style]);
	keep_marks(guess, column, &profile->marks);
}
