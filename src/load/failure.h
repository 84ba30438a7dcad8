/*
 * failure.h
 *		Lets a file fail without the call, and knows when it is worth another try.
 */
#ifndef SF_LOAD_FAILURE_H
#define SF_LOAD_FAILURE_H

#include "load/load_file.h"

extern uint64 sf_hash_setup(const SfLoad *load);
extern ErrorData *sf_attempt_file(SfLoad *load, SfLoadFile *file, void (*work)(void *argument),
								  void *argument);
extern SfLoadOutcome sf_record_failure(SfLoad *load, SfLoadFile *file, const ErrorData *error);
extern SfLoadOutcome sf_recall_failure(const SfLoad *load, const SfLoadFile *file);

#endif
