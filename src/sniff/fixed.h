/*
 * fixed.h
 *		Recognising text in aligned columns.
 */
#ifndef SF_SNIFF_FIXED_H
#define SF_SNIFF_FIXED_H

#include "sniff/formats_common.h"

extern bool sf_guess_report(SfGuess *guess, const SfFileHead *head);
extern bool sf_guess_fixed(SfGuess *guess, const SfFileHead *head);

#endif
