/*
 * own_options.h
 *		The options that make a COPY one of simd_fdw's own, which the server could not run.
 */
#ifndef SF_COPY_OWN_OPTIONS_H
#define SF_COPY_OWN_OPTIONS_H

#include "copy/statement.h"

typedef struct SfOwnOptions
{
	List *given; /* those of a table, inference or an export, as they take them */
	bool is_inferred;
	bool creates_table;
	List *force_null; /* the columns that these options list, as String */
	List *force_not_null;
} SfOwnOptions;

extern const char *sf_first_own_option(const CopyStmt *stmt);
extern SfOwnOptions sf_read_own_options(const SfCopy *copy);

#endif
