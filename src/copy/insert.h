/*
 * insert.h
 *		Inserts a scan's rows into the table of COPY FROM, through the executor.
 */
#ifndef SF_COPY_INSERT_H
#define SF_COPY_INSERT_H

#include "copy/statement.h"
#include "scan/request.h"

extern uint64 sf_copy_insert(const SfCopy *copy, const SfSchema *schema, List *targets);

#endif
