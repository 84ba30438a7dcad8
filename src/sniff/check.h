/*
 * check.h
 *		Reading all files under a guess, to check its layout and find its types.
 */
#ifndef SF_SNIFF_CHECK_H
#define SF_SNIFF_CHECK_H

#include "sniff/adjust.h"

extern SfRestart sf_check_files(SfGuess *guess);

#endif
