/*
 * own.h
 *		COPY with simd_fdw's options.
 */
#ifndef SF_COPY_OWN_H
#define SF_COPY_OWN_H

#include "copy/statement.h"

extern uint64 sf_own_copy(SfCopy *copy, const char *option);

#endif
