/*
 * log_postgres.h
 *		Recognising PostgreSQL's csvlog and jsonlog.
 */
#ifndef SF_SNIFF_LOG_POSTGRES_H
#define SF_SNIFF_LOG_POSTGRES_H

#include "sniff/formats_common.h"

extern bool sf_guess_csvlog(SfGuess *guess, const SfFileHead *head);
extern List *sf_guess_jsonlog_columns(SfGuess *guess, List *keys);

#endif
