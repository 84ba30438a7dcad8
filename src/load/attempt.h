/*
 * attempt.h
 *		Work that may fail without failing the transaction.
 */
#ifndef SF_LOAD_ATTEMPT_H
#define SF_LOAD_ATTEMPT_H

extern ErrorData *sf_attempt(void (*work)(void *argument), void *argument);
extern ErrorData *sf_attempt_apart(void (*work)(void *argument), void *argument);
extern ErrorData *sf_attempt_rows(MemoryContext scratch, void (*work)(void *argument),
								  void *argument);

#endif
