/*
 * json.h
 *		Recognising JSON.
 */
#ifndef SF_SNIFF_JSON_H
#define SF_SNIFF_JSON_H

#include "sniff/formats_common.h"

extern bool sf_guess_json(SfGuess *guess, const SfFileHead *head);

#endif
