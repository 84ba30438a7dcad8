/*
 * parse_fields.h
 *		Parsing the values of several fields at once.
 *
 * A kernel may have a routine for the commonest spellings of a few types. It gives the same values
 * as the parsers of single fields, which get the rows that it leaves.
 */
#ifndef SF_CORE_PARSE_FIELDS_H
#define SF_CORE_PARSE_FIELDS_H

#include "core/fields.h"

/* The numbers may have a minus sign, and at most 16 characters with it. */
typedef enum SfParseKind
{
	SF_PARSE_INTEGERS,       /* from -max - 1 to max */
	SF_PARSE_DECIMALS,       /* in units of each one's last place, whose number goes to scales */
	SF_PARSE_FIXED_DECIMALS, /* in units of the given scale, if they need no rounding */
	SF_PARSE_DOUBLES,        /* with no exponent; the values are the doubles' bits */
	SF_PARSE_DATES,          /* YYYY-MM-DD, as days since 2000 */
	SF_PARSE_TIMESTAMPS      /* the same, a space or T, and HH:MM:SS, as microseconds */
} SfParseKind;

/* The bytes before a number's first digit and after its last, as they lie in a word. */
typedef struct SfAffixWords
{
	uint64_t prefix; /* in a field's first eight bytes */
	uint64_t prefix_mask;
	uint64_t suffix; /* in its last eight */
	uint64_t suffix_mask;
	uint32_t prefix_len;
	uint32_t suffix_len;
} SfAffixWords;

/* What to parse, and where to put it. The arrays are indexed by SfRow. */
typedef struct SfParseJob
{
	SfParseKind kind;
	char point;
	int64_t max;
	uint32_t precision;
	uint32_t scale;
	int64_t *values;
	uint8_t *scales;

	/* If affixed is set, a number has one of these two pairs of affixes in place of a sign. */
	bool affixed;
	SfAffixWords positive;
	SfAffixWords negative;
	char thousands;      /* or NUL; so may the point be */
	uint32_t more_scale; /* 2 for percentages that are divided by 100 */
} SfParseJob;

/*
 * Parses selected fields whose state is zero, and returns how many. The other selected rows whose
 * state is zero are put in rows, and their number in *nleft; their values mean nothing.
 */
typedef int (*SfParseFields)(const SfParseJob *job, const SfFields *fields, SfSelection selection,
							 SfRow *rows, int *nleft);

extern int sf_parse_fields_avx2(const SfParseJob *job, const SfFields *fields,
								SfSelection selection, SfRow *rows, int *nleft);

#endif
