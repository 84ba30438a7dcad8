/*
 * test_log_heads.c
 *		A log's time and level are found by the shortcuts. fuzz_log checks that those are right.
 */
#include <stdio.h>

#include "core/fields.h"
#include "core/log_heads.h"

#define START "${time:timestamp} ${level:level} "
#define LINE_SIZE (64 + SF_PADDING)

/* Prints the outcome of a check, and returns 1 if it failed. */
static int
check(bool good, const char *name)
{
	printf("%s - %s\n", good ? "ok" : "not ok", name);
	return !good;
}

int
main(void)
{
	static const char first[LINE_SIZE] = "2024-03-05 10:00:07,455 WARN  [pool-1] low";
	static const char alike[LINE_SIZE] = "2025-11-30 23:59:59,001 WARN  [main] still low";
	static const char other[LINE_SIZE] = "2025-11-30 23:59:59,001 WAIT  [main] still low";
	static const bool is_wanted[SF_MAX_LOG_VARIABLES] = {true, true};
	static SfLogLayout layout;
	static SfLogHeads heads;
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES];
	int failures = 0;

	sf_log_compile_layout(START "[$thread] ${message...}\n" START "${message...}", &layout);
	failures += check(layout.takes_shortcut &&
						  sf_log_match_plainly(&layout, first, (uint32_t) strlen(first), spans),
					  "a line with a padded level is plain");
	sf_log_narrow_layout(&layout, is_wanted);
	failures += check(layout.first_template == 1, "fields that are not wanted are not sought");

	sf_log_reset_heads(&heads, &layout);
	sf_log_match_plainly(&layout, first, (uint32_t) strlen(first), spans);
	sf_log_remember_head(&heads, first, (uint32_t) strlen(first), spans);
	failures += check(sf_log_recall_head(&heads, alike, (uint32_t) strlen(alike), spans),
					  "a head is known again at another time");
	failures += check(!sf_log_recall_head(&heads, other, (uint32_t) strlen(other), spans),
					  "but not with another word for its level");
	return failures > 0;
}
