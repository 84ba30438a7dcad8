/*
 * program.c
 *		A child process whose output is read.
 *
 * The server's OpenPipeStream waits for the child when a transaction aborts, so a silent program
 * would hold up a cancel. Ours gets a process group of its own, which an abort kills.
 */
#include "postgres.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "miscadmin.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "input/program.h"
#include "input/stream.h"

/* POSIX leaves this to the user; glibc declares it for _GNU_SOURCE. */
#ifndef __GLIBC__
extern char **environ;
#endif

struct SfProgram
{
	char *command;
	pid_t pid; /* 0 once it has been waited for */
};

/* Kills a program that has not ended, with all that it started. */
static void
kill_program(void *argument)
{
	SfProgram *program = argument;

	if (program->pid == 0)
		return;
	kill(-program->pid, SIGKILL);
	while (waitpid(program->pid, NULL, 0) < 0 && errno == EINTR)
		;
	program->pid = 0;
}

/* Runs the shell with its output on a descriptor, and returns 0 or an errno. */
static int
spawn_shell(SfProgram *program, int output)
{
	char *arguments[] = {"sh", "-c", program->command, NULL};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	int failure;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);

	/* The server ignores SIGPIPE and blocks other signals; the program must not inherit that. */
	posix_spawnattr_init(&attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigaddset(&signals, SIGPIPE);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
											  POSIX_SPAWN_SETSIGDEF);

	failure = posix_spawn(&program->pid, "/bin/sh", &actions, &attributes, arguments, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

/* Starts a command, and sets output to a non-blocking descriptor that the caller must close. */
SfProgram *
sf_program_start(const char *command, int *output)
{
	SfProgram *program = palloc0(sizeof(SfProgram));
	int ends[2];

	program->command = pstrdup(command);
	sf_call_on_reset(kill_program, program);

	if (pipe(ends) == 0)
	{
		int failure;

		fcntl(ends[0], F_SETFD, FD_CLOEXEC);
		fcntl(ends[1], F_SETFD, FD_CLOEXEC);
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
		failure = spawn_shell(program, ends[1]);
		close(ends[1]);
		if (failure == 0)
		{
			*output = ends[0];
			return program;
		}
		program->pid = 0;
		close(ends[0]);
		errno = failure;
	}
	ereport(ERROR,
			(errcode_for_file_access(), errmsg("could not execute command \"%s\": %m", command)));
}

/* Waits for the program, and raises an error if it failed. SIGPIPE is our doing if we closed. */
void
sf_program_wait(SfProgram *program, bool output_closed)
{
	int status = 0;
	pid_t ended;

	if (program->pid == 0)
		return;
	for (long nap = 1; (ended = waitpid(program->pid, &status, WNOHANG)) == 0; nap += nap < 50)
	{
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, nap,
						 PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
	program->pid = 0;

	if (ended < 0)
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("could not wait for program \"%s\": %m", program->command)));
	if (status != 0 && !(output_closed && wait_result_is_signal(status, SIGPIPE)))
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("program \"%s\" failed", program->command),
						errdetail_internal("%s", wait_result_to_str(status))));
}
