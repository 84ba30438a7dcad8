/*
 * words.c
 *		What the words in a file mean, for headers, hints and inference.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "core/split.h"
#include "format/words.h"

/* A run of dashes or the like that is longer is not taken for a missing value. */
#define LONGEST_MARKER 8

/* Is a field this word, in any case? */
bool
sf_is_word(const char *text, uint32 len, const char *word)
{
	return len == strlen(word) && pg_strncasecmp(text, word, len) == 0;
}

/* Is it one of the things that people write for a missing value? */
bool
sf_is_null_word(const char *text, uint32 len)
{
	static const char *const words[] = {"NA",  "N/A", "#N/A", "#NA",  "n.a.", "<NA>",   "NULL",
										"NaN", "NaT", "nil",  "None", "?",    "(null)", "\\N"};
	uint32 same = 0;

	while (same < len && text[same] == text[0])
		same++;
	if (same == len)
		return len == 0 || (len <= LONGEST_MARKER && strchr("-.*?", text[0]) != NULL);
	for (size_t i = 0; i < lengthof(words); i++)
		if (sf_is_word(text, len, words[i]))
			return true;
	return false;
}

/* Is a field a word for a sum, or with alone unset, does it hold one? */
bool
sf_says_total(const char *text, bool alone)
{
	/* Those that are not ASCII are in UTF-8, and match only in the case given. */
	static const char *const words[] = {
		"total",     "totals",    "grand total",   "subtotal",       "sum",         "summe",
		"gesamt",    "insgesamt", "gesamtsumme",   "gesamtergebnis", "totale",      "totaal",
		"totalt",    "somme",     "suma",          "summa",          "razem",       "celkem",
		"toplam",    "Итого",     "ИТОГО",         "Всего",          "合計",        "合计",
		"sub-total", "sub total", "total general", "total général",  "total geral", "总计",
		"합계"};

	for (const char *p = text; *p != '\0' && (!alone || p == text); p++)
		for (size_t i = 0; i < lengthof(words) && (p == text || p[-1] == ' '); i++)
		{
			size_t len = (*p | ('a' - 'A')) == (*words[i] | ('a' - 'A')) ? strlen(words[i]) : 0;

			if (len > 0 && pg_strncasecmp(p, words[i], len) == 0 &&
				(p[len] == '\0' || p[len] == ':' || strncmp(p + len, " (", 2) == 0 ||
				 (!alone && (p[len] == ' ' || p[len] == '('))))
				return true;
		}
	return false;
}

/* Does a byte separate the words of a name? */
static bool
separates_words(char c)
{
	return sf_is_pad(c) || c == '_' || c == '-';
}

/* A hash that is equal for all names that have the same words. */
uint32
sf_hash_words(const char *name, size_t len)
{
	uint32 hash = 0;

	for (size_t i = 0; i < len; i++)
		if (!separates_words(name[i]))
			hash = hash * 131 + ((unsigned char) name[i] | ('a' - 'A'));
	return murmurhash32(hash);
}

/* Is a name the wanted one, if ASCII case and what separates its words do not count? */
bool
sf_has_same_words(const char *name, size_t len, const char *wanted)
{
	const char *end = name + len;

	for (bool any = false;; name++, wanted++, any = true)
	{
		while (name < end && separates_words(*name))
			name++;
		while (separates_words(*wanted))
			wanted++;
		if (name == end || *wanted == '\0')
			return any && name == end && *wanted == '\0';
		if (pg_ascii_tolower(*name) != pg_ascii_tolower(*wanted))
			return false;
	}
}
