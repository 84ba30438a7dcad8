/*
 * option_rules.h
 *		The rules that tie the options of a table and its columns together.
 */
#ifndef SF_COMMON_OPTION_RULES_H
#define SF_COMMON_OPTION_RULES_H

#include "common/option_table.h"

/* Raises an error unless a rule holds. */
#define SF_REQUIRE(rule, sqlstate, ...)                                                            \
	((rule) ? (void) 0 : sf_refuse_options(ERRCODE_##sqlstate, psprintf(__VA_ARGS__)))

extern void sf_refuse_options(int sqlstate, const char *message);
extern void sf_check_formats(List *list, SfOptionPlace place, SfFormatKind format,
							 const SfValueOptions *value);
extern void sf_settle_table_options(SfOptions *options);
extern void sf_check_field_place(SfColumnOptions *column);

#endif
