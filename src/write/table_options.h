/*
 * table_options.h
 *		Whether a table with write_to would read back what is written through it.
 */
#ifndef SF_WRITE_TABLE_OPTIONS_H
#define SF_WRITE_TABLE_OPTIONS_H

#include "store/new_file.h"
#include "write/writer.h"

extern void sf_validate_write_to(List *table_options);
extern void sf_check_writable(Relation relation, const SfOptions *options);
extern SfDestination sf_destination_of(const SfOptions *options);
extern const char *sf_written_name(const SfColumnOptions *column);
extern SfWriteOptions sf_write_options_of(const SfOptions *options);

#endif
