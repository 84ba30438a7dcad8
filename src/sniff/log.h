/*
 * log.h
 *		Recognising logs.
 */
#ifndef SF_SNIFF_LOG_H
#define SF_SNIFF_LOG_H

#include "core/log_colors.h"
#include "sniff/formats_common.h"

/* How some lines fit a layout. */
typedef struct SfLogTally
{
	List *fitting;
	List *others;     /* that start no entry */
	int first;        /* the index of the first that fits */
	int ncommon;      /* lines that end where the common format does, under the combined */
	int head_bytes;   /* before the messages of all that fit */
	int naligned;     /* messages that several spaces precede */
	int nodd_hosts;   /* which syslog would not write */
	int nlevels;      /* of more than one letter */
	int ncommas;      /* times with a comma before their milliseconds */
	bool has_decimal; /* a time such as 10:00:01,7, which is more likely two fields of a table */
	SfFieldSpan spans[SF_MAX_LOG_VARIABLES]; /* of the first that fits */
} SfLogTally;

extern SfLogTally sf_try_log(const char *log_format, int nomitted, List *lines);
extern void sf_guess_fine_time_columns(SfGuess *guess, const char *name, bool has_zone);
extern bool sf_guess_log(SfGuess *guess, const SfFileHead *head);
extern const char *sf_find_log_layout(SfGuess *guess, List *lines);
extern bool sf_is_log_header(const SfTextLine *line);
extern bool sf_starts_like(const char *text, const char *pattern);
extern bool sf_guess_csvlog(SfGuess *guess, const SfFileHead *head);
extern List *sf_guess_jsonlog_columns(SfGuess *guess, List *keys);

#endif
