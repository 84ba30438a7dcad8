/*
 * numbers.c
 *		Which separators a column's numbers have, and which type holds them all exactly.
 */
#include "postgres.h"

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

/* Adds the styles in common use. Of those that fit, the first is chosen. */
static void
add_common_styles(SfNumberStyles *styles)
{
	static const char *const spaces[] = {" ", "'", "\xc2\xa0", "\xe2\x80\xaf"};
	int nspaces = GetDatabaseEncoding() == PG_UTF8 ? lengthof(spaces) : 2;

	add_style(styles, NULL, NULL);
	add_style(styles, ",", NULL);
	add_style(styles, NULL, ",");
	add_style(styles, ",", ".");
	for (int i = 0; i < nspaces; i++)
	{
		add_style(styles, NULL, spaces[i]);
		add_style(styles, ",", spaces[i]);
	}
}

/* The profile of a column with no values yet. */
SfNumberProfile
sf_number_profile(const SfValueOptions *given)
{
	SfNumberStyles *styles = palloc0(sizeof(SfNumberStyles));
	const char *decimal = given->decimal_separator;
	const char *thousands = given->thousands_separator;
	const char *either = decimal != NULL ? decimal : thousands;

	styles->given = either != NULL;
	if (either == NULL)
		add_common_styles(styles);
	else
		add_style(styles, decimal, thousands);
	if (decimal != NULL && thousands == NULL)
		add_style(styles, decimal, strcmp(decimal, ",") == 0 ? "." : ",");
	if (decimal == NULL && thousands != NULL && strcmp(thousands, ",") != 0)
		add_style(styles, ",", thousands);
	return (SfNumberProfile){.styles = styles, .fitting = (1U << styles->count) - 1};
}

/* Is it like 12E345? No program writes a number so, but codes and hashes often are. */
static bool
is_code_with_e(const char *digits, size_t count, const char *exponent)
{
	return count > 1 && exponent == digits + count && sf_is_digit(exponent[1]);
}

/* Judges a number in the default spelling. Leading zeros would be lost, so they do not fit. */
static bool
admit_spelled(SfNumberProfile *profile, uint32 style, const char *number)
{
	const char *digits = number + (number[0] == '-' || number[0] == '+');
	size_t count = strspn(digits, "0123456789");
	const char *exponent = strpbrk(digits, "eE");

	if ((count > 1 && digits[0] == '0') || !sf_is_digit(number[strlen(number) - 1]) ||
		(exponent != NULL && strlen(exponent + strspn(exponent, "eE+-")) > LONGEST_EXPONENT) ||
		is_code_with_e(digits, count, exponent) ||
		(number[0] == '+' && digits[count] == '\0' && count >= PHONE_DIGITS))
		return false;
	if (digits[count] != '\0')
		profile->fractional |= style;
	else if (count > SAFE_DIGITS + 1 ||
			 (count > SAFE_DIGITS &&
			  strcmp(digits, number[0] == '-' ? "9223372036854775808" : "9223372036854775807") > 0))
		profile->huge |= style;
	return true;
}

/* Is it an infinity, which numeric holds? */
static bool
is_infinity(const char *text, uint32 len)
{
	uint32 sign = text[0] == '-';

	return (len - sign == 3 || len - sign == 8) &&
		   pg_strncasecmp(text + sign, "infinity", len - sign) == 0;
}

/* Drops the styles that a value does not fit. If it fits none, it drops nothing and fails. */
bool
sf_admit_number(SfNumberProfile *profile, const char *text, uint32 len)
{
	char number[LONGEST_NUMBER + SF_PADDING];
	uint32 fitting = 0;

	if (is_infinity(text, len))
	{
		profile->fractional = PG_UINT32_MAX;
		return true;
	}
	for (int i = 0; i < profile->styles->count && len <= LONGEST_NUMBER; i++)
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
	profile->marked[0] |= memchr(text, '.', len) != NULL;
	profile->marked[1] |= memchr(text, ',', len) != NULL;
	return true;
}

/* sf_admit_number for digits with at most one point or comma among them; it declines others. */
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
		return true;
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
	profile->marked[comma] = true;
	return true;
}

/* Admits the simple numbers from a row on, and returns the row of the first other value. */
int
sf_admit_numbers(SfNumberProfile *profile, const SfFields *fields, int row, int nrows)
{
	SfNumberProfile own = *profile;

	while (row < nrows &&
		   (fields->state[row] != 0 || admit_simple(&own, fields->text[row], fields->len[row])))
		row++;
	*profile = own;
	return row;
}

/* Do the values fit both a decimal point and a decimal comma, with different results? */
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
	if (profile->marked[0] || profile->marked[1])
		habits->decimal_comma += ((profile->fitting & profile->styles->with_decimal[1]) != 0) -
								 ((profile->fitting & profile->styles->with_decimal[0]) != 0);
}

/* The style of a column such as 1,200: that of the other columns, else that of the delimiter. */
static int
settle_ambiguity(SfGuess *guess, const SfGuessedColumn *column, const SfNumberProfile *profile,
				 const SfHabits *habits)
{
	const SfNumberStyles *styles = profile->styles;
	bool has_comma = profile->marked[1];
	bool comma =
		habits->decimal_comma != 0 ? habits->decimal_comma > 0 : has_comma && habits->semicolons;
	bool fraction = comma == has_comma;

	if (!styles->given && (habits->decimal_comma == 0 || has_comma || comma))
		sf_add_notice(
			guess,
			psprintf("in column \"%s\", a number such as 1%c200 is read as %s", column->name,
					 has_comma ? ',' : '.', fraction ? "1.2" : "1200"),
			psprintf("If it means %s, set decimal_separator '%c' and thousands_separator '%c'.",
					 fraction ? "1200" : "1.2", comma ? '.' : ',', comma ? ',' : '.'));
	return pg_rightmost_one_pos32(profile->fitting & styles->with_decimal[comma]);
}

/* Says so if the separators could mean something else: a list, an address, a telephone number. */
static void
doubt_style(SfGuess *guess, const SfGuessedColumn *column, const SfNumberProfile *profile,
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
		sf_add_notice(guess,
				 psprintf("in column \"%s\", a value such as 100%s200%s300 is read as a number",
						  column->name, thousands, thousands),
				 "If it is a code, set thousands_separator ''.");
}

/* Gives a column its type and separators. Integers too long for bigint are identifiers. */
void
sf_type_numbers(SfGuess *guess, SfGuessedColumn *column, const SfNumberProfile *profile,
				const SfHabits *habits)
{
	const SfNumberStyles *styles = profile->styles;
	int style = is_ambiguous(profile) ? settle_ambiguity(guess, column, profile, habits)
									  : pg_rightmost_one_pos32(profile->fitting);

	if ((profile->fractional >> style & 1) != 0)
		column->type = "numeric";
	else if ((profile->huge >> style & 1) == 0)
		column->type = "bigint";
	else
		return;
	doubt_style(guess, column, profile, style, habits);
	if (!sf_is_given(guess, "decimal_separator"))
		column->options =
			sf_with_option(column->options, "decimal_separator", styles->decimal[style]);
	if (!sf_is_given(guess, "thousands_separator"))
		column->options =
			sf_with_option(column->options, "thousands_separator", styles->thousands[style]);
}
