/*
 * columns.h
 *		Infers columns for some fields of a file that a table already reads.
 */
#ifndef SF_INFER_COLUMNS_H
#define SF_INFER_COLUMNS_H

#include "load/new_columns.h"

extern List *sf_infer_columns(const SfOptions *options, SfFile *file, List *labels);

#endif
