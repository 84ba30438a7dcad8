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

/* How much work a part of a pattern makes for expand_braces. */
typedef struct BraceCost
{
	double expansions;
	int depth;
} BraceCost;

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

/* Appends each of the patterns that braces spell. */
static void
expand_braces(List **expansions, const char *pattern)
{
	const char *open = find_unnested(pattern, "{");
	const char *close = open != NULL ? find_unnested(open + 1, "}") : NULL;

	CHECK_FOR_INTERRUPTS();
	if (close == NULL)
	{
		*expansions = lappend(*expansions, pstrdup(pattern));
		return;
	}
	for (const char *start = open + 1; start <= close;)
	{
		const char *end = find_unnested(start, ",}");
		char *choice = psprintf("%.*s%.*s%s", (int) (open - pattern), pattern, (int) (end - start),
								start, close + 1);

		expand_braces(expansions, choice);
		pfree(choice);
		start = end + 1;
	}
}

/*
 * Measures a pattern from *p to its end or, inside braces, to the next comma or closing brace, and
 * moves *p there. Braces in a row multiply the expansions, and choices add to them.
 */
static BraceCost
measure_braces(const char **p, int level)
{
	BraceCost total = {.expansions = 1};

	while (**p != '\0' && (level == 0 || (**p != ',' && **p != '}')))
	{
		BraceCost group = {0};

		if (**p != '{')
		{
			*p += **p == '\\' && (*p)[1] != '\0' ? 2 : 1;
			continue;
		}
		if (level == MAX_BRACE_DEPTH)
		{
			*p += strlen(*p);
			return (BraceCost){.depth = 1};
		}
		do
		{
			BraceCost choice;

			(*p)++;
			choice = measure_braces(p, level + 1);
			group.expansions += choice.expansions;
			group.depth = Max(group.depth, choice.depth);
		} while (**p == ',');
		*p += **p == '}';
		total.expansions *= group.expansions;
		total.depth += group.depth + 1;
	}
	return total;
}

/*
 * Returns whether a pattern's braces are within the limits, or raises an error if that is wanted.
 */
static bool
check_braces(const char *pattern, bool report_errors)
{
	BraceCost cost = measure_braces(&pattern, 0);

	if (cost.depth > MAX_BRACE_DEPTH && report_errors)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("pattern has more than %d pairs of braces nested or in a row",
							   MAX_BRACE_DEPTH)));
	if (cost.expansions > MAX_EXPANSIONS && report_errors)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("braces in pattern have more than %d expansions", MAX_EXPANSIONS),
						errhint("Use wildcards such as * or [0-9] in place of some braces.")));
	return cost.depth <= MAX_BRACE_DEPTH && cost.expansions <= MAX_EXPANSIONS;
}

/* Returns the patterns without braces that a pattern stands for; NIL if they are too many. */
List *
sf_expand_braces(const char *pattern, bool report_errors)
{
	List *expansions = NIL;

	if (check_braces(pattern, report_errors))
		expand_braces(&expansions, pattern);
	return expansions;
}
