/*
 * names.c
 *		From a header's label or a file's name to an identifier.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/formatting.h"

#include "sniff/names.h"

/* Does the character at p belong in a word? Of other scripts, only common punctuation is known. */
static bool
is_word_character(const char *p)
{
	pg_wchar c;

	if (!IS_HIGHBIT_SET(*p))
		return isalnum((unsigned char) *p);
	if (GetDatabaseEncoding() != PG_UTF8)
		return true;
	c = utf8_to_unicode((const unsigned char *) p);
	return c >= 0xC0 && !(c >= 0x2000 && c <= 0x206F) && c != 0x3000 && c != 0xFEFF && c != 0xFFFD;
}

/* The label's words in lower case, joined by underscores. */
static char *
join_words(const char *label)
{
	const char *p = str_tolower(label, strlen(label), DEFAULT_COLLATION_OID);
	bool gap = false;
	StringInfoData name;

	initStringInfo(&name);
	for (int len; *p != '\0'; p += len)
	{
		len = pg_encoding_mblen(GetDatabaseEncoding(), p);
		if (is_word_character(p))
		{
			if (name.len > 0 ? gap : isdigit((unsigned char) *p))
				appendStringInfoChar(&name, '_');
			appendBinaryStringInfo(&name, p, len);
		}
		gap = !is_word_character(p);
	}
	return name.data;
}

/* Is a name in a list of C strings? */
bool
sf_is_taken(const char *name, List *taken)
{
	ListCell *cell;

	foreach (cell, taken)
		if (strcmp(name, lfirst(cell)) == 0)
			return true;
	return false;
}

/* An identifier that is short enough and not taken. fallback serves for a label with no word. */
char *
sf_make_name(const char *label, const char *fallback, List *taken)
{
	const char *stem = join_words(label);
	char *name = palloc(NAMEDATALEN);
	char suffix[16] = "";

	if (stem[0] == '\0')
		stem = fallback;
	for (int number = 2;; number++)
	{
		int len = pg_mbcliplen(stem, (int) strlen(stem), NAMEDATALEN - 1 - (int) strlen(suffix));

		CHECK_FOR_INTERRUPTS();
		memcpy(name, stem, len);
		strlcpy(name + len, suffix, NAMEDATALEN - len);
		if (!sf_is_taken(name, taken))
			return name;
		snprintf(suffix, sizeof(suffix), "_%d", number);
	}
}
