/*
 * text.c
 *		What the text kernels ask of the server.
 */
#include "postgres.h"

#include "fmgr.h"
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

/* Gives the bytes of an expression of type text, if it is a literal. No padding follows them. */
bool
sf_literal_string(const Expr *expression, SfString *string)
{
	const text *value;

	if (!IsA(expression, Const) || ((const Const *) expression)->constisnull)
		return false;
	value = DatumGetTextPP(((const Const *) expression)->constvalue);
	*string = (SfString){VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
	return true;
}
