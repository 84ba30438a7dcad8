/*
 * names.c
 *		Making identifiers from labels and file names, and comparing labels.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/formatting.h"
#include "utils/varlena.h"

#include "format/words.h"
#include "sniff/names.h"

/* Longer labels are not compared for likeness. */
#define LONGEST_COMPARED 100

/* Returns whether a character belongs in a word. Beyond ASCII, only common punctuation does not. */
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

/* Returns a label with a space before each word that only a capital starts: orderId, XMLFile. */
static char *
split_humps(const char *label)
{
	StringInfo words = makeStringInfo();

	for (const unsigned char *p = (const unsigned char *) label; *p != '\0'; p++)
	{
		/* A single letter is no word, as in pH, kWh and iPhone, and nor is the s of IDs. */
		if (words->len > 1 && isupper(*p) && p[-2] != ' ' && p[-2] != '_' && p[-2] != '(' &&
			(islower(p[-1]) || (isalnum(p[-1]) && islower(p[1]) && islower(p[2]))))
			appendStringInfoChar(words, ' ');
		appendStringInfoChar(words, (char) *p);
	}
	return words->data;
}

/* Returns a label's words in lower case, joined by underscores. */
static char *
join_words(const char *label)
{
	const char *words = split_humps(label);
	const char *p = str_tolower(words, strlen(words), DEFAULT_COLLATION_OID);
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

/* Returns whether a name is in a list of C strings. */
bool
sf_is_taken(const char *name, List *taken)
{
	ListCell *cell;

	foreach (cell, taken)
		if (strcmp(name, lfirst(cell)) == 0)
			return true;
	return false;
}

/* Returns how much of a stem fits in an identifier before a suffix. */
static int
room_for_stem(const char *stem, const char *suffix)
{
	return pg_mbcliplen(stem, (int) strlen(stem), NAMEDATALEN - 1 - (int) strlen(suffix));
}

/* Returns the least number from 2 on that no name has as a suffix of the stem. */
static int
free_number(const char *stem, List *taken)
{
	int limit = list_length(taken) + 2;
	bool *used = palloc0(sizeof(bool) * (limit + 1));
	int number;

	for (int i = 0; i < list_length(taken); i++)
	{
		const char *name = list_nth(taken, i);
		const char *suffix = strrchr(name, '_');
		long found = suffix != NULL ? strtol(suffix + 1, NULL, 10) : 0;

		if (found > 0 && found < limit && strncmp(name, stem, suffix - name) == 0 &&
			suffix - name == room_for_stem(stem, suffix))
			used[found] = true;
	}
	for (number = 2; used[number];)
		number++;
	pfree(used);
	return number;
}

/*
 * Returns an identifier that is short enough and not taken. fallback is for a label with no word.
 */
char *
sf_make_name(const char *label, const char *fallback, List *taken)
{
	char *words = join_words(label);
	const char *stem = words[0] != '\0' ? words : fallback;
	char *name = pnstrdup(stem, room_for_stem(stem, ""));

	CHECK_FOR_INTERRUPTS();
	if (sf_is_taken(name, taken))
	{
		const char *suffix = psprintf("_%d", free_number(stem, taken));

		name = psprintf("%.*s%s", room_for_stem(stem, suffix), stem, suffix);
	}
	pfree(words);
	return name;
}

/* Orders C strings in any case, for list_sort. */
static int
compare_labels(const ListCell *a, const ListCell *b)
{
	return pg_strcasecmp(lfirst(a), lfirst(b));
}

/* Returns whether no two labels are the same but for case. */
bool
sf_are_distinct(List *labels)
{
	List *sorted = list_copy(labels);

	list_sort(sorted, compare_labels);
	for (int i = 1; i < list_length(sorted); i++)
		if (pg_strcasecmp(list_nth(sorted, i - 1), list_nth(sorted, i)) == 0)
			return false;
	return true;
}

/* Returns whether header 'names' would pair a label with one of some. */
bool
sf_has_label(List *labels, const char *label)
{
	size_t len = strlen(label);

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < list_length(labels); i++)
		if (strcmp(label, list_nth(labels, i)) == 0 ||
			sf_has_same_words(label, len, list_nth(labels, i)))
			return true;
	return false;
}

/* Returns a label in lower case, without its spaces and punctuation. */
static char *
fold_label(const char *label)
{
	char *folded = palloc0(strlen(label) + 1);

	for (char *out = folded; *label != '\0'; label++)
		if (strchr(" \t_-()[].,:'#/", *label) == NULL)
			*out++ = (char) pg_ascii_tolower(*label);
	return folded;
}

/* Returns how unlike two labels are, or PG_INT32_MAX if they are too unlike to mean the same. */
int
sf_label_distance(const char *one, const char *other)
{
	const char *a = fold_label(one);
	const char *b = fold_label(other);
	int a_len = (int) strlen(a);
	int b_len = (int) strlen(b);
	int distance;

	if (Min(a_len, b_len) < 2 || Max(a_len, b_len) > LONGEST_COMPARED)
		return PG_INT32_MAX;
	distance = varstr_levenshtein(a, a_len, b, b_len, 1, 1, 1, true);

	/* The second test is for a name whose letters are all in the other, as qty's in quantity. */
	if (distance * 5 <= Max(a_len, b_len) * 2 || distance == abs(a_len - b_len))
		return distance;
	return PG_INT32_MAX;
}
