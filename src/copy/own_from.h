/*
 * own_from.h
 *		COPY FROM with simd_fdw's options.
 */
#ifndef SF_COPY_OWN_FROM_H
#define SF_COPY_OWN_FROM_H

#include "copy/own_options.h"

extern uint64 sf_own_copy_from(SfCopy *copy, const SfOwnOptions *own);

#endif
