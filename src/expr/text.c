/*
 * text.c
 *		Finds out how a collation changes case.
 */
#include "postgres.h"

#include "utils/formatting.h"

#include "common/compat.h"
#include "expr/text.h"

/* Has the server change the case of every ASCII character, and compares that with the usual. */
SfCaseRule
sf_case_rule(Oid collation)
{
	char ascii[128 + SF_PADDING] = {0};
	char lower[sizeof(ascii)] = {0};
	char upper[sizeof(ascii)] = {0};
	SfString all = {ascii, 127};

	if (sf_collation_is_ascii(collation))
		return SF_CASE_ASCII_ONLY;
	for (uint32 i = 0; i < all.len; i++)
		ascii[i] = (char) (i + 1);
	sf_change_case(all, 'A', lower);
	sf_change_case(all, 'a', upper);
	if (strcmp(str_tolower(ascii, all.len, collation), lower) != 0 ||
		strcmp(str_toupper(ascii, all.len, collation), upper) != 0)
		return SF_CASE_UNKNOWN;
	return SF_CASE_LIKE_ASCII;
}
