/*
 * program_log.h
 *		A program's standard error: passed on to the server's, with its last words kept.
 */
#ifndef SF_STORE_PROGRAM_LOG_H
#define SF_STORE_PROGRAM_LOG_H

typedef struct SfProgramLog
{
	int fd; /* the pipe's non-blocking end, an external descriptor; -1 once it is closed */
	bool is_cut;
	size_t len;
	char tail[1024];
} SfProgramLog;

extern void sf_log_pass_on(SfProgramLog *log);
extern bool sf_log_wait(SfProgramLog *log, int output, long timeout_ms);
extern char *sf_log_last_words(const SfProgramLog *log);

#endif
