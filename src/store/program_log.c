/*
 * program_log.c
 *		A program's standard error: passed on to the server's, with its last words kept.
 *
 * A program stops when the pipe is full, so whoever waits for the program must wait here.
 */
#include "postgres.h"

#include <limits.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "common/compat.h"
#include "common/printable.h"
#include "store/descriptor.h"
#include "store/program_log.h"

/* So many reads empty a pipe of the usual size, and a program that never stops gets no more. */
#define MAX_READS 32

/* Adds bytes to the tail, and drops its oldest as far as need be. */
static void
keep(SfProgramLog *log, const char *bytes, size_t len)
{
	size_t added = Min(len, sizeof(log->tail));
	size_t kept = Min(log->len, sizeof(log->tail) - added);

	log->is_cut |= kept + added < log->len + len;
	memmove(log->tail, log->tail + log->len - kept, kept);
	memcpy(log->tail + kept, bytes + len - added, added);
	log->len = kept + added;
}

/*
 * Copies what is in the pipe to the server's standard error, and closes the pipe at its end. Writes
 * of up to PIPE_BUF bytes do not mix with other processes' messages. This never raises an error.
 */
void
sf_log_pass_on(SfProgramLog *log)
{
	char bytes[PIPE_BUF];

	for (int i = 0; i < MAX_READS && log->fd >= 0; i++)
	{
		ssize_t got = read(log->fd, bytes, sizeof(bytes));

		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			return;
		if (got <= 0)
			sf_close_descriptor(&log->fd);
		else
		{
			keep(log, bytes, got);
			while (write(STDERR_FILENO, bytes, got) < 0 && errno == EINTR)
				;
		}
	}
}

/*
 * Waits for the log, the latch or a timeout, or until another descriptor can be read, and returns
 * whether it can. Either argument may be -1 for none. Then it passes the log on and takes
 * interrupts.
 */
bool
sf_log_wait(SfProgramLog *log, int output, long timeout_ms)
{
	WaitEvent events[4];
	WaitEventSet *set = sf_create_wait_event_set(lengthof(events));
	bool is_readable = false;
	int count;

	AddWaitEventToSet(set, WL_LATCH_SET, PGINVALID_SOCKET, MyLatch, NULL);
	if (IsUnderPostmaster)
		AddWaitEventToSet(set, WL_EXIT_ON_PM_DEATH, PGINVALID_SOCKET, NULL, NULL);
	if (output >= 0)
		AddWaitEventToSet(set, WL_SOCKET_READABLE, output, NULL, NULL);
	if (log->fd >= 0)
		AddWaitEventToSet(set, WL_SOCKET_READABLE, log->fd, NULL, NULL);
	count = WaitEventSetWait(set, timeout_ms, events, lengthof(events), PG_WAIT_EXTENSION);
	FreeWaitEventSet(set);

	for (int i = 0; i < count; i++)
		if ((events[i].events & WL_SOCKET_READABLE) && events[i].fd == output)
			is_readable = true;
		else if (events[i].events & WL_SOCKET_READABLE)
			sf_log_pass_on(log);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
	return is_readable;
}

/* Returns the last lines in printable form, or an empty string. */
char *
sf_log_last_words(const SfProgramLog *log)
{
	const char *start = log->tail;
	const char *end = start + log->len;
	const char *line_end;
	StringInfoData words;

	while (end > start && isspace((unsigned char) end[-1]))
		end--;
	if (log->is_cut && (line_end = memchr(start, '\n', end - start)) != NULL)
		start = line_end + 1;
	initStringInfo(&words);
	sf_append_printable(&words, start, end - start);
	return words.data;
}
