/*
 * type_groups.h
 *		Types that are spelled alike, a bit for each group.
 *
 * The table of options says which group an option is for, and the table of types (column/types.c)
 * which groups a type is in.
 */
#ifndef SF_COMMON_TYPE_GROUPS_H
#define SF_COMMON_TYPE_GROUPS_H

typedef enum SfTypeGroup
{
	SF_NUMBERS = 1 << 0,
	SF_BOOLEANS = 1 << 1,
	SF_DATES = 1 << 2,
	SF_TIMESTAMPS = 1 << 3,
	SF_ZONED = 1 << 4,
	SF_STRINGS = 1 << 5
} SfTypeGroup;

#endif
