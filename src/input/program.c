/*
 * program.c
 *		A child process whose output is read.
 *
 * The server's OpenPipeStream waits for the child when a transaction aborts, so a silent program
 * would hold up a cancel. Ours runs in a process group of its own, which an abort kills.
 *
 * That group does not get the signals that the postmaster sends to a backend's group, and a backend
 * runs no cleanup in an immediate shutdown or a crash. So the group has a second member, the
 * watchdog: a shell that reads a pipe which only the backend can write to. However the backend
 * ends, the system closes the pipe, and the watchdog kills the group.
 */
#include "postgres.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "input/program.h"
#include "input/stream.h"

/* POSIX leaves this to the user; glibc declares it for _GNU_SOURCE. */
#ifndef __GLIBC__
extern char **environ;
#endif

/* A program that is no longer needed gets this long to exit before each signal. */
#define GRACE_MS 100
#define NO_TIMEOUT LONG_MAX

struct SfProgram
{
	char *command;
	pid_t pid;      /* 0 once it has been waited for */
	pid_t watchdog; /* likewise; also the process group's id */
};

/* The pipe that all of this backend's watchdogs read. It stays open, and nothing is written. */
static int lifeline[2] = {-1, -1};

/* Collects a child that has been killed. */
static void
reap(pid_t *child)
{
	while (*child != 0 && waitpid(*child, NULL, 0) < 0 && errno == EINTR)
		;
	*child = 0;
}

/* Kills a program that is still watched, with all the processes that it started. */
static void
kill_program(void *argument)
{
	SfProgram *program = argument;

	if (program->watchdog == 0)
		return;
	kill(-program->watchdog, SIGKILL);

	/* The program may have moved to another group. */
	if (program->pid != 0)
		kill(program->pid, SIGKILL);
	reap(&program->pid);
	reap(&program->watchdog);
}

/* Reports errno for a program that could not be started. */
static void
report_start_failure(const SfProgram *program)
{
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not execute command \"%s\": %m", program->command)));
}

/* Opens a pipe that no child inherits unasked. */
static void
open_pipe(const SfProgram *program, int ends[2])
{
	if (pipe(ends) != 0)
		report_start_failure(program);
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

/*
 * Runs a shell command with "descriptor" as its standard input or output, in a process group (0
 * for a new one). Returns its process id, or 0 with errno set.
 */
static pid_t
spawn_shell(char *command, int descriptor, int standard_stream, pid_t group)
{
	char *arguments[] = {"sh", "-c", command, NULL};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid;
	int failure;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, descriptor, standard_stream);

	/* The server ignores SIGPIPE and blocks other signals; the program must not inherit that. */
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigaddset(&signals, SIGPIPE);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setpgroup(&attributes, group);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
											  POSIX_SPAWN_SETSIGDEF);

	failure = posix_spawn(&pid, "/bin/sh", &actions, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	errno = failure;
	return failure == 0 ? pid : 0;
}

/* Starts the watchdog, which founds the program's process group. */
static void
start_watchdog(SfProgram *program)
{
	if (lifeline[0] < 0)
	{
		open_pipe(program, lifeline);
		ReserveExternalFD();
		ReserveExternalFD();
	}
	program->watchdog =
		spawn_shell("trap '' INT TERM; read -r line; kill -s KILL 0", lifeline[0], STDIN_FILENO, 0);
	if (program->watchdog == 0)
		report_start_failure(program);
}

/* Starts a command, and sets output to a non-blocking descriptor that the caller must close. */
SfProgram *
sf_program_start(const char *command, int *output)
{
	SfProgram *program = palloc0(sizeof(SfProgram));
	int ends[2];
	int failure;

	program->command = pstrdup(command);
	sf_call_on_reset(kill_program, program);
	start_watchdog(program);

	open_pipe(program, ends);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	program->pid = spawn_shell(program->command, ends[1], STDOUT_FILENO, program->watchdog);
	failure = errno;
	close(ends[1]);
	if (program->pid == 0)
	{
		close(ends[0]);
		errno = failure;
		report_start_failure(program);
	}
	*output = ends[0];
	return program;
}

/* Waits for the program to exit, and takes interrupts meanwhile. Returns false on a timeout. */
static bool
wait_for_exit(SfProgram *program, long timeout_ms, int *status)
{
	long waited = 0;
	pid_t ended;

	for (long nap = 1; (ended = waitpid(program->pid, status, WNOHANG)) == 0; nap += nap < 50)
	{
		if (waited >= timeout_ms)
			return false;
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, nap,
						 PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
		waited += nap;
	}
	program->pid = 0;
	if (ended < 0)
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("could not wait for program \"%s\": %m", program->command)));
	return true;
}

/*
 * Waits for a program whose data has all been read, and raises an error if it failed. SIGPIPE is no
 * failure if the scan has closed the pipe, as it does after an end marker. Processes that a
 * successful program leaves in the background go on, as under COPY.
 */
void
sf_program_wait(SfProgram *program, bool output_closed)
{
	int status = 0;

	if (program->pid == 0)
		return;
	wait_for_exit(program, NO_TIMEOUT, &status);
	if (status != 0 && !(output_closed && wait_result_is_signal(status, SIGPIPE)))
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("program \"%s\" failed", program->command),
						errdetail_internal("%s", wait_result_to_str(status))));
	kill(program->watchdog, SIGKILL);
	reap(&program->watchdog);
}

/*
 * Ends a program whose pipe the scan has closed because it needs no more rows. Its exit status says
 * nothing about the rows that were read, since programs answer a closed pipe in many ways. It gets
 * a moment to exit by itself, and another to clean up after SIGTERM.
 */
void
sf_program_stop(SfProgram *program)
{
	int status;

	if (program->pid != 0 && !wait_for_exit(program, GRACE_MS, &status))
	{
		kill(-program->watchdog, SIGTERM);
		wait_for_exit(program, GRACE_MS, &status);
	}
	kill_program(program);
}
