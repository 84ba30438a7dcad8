/*
 * infer.h
 *		From a path to a table's definition.
 *
 * This folder takes a file, a pattern or a folder and the caller's options, checks the caller's
 * right to read there, has src/sniff work out a table, and returns CREATE FOREIGN TABLE. All that
 * was guessed is in that statement, where it can be seen and changed, so a scan never guesses.
 */
#ifndef SF_INFER_INFER_H
#define SF_INFER_INFER_H

#include "sniff/guess.h"

/* infer.c */
extern SfGuess sf_start_guess(SfRoot root, List *options);
extern SfRoot sf_root_for_pattern(const SfGuess *guess, const char *pattern);
extern void sf_complete_guess(SfGuess *guess, const char *table, const char *path);
extern char *sf_infer(SfGuess guess, const char *table, const char *server, const char *path);

/* ddl.c */
extern char *sf_write_options(List *options, const char *separator);
extern char *sf_write_ddl(const SfGuess *guess, const char *table, const char *server);

#endif
