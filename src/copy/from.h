/*
 * from.h
 *		COPY FROM.
 */
#ifndef SF_COPY_FROM_H
#define SF_COPY_FROM_H

#include "copy/statement.h"

extern uint64 sf_copy_from(const SfCopy *copy);

#endif
