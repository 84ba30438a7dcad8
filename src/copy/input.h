/*
 * input.h
 *		The file, program or client of COPY FROM as a source.
 */
#ifndef SF_COPY_INPUT_H
#define SF_COPY_INPUT_H

#include "nodes/parsenodes.h"

#include "store/source.h"

extern SfSource *sf_copy_input_open(const CopyStmt *stmt, int ncolumns);
extern void sf_copy_input_finish(SfSource *source);

#endif
