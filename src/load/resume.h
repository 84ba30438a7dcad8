/*
 * resume.h
 *		Finds where in a file the records begin that are not loaded yet.
 */
#ifndef SF_LOAD_RESUME_H
#define SF_LOAD_RESUME_H

#include "format/reader.h"
#include "load/ledger.h"

extern int64 sf_find_hole(const SfOptions *options, SfContent *content);
extern bool sf_has_more(const SfOptions *options, SfContent *content, int64 length,
						const SfLedgerEntry *entry);
extern bool sf_find_start(const SfOptions *options, SfContent *content, const SfLedgerEntry *entry,
						  SfPosition *start);
extern void sf_pass_over_fault(void *argument, const SfFault *fault);

#endif
