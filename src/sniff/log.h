/*
 * log.h
 *		Recognising access logs and W3C logs.
 */
#ifndef SF_SNIFF_LOG_H
#define SF_SNIFF_LOG_H

#include "sniff/formats_common.h"

extern void sf_guess_fine_time_columns(SfGuess *guess, const char *name, bool has_zone);
extern const char *sf_find_log_layout(List *lines);
extern bool sf_guess_log(SfGuess *guess, const SfFileHead *head);
extern bool sf_guess_log_zone(SfGuess *guess);

#endif
