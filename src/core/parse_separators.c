/*
 * parse_separators.c
 *		Numbers with other decimal and thousands separators.
 */
#include "core/parse_separators.h"

#include "core/parse_number.h"

/* A number on its way from one spelling to the other. */
typedef struct Respelling
{
	const char *next;
	const char *end;
	char *out;
} Respelling;

/* A separator in the form that one comparison can match. */
static SfSeparator
make_separator(const char *text)
{
	SfSeparator separator = {.len = (uint32_t) strlen(text)};

	memcpy(&separator.bytes, text, separator.len);
	memset(&separator.mask, 0xFF, separator.len);
	return separator;
}

/* Fills in the defaults. */
SfSeparators
sf_make_separators(const char *decimal, const char *thousands)
{
	SfSeparators separators = {.thousands = make_separator(thousands != NULL ? thousands : "")};

	if (decimal == NULL)
		decimal = thousands != NULL && strcmp(thousands, ".") == 0 ? "" : ".";
	separators.decimal = make_separator(decimal);
	if (separators.decimal.len == 1)
		separators.point = decimal[0];
	return separators;
}

/* Steps over the separator if it comes next. */
SF_INLINE bool
skip_separator(Respelling *number, const SfSeparator *separator)
{
	uint32_t bytes;

	memcpy(&bytes, number->next, sizeof(bytes));
	if (separator->len - 1 >= (uint32_t) (number->end - number->next) ||
		(bytes & separator->mask) != separator->bytes)
		return false;
	number->next += separator->len;
	return true;
}

/* Copies the next count bytes. */
SF_INLINE void
copy_bytes(Respelling *number, uint32_t count)
{
	if (count <= 16)
		memcpy(number->out, number->next, 16);
	else
		memcpy(number->out, number->next, count);
	number->next += count;
	number->out += count;
}

/* Copies the sign, if one comes next. */
SF_INLINE void
copy_sign(Respelling *number)
{
	copy_bytes(number, number->next < number->end ? sf_sign_length(*number->next) : 0);
}

/* Copies the digits that come next, and counts them. */
SF_INLINE uint32_t
copy_digits(Respelling *number)
{
	uint32_t count = sf_count_digits(number->next, number->end);

	copy_bytes(number, count);
	return count;
}

/* Copies the groups that follow count digits. A leading zero is refused: 0.123 is no thousand. */
SF_INLINE bool
copy_groups(Respelling *number, const SfSeparator *separator, uint32_t count)
{
	const char *first = number->next - count;

	while (skip_separator(number, separator))
		if (count - 1 >= 3 || *first == '0' || copy_digits(number) != 3)
			return false;
	return true;
}

/* Copies the exponent, if one comes next; false if it has no digits. */
SF_INLINE bool
copy_exponent(Respelling *number)
{
	if (number->next == number->end || (*number->next != 'e' && *number->next != 'E'))
		return true;
	copy_bytes(number, 1);
	copy_sign(number);
	return copy_digits(number) > 0;
}

/* Is the text this word of lower-case letters, in any case? */
static bool
is_word(const char *text, uint32_t len, const char *word)
{
	if (len != strlen(word))
		return false;
	for (uint32_t i = 0; i < len; i++)
		if ((text[i] | ('a' - 'A')) != word[i])
			return false;
	return true;
}

/* Copies NaN or an infinity, which are spelled alike whatever the separators. */
SF_INLINE bool
copy_special(Respelling *number)
{
	uint32_t len = (uint32_t) (number->end - number->next);

	if (!is_word(number->next, len, "nan") && !is_word(number->next, len, "inf") &&
		!is_word(number->next, len, "infinity"))
		return false;
	copy_bytes(number, len);
	return true;
}

/* Copies what may follow count whole digits in a number that need not be an integer. */
SF_INLINE bool
copy_fraction(Respelling *number, const SfSeparator *separator, uint32_t count)
{
	if (skip_separator(number, separator))
	{
		*number->out++ = '.';
		return count + copy_digits(number) > 0 && copy_exponent(number);
	}
	return count > 0 ? copy_exponent(number) : copy_special(number);
}

/* Checks the syntax only: whether the number is in range is for its type to say. */
uint32_t
sf_respell_number(const SfSeparators *separators, bool integer, const char *text, uint32_t len,
				  char *out)
{
	Respelling number;
	uint32_t count;

	sf_strip_spaces(&text, &len);
	number.next = text;
	number.end = text + len;
	number.out = out;
	copy_sign(&number);
	count = copy_digits(&number);
	if (!copy_groups(&number, &separators->thousands, count))
		return 0;
	if (integer ? count == 0 : !copy_fraction(&number, &separators->decimal, count))
		return 0;
	return number.next == number.end ? (uint32_t) (number.out - out) : 0;
}
