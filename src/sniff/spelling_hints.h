/*
 * spelling_hints.h
 *		The separators or the template under which a bad value is good.
 */
#ifndef SF_SNIFF_SPELLING_HINTS_H
#define SF_SNIFF_SPELLING_HINTS_H

#include "common/options.h"

typedef struct SfBadValue
{
	Oid type; /* not a domain */
	int32 typmod;
	SfValueOptions options;
	char *text;
	List *neighbours; /* some other values of its column, as C strings */
} SfBadValue;

extern bool sf_is_good_value(const SfBadValue *bad, const SfValueOptions *options,
							 const char *text);
extern const char *sf_spelling_hint(const SfBadValue *bad);

#endif
