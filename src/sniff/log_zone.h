/*
 * log_zone.h
 *		Finding the time zone in which PostgreSQL has written a log.
 */
#ifndef SF_SNIFF_LOG_ZONE_H
#define SF_SNIFF_LOG_ZONE_H

#include "sniff/formats_common.h"

typedef struct SfZoneClues SfZoneClues;

extern void sf_note_session(SfZoneClues *clues, const char *id, const char *start, const char *end);
extern bool sf_guess_log_zone(SfGuess *guess, const char *format, SfRecordVisitor note_entry);

#endif
