/*
 * program.c
 *		The store of programs: a path is a shell command, and its file is what that prints.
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

#include "store/descriptor.h"
#include "store/program_log.h"
#include "store/source.h"

/* POSIX leaves this to the user; glibc declares it for _GNU_SOURCE. */
#ifndef __GLIBC__
extern char **environ;
#endif

/* A program that is no longer needed gets this long to exit before each signal. */
#define GRACE_MS 100
#define NO_TIMEOUT LONG_MAX

/* The state of a source. */
typedef struct Program
{
	char *command;
	int output;     /* a non-blocking descriptor */
	pid_t pid;      /* 0 once it has been waited for */
	pid_t watchdog; /* likewise; also the process group's id */
	int failure;    /* its status, once that has been raised as an error */
	SfProgramLog log;
} Program;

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
	Program *program = argument;

	if (program->watchdog == 0)
		return;
	kill(-program->watchdog, SIGKILL);

	/* The program may have moved to another group. */
	if (program->pid != 0)
		kill(program->pid, SIGKILL);
	reap(&program->pid);
	reap(&program->watchdog);
	sf_log_pass_on(&program->log);
	sf_close_descriptor(&program->log.fd);
}

/* Reports errno for a program that could not be started. */
static void
report_start_failure(const Program *program)
{
	ereport(ERROR, (errcode_for_file_access(),
					errmsg("could not execute command \"%s\": %m", program->command)));
}

/*
 * Runs a shell command in a process group (0 for a new one), with three descriptors as its standard
 * streams (-1 for the server's). Returns its process id, or 0 with errno set.
 */
static pid_t
spawn_shell(char *command, const int streams[3], pid_t group)
{
	char *arguments[] = {"sh", "-c", command, NULL};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid;
	int failure;

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++)
		if (streams[i] >= 0)
			posix_spawn_file_actions_adddup2(&actions, streams[i], i);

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
start_watchdog(Program *program)
{
	if (lifeline[0] < 0)
	{
		if (pipe2(lifeline, O_CLOEXEC) != 0)
			report_start_failure(program);
		ReserveExternalFD();
		ReserveExternalFD();
	}
	program->watchdog = spawn_shell("trap '' INT TERM; read -r line; kill -s KILL 0",
									(int[]){lifeline[0], -1, -1}, 0);
	if (program->watchdog == 0)
		report_start_failure(program);
}

/* SfStore.open. */
static SfSource *
start_program(const SfRoot *root, const char *command, bool report_errors)
{
	SfSource *source = sf_source_create(&sf_program_store, command, sizeof(Program));
	Program *program = source->state;
	int errors[2];
	int ends[2];

	sf_prepare_descriptor(&program->output, source->name);
	program->command = pstrdup(command);
	program->log.fd = -1;
	sf_call_on_reset(kill_program, program);
	start_watchdog(program);

	if (pipe2(errors, O_CLOEXEC) != 0)
		report_start_failure(program);
	program->log.fd = errors[0];
	ReserveExternalFD();
	if (pipe2(ends, O_CLOEXEC) == 0)
	{
		program->pid =
			spawn_shell(program->command, (int[]){-1, ends[1], errors[1]}, program->watchdog);
		sf_close_quietly(ends[1]);
		if (program->pid == 0)
			sf_close_quietly(ends[0]);
	}
	sf_close_quietly(errors[1]);
	fcntl(errors[0], F_SETFL, O_NONBLOCK);
	if (program->pid == 0)
		report_start_failure(program);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	program->output = ends[0];
	ReserveExternalFD();
	return source;
}

/* Waits for the program to exit, and takes interrupts meanwhile. Returns false on a timeout. */
static bool
wait_for_exit(Program *program, long timeout_ms, int *status)
{
	long waited = 0;
	pid_t ended;

	for (long nap = 1; (ended = waitpid(program->pid, status, WNOHANG)) == 0; nap += nap < 50)
	{
		if (waited >= timeout_ms)
			return false;
		sf_log_wait(&program->log, -1, nap);
		waited += nap;
	}
	program->pid = 0;
	if (ended < 0)
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("could not wait for program \"%s\": %m", program->command)));
	return true;
}

/*
 * Has cat pass on what the processes that a program left in the background still write to its log.
 * If the pipe were just closed, their next message would kill them.
 */
static void
hand_over_log(SfProgramLog *log)
{
	pid_t shell;

	if (log->fd < 0)
		return;
	fcntl(log->fd, F_SETFL, 0);
	shell = spawn_shell("exec 3<&0; cat <&3 >&2 &", (int[]){log->fd, -1, -1}, 0);
	reap(&shell);
	sf_close_descriptor(&log->fd);
}

/*
 * Waits for a program whose data has all been read, and raises an error if it failed. SIGPIPE is no
 * failure if the scan has closed the pipe, as it does after an end marker. Processes that a
 * successful program leaves in the background go on, as under COPY.
 */
static void
finish_program(Program *program, bool output_closed)
{
	int status = 0;

	if (program->pid == 0)
		return;
	wait_for_exit(program, NO_TIMEOUT, &status);
	sf_log_pass_on(&program->log);
	if (status != 0 && !(output_closed && wait_result_is_signal(status, SIGPIPE)))
	{
		program->failure = status;
		ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
						errmsg("program \"%s\" failed", program->command),
						errdetail_internal("%s", wait_result_to_str(status))));
	}
	hand_over_log(&program->log);
	kill(program->watchdog, SIGKILL);
	reap(&program->watchdog);
}

/* SfStore.add_last_words. They are the end of its log. */
static void
add_last_words(const SfSource *source)
{
	const Program *program = source->state;
	const char *words;

	if (program->failure == 0 || geterrcode() != ERRCODE_EXTERNAL_ROUTINE_EXCEPTION)
		return;
	words = sf_log_last_words(&program->log);
	if (words[0] != '\0')
		errdetail_internal("%s\n%s", wait_result_to_str(program->failure), words);
}

/*
 * Ends a program whose pipe the scan has closed because it needs no more rows. Its exit status says
 * nothing about the rows that were read, since programs answer a closed pipe in many ways. It gets
 * a moment to exit by itself, and another to clean up after SIGTERM.
 */
static void
stop_program(Program *program)
{
	int status;

	if (program->pid != 0 && !wait_for_exit(program, GRACE_MS, &status))
	{
		kill(-program->watchdog, SIGTERM);
		wait_for_exit(program, GRACE_MS, &status);
	}
	kill_program(program);
}

/* SfStore.read_at. A program that failed has not reached its end, and is an error. */
static size_t
read_output(SfSource *source, int64 offset, char *buffer, size_t size)
{
	Program *program = source->state;
	ssize_t got;

	while ((got = read(program->output, buffer, size)) < 0)
	{
		if (errno == EAGAIN)
			sf_log_wait(&program->log, program->output, -1);
		else if (errno != EINTR)
			ereport(ERROR, (errcode_for_file_access(),
							errmsg("could not read from \"%s\": %m", source->name)));
	}
	if (got == 0)
		finish_program(program, false);
	return (size_t) got;
}

/* SfStore.close. */
static void
close_output(SfSource *source, bool is_at_end)
{
	Program *program = source->state;

	sf_close_descriptor(&program->output);
	if (is_at_end)
		finish_program(program, true);
	else
		stop_program(program);
}

const SfStore sf_program_store = {
	.open = start_program,
	.read_at = read_output,
	.close = close_output,
	.add_last_words = add_last_words,
};
