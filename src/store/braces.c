/*
 * braces.c
 *		From a pattern with {a,b} to the patterns that it spells.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "store/braces.h"

/* The limits on braces: how many pairs one expansion passes through, and how many expansions. */
#define MAX_BRACE_DEPTH 100
#define MAX_EXPANSIONS 100000

/* The first of the stop bytes from p on that is not escaped or within inner braces, or NULL. */
static const char *
find_unnested(const char *p, const char *stops)
{
	for (int depth = 0; *p != '\0'; p++)
	{
		if (depth <= 0 && strchr(stops, *p) != NULL)
			return p;
		depth += (*p == '{') - (*p == '}');
		p += *p == '\\' && p[1] != '\0';
	}
	return NULL;
}

/* Appends the patterns that braces spell. Returns the depth at which it met a limit, or 0. */
static int
expand_braces(List **expansions, const char *pattern, int depth)
{
	const char *open = find_unnested(pattern, "{");
	const char *close = open != NULL ? find_unnested(open + 1, "}") : NULL;
	int stopped_at = 0;

	CHECK_FOR_INTERRUPTS();
	if (depth > MAX_BRACE_DEPTH || list_length(*expansions) == MAX_EXPANSIONS)
		return depth;
	if (close == NULL)
	{
		*expansions = lappend(*expansions, pstrdup(pattern));
		return 0;
	}
	for (const char *start = open + 1; start <= close && stopped_at == 0;)
	{
		const char *end = find_unnested(start, ",}");
		char *choice = psprintf("%.*s%.*s%s", (int) (open - pattern), pattern, (int) (end - start),
								start, close + 1);

		stopped_at = expand_braces(expansions, choice, depth + 1);
		pfree(choice);
		start = end + 1;
	}
	return stopped_at;
}

/* Returns the patterns without braces that a pattern stands for; NIL if they are too many. */
List *
sf_expand_braces(const char *pattern, bool report_errors)
{
	List *expansions = NIL;
	int stopped_at = expand_braces(&expansions, pattern, 0);

	if (stopped_at == 0)
		return expansions;
	list_free_deep(expansions);
	if (!report_errors)
		return NIL;
	if (stopped_at > MAX_BRACE_DEPTH)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("pattern has more than %d pairs of braces nested or in a row",
							   MAX_BRACE_DEPTH)));
	ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("braces in pattern have more than %d expansions", MAX_EXPANSIONS),
					errhint("Use wildcards such as * or [0-9] in place of some braces.")));
}
