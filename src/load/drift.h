/*
 * drift.h
 *		on_new_field: finds the fields that are new in a file, and that no column takes.
 */
#ifndef SF_LOAD_DRIFT_H
#define SF_LOAD_DRIFT_H

#include "load/listed_file.h"
#include "load/load_statement.h"

extern void sf_check_drift_options(const SfLoad *load);
extern struct SfDrift *sf_drift_begin(const SfLoad *load, const SfMatch *match);
extern List *sf_check_fields(SfLoad *load, const SfFilePart *part, SfLedgerEntry *entry);
extern void sf_accept_fields(SfLoad *load, SfLedgerEntry *entry);

#endif
