/*
 * hints.h
 *		The hints for a scan's errors: the options that would let a bad record be read.
 */
#ifndef SF_SNIFF_HINTS_H
#define SF_SNIFF_HINTS_H

#include "scan/hints.h"

extern const SfHintRoutines sf_hint_routines;

#endif
