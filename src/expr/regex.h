/*
 * regex.h
 *		Matches the server's regular expressions with PCRE2's machine code.
 */
#ifndef SF_EXPR_REGEX_H
#define SF_EXPR_REGEX_H

#include "expr/text.h"

typedef struct SfRegex SfRegex;

typedef enum SfSearchResult
{
	SF_NOT_FOUND,
	SF_FOUND,
	SF_GAVE_UP /* the server must match this string */
} SfSearchResult;

/*
 * Returns NULL for a pattern that is bad or that only the server can match. With locates, the
 * places of a match and its captures will be read. It lives in the current memory context.
 */
extern SfRegex *sf_regex_create(SfString pattern, int flags, Oid collation, bool locates);
extern int sf_regex_ncaptures(const SfRegex *regex);

/* These find a string's first match, and the one after the latest, as the flag g does. */
extern SfSearchResult sf_regex_search(SfRegex *regex, SfString string);
extern SfSearchResult sf_regex_search_on(SfRegex *regex);

/* Returns the latest match for 0, or one of its captures. The text is NULL if that has no part. */
extern SfString sf_regex_capture(const SfRegex *regex, int number);

#endif
