/*
 * test_parse_template.c
 *		What each keyword of a template takes and refuses.
 */
#include <stdio.h>

#include "core/parse_template.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct Case
{
	const char *source;
	const char *value;
	const char *iso; /* NULL if the value does not fit */
} Case;

static const Case cases[] = {
	{"DD/MM/YYYY", "03/04/2021", "2021-04-03"},
	{"mm/dd/yyyy", " 3/4/2021\t", "2021-03-04"},
	{"DD/MM/YYYY", "03/04/21", NULL},
	{"DD/MM/YYYY", "03/04/20211", NULL},
	{"DD/MM/YYYY", "03/04/202", NULL},
	{"DD/MM/YYYY", "03-04-2021", NULL},
	{"DD/MM/YYYY", "29/02/2023", NULL},
	{"DD/MM/YYYY", "01/01/0000", NULL},
	{"DD/MM/YYYY", "", NULL},
	{"YYYY.MM.DD", "2021.4.3", "2021-04-03"},
	{"YYYYMMDD", "20210403", "2021-04-03"},
	{"YYYYMMDD", "2021043", NULL},
	{"YYYY-MM", "2021-04", "2021-04-01"},
	{"DD.MM.YY", "01.01.69", "2069-01-01"},
	{"DD.MM.YY", "01.01.70", "1970-01-01"},
	{"DD.MM.YY", "01.01.7", NULL},
	{"DDMonYYYY", "3DEC1999", "1999-12-03"},
	{"DD Mon YYYY", "3 December 1999", NULL},
	{"DD Mon YYYY", "3 Dez 1999", NULL},
	{"Month DD, YYYY", "september 9, 2001", "2001-09-09"},
	{"Month DD, YYYY", "Sep 9, 2001", NULL},
	{"YYYY Month", "2001 May", "2001-05-01"},
	{"YYYY Month", "2001 Jun", NULL},
	{"DD \"de\" MM \"de\" YYYY", "1 de 2 de 2003", "2003-02-01"},
	{"YYYY年MM月DD日", "2024年1月2日", "2024-01-02"},
	{"YYYYMMDD HH12:MI AM", "20240102 12:05 am", "2024-01-02 00:05"},
	{"YYYYMMDD HH12:MI AM", "20240102 12:05 PM", "2024-01-02 12:05"},
	{"YYYYMMDD HH12:MIPM", "20240102 1:05pm", "2024-01-02 13:05"},
	{"YYYYMMDD HH12:MI AM", "20240102 0:05 AM", NULL},
	{"YYYYMMDD HH12:MI AM", "20240102 13:05 PM", NULL},
	{"YYYYMMDD HH12:MI AM", "20240102 1:05 XM", NULL},
	{"YYYYMMDDTHH24MISS", "19991231T235959", "1999-12-31 23:59:59"},
	{"YYYYMMDDTHH24MISS", "19991231T240000", NULL},
	{"YYYYMMDDTHH24MISS", "19991231T235960", NULL},
	{"YYYYMMDDHH24MISS,FF", "20240102030405,5", "2024-01-02 03:04:05.5"},
	{"YYYYMMDDHH24MISS,FF", "20240102030405,123456789", "2024-01-02 03:04:05.123457"},
	{"YYYYMMDDHH24MISS,FF", "20240102030405,", NULL},
	{"YYYYMMDD HH24TZH:TZM", "20240102 03-00:30", "2024-01-02 03:00:00-00:30"},
	{"YYYYMMDD HH24 TZHTZM", "20240102 3 +0545", "2024-01-02 03:00:00+05:45"},
	{"YYYYMMDD HH24 TZH", "20240102 3 +5", "2024-01-02 03:00:00+05"},
	{"YYYYMMDD HH24 TZH", "20240102 3 05", NULL},
	{"YYYYMMDD HH24 TZH", "20240102 3 +16", NULL},
};

static const char *const bad_templates[] = {
	"",
	"DD/MM",
	"YYYY-DD",
	"YYYY-MM-DD HH24:MM",
	"YYYY-MM-DD HH:MI",
	"YYYY-MM-DD HH12",
	"YYYY-MM-DD HH24 AM",
	"YYYY-MM-DD HH24 HH12 AM",
	"YYYY-MM-DD MI",
	"YYYY-MM-DD TZM",
	"YYYY \"x",
	"YYY",
	"YYYY----------------------------------------------------------------",
};

/* Copies a value to where it is padded with the filler. */
static const char *
padded(const char *value, char filler)
{
	static char area[4 * SF_PADDING];

	memset(area, filler, sizeof(area));
	return memcpy(area + SF_PADDING, value, strlen(value));
}

/* Does the value mean the same as its ISO form? */
static bool
holds(const Case *test, char filler)
{
	SfTemplate compiled;
	SfTimestamp value;
	SfTimestamp expected;

	if (sf_compile_template(test->source, &compiled) != NULL)
		return false;
	if (!sf_match_template(&compiled, padded(test->value, filler), strlen(test->value), &value))
		return test->iso == NULL && !sf_match_layout(&compiled.layout, padded(test->value, filler),
													 strlen(test->value), &value);
	/* Where the short cut applies, it is its result that is checked. */
	if (test->value[0] != ' ' && strlen(test->value) == compiled.layout.len &&
		!sf_match_layout(&compiled.layout, padded(test->value, filler), strlen(test->value),
						 &value))
		return false;
	return test->iso != NULL &&
		   sf_parse_timestamp(padded(test->iso, filler), strlen(test->iso), &expected) &&
		   value.seconds == expected.seconds && value.microseconds == expected.microseconds &&
		   value.zone == expected.zone && value.offset == expected.offset;
}

/* Prints a TAP line for the values and one for the templates, and a comment for each failure. */
int
main(void)
{
	SfTemplate compiled;
	int failures = 0;

	for (size_t i = 0; i < COUNT(cases); i++)
		if (!holds(&cases[i], '1') || !holds(&cases[i], 'e'))
		{
			printf("# \"%s\" under %s\n", cases[i].value, cases[i].source);
			failures++;
		}
	printf("%s - values under templates\n", failures == 0 ? "ok" : "not ok");

	failures = 0;
	for (size_t i = 0; i < COUNT(bad_templates); i++)
		if (sf_compile_template(bad_templates[i], &compiled) == NULL)
		{
			printf("# %s was accepted\n", bad_templates[i]);
			failures++;
		}
	printf("%s - bad templates\n", failures == 0 ? "ok" : "not ok");
	return 0;
}
