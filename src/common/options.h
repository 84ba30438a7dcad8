/*
 * options.h
 *		A table's options, checked and with their defaults filled in.
 *
 * This folder holds what all the others share: the options, the settings, scratch memory, and in
 * compat.h every difference between server versions. Options come in as the catalog's lists of
 * DefElem and go out as option_types.h's structs. One table, in option_table.c, names them all, so
 * that the validator, a scan and inference cannot disagree about what an option means.
 */
#ifndef SF_COMMON_OPTIONS_H
#define SF_COMMON_OPTIONS_H

#include "common/option_table.h"
#include "common/server_options.h"

extern SfOptions *sf_options_parse(List *table_options);
extern SfColumnOptions *sf_options_add_column(SfOptions *options, const char *name,
											  List *column_options);
extern SfOptions *sf_options_of_table(Relation relation);
extern SfOptions *sf_options_for_user(Relation relation, Oid user);
extern bool sf_options_allow_format(List *table_options, const char *format);
extern void sf_options_validate(List *options, Oid catalog);

#endif
