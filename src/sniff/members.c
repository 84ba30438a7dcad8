/*
 * members.c
 *		Telling the data in a zip from what is packed with it, such as a README.
 */
#include "postgres.h"

#include <fnmatch.h>

#include "lib/stringinfo.h"

#include "sniff/sample.h"

/* Returns a pattern for the names with an ending: in lower case if all are, and else in any. */
static char *
pattern_for(const char *ending, List *names)
{
	char *plain = psprintf("*.%s", ending);
	StringInfo any_case = makeStringInfo();
	char *pattern = NULL;

	appendStringInfoString(any_case, "*.");
	for (const char *p = ending; *p != '\0'; p++)
		appendStringInfo(any_case, "[%c%c]", *p, pg_ascii_toupper(*p));
	for (int i = 0; i < list_length(names); i++)
		if (fnmatch(plain, list_nth(names, i), 0) == 0)
			pattern = plain;
		else if (fnmatch(any_case->data, list_nth(names, i), 0) == 0)
			return any_case->data;
	return pattern;
}

/* Returns the members to read if the guess's file is a zip with others too; else all is NULL. */
SfMembers
sf_choose_members(const SfGuess *guess)
{
	static const char *const endings[] = {"csv", "tsv", "jsonl", "ndjson", "json", "dat", "txt"};
	MemoryContext outer = MemoryContextSwitchTo(sf_new_context("members"));
	List *names = sf_archive_member_names(sf_source_open_file(&guess->root, guess->path), NULL);
	const char *pattern = NULL;
	SfMembers members = {0};

	for (size_t i = 0; i < lengthof(endings) && pattern == NULL; i++)
		pattern = pattern_for(endings[i], names);
	for (int i = 0; i < list_length(names) && pattern != NULL; i++)
		if (fnmatch(pattern, list_nth(names, i), 0) != 0 && members.nothers++ == 0)
		{
			members.pattern = MemoryContextStrdup(outer, pattern);
			members.other = MemoryContextStrdup(outer, list_nth(names, i));
		}
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return members;
}
