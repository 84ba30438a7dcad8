/*
 * to.h
 *		COPY TO.
 */
#ifndef SF_COPY_TO_H
#define SF_COPY_TO_H

#include "copy/statement.h"

extern uint64 sf_copy_to(const SfCopy *copy);

#endif
