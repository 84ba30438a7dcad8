/*
 * program.h
 *		A child process whose output is read.
 */
#ifndef SF_STORE_PROGRAM_H
#define SF_STORE_PROGRAM_H

typedef struct SfProgram SfProgram;

extern SfProgram *sf_program_start(const char *command, int *output);
extern void sf_program_await_output(SfProgram *program, int output);
extern void sf_program_wait(SfProgram *program, bool output_closed);
extern void sf_program_stop(SfProgram *program);
extern void sf_program_add_last_words(const SfProgram *program);

#endif
