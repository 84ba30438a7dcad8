/*
 * log.h
 *		Recognising access logs and W3C logs.
 */
#ifndef SF_SNIFF_LOG_H
#define SF_SNIFF_LOG_H

#include "sniff/formats_common.h"

extern bool sf_guess_log(SfGuess *guess, const SfFileHead *head);

#endif
