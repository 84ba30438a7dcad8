/*
 * load_file.h
 *		The steps that load what is new in one file, and bring its entry up to date.
 */
#ifndef SF_LOAD_LOAD_FILE_H
#define SF_LOAD_LOAD_FILE_H

#include "format/reader.h"
#include "load/listed_file.h"
#include "load/load_statement.h"

typedef struct SfLoadOutcome
{
	const char *status; /* NULL if there is nothing to report */
	bool is_waiting;
	bool has_advanced; /* more of the file is loaded than before */
	int64 nloaded;
	int64 nrejected;
	List *lacking_columns; /* of SfNewColumn; the file was not loaded, since it needs them */
} SfLoadOutcome;

/* load_file.c */
extern void sf_refuse_changed_files(const SfLoad *load, List *files);
extern bool sf_is_up_to_date(const SfLoadFile *file);
extern SfLoadOutcome sf_load_file(SfLoad *load, SfLoadFile *file);

/* failure.c */
extern uint64 sf_hash_setup(const SfLoad *load);
extern ErrorData *sf_attempt_file(SfLoad *load, SfLoadFile *file, void (*work)(void *argument),
								  void *argument);
extern SfLoadOutcome sf_record_failure(SfLoad *load, SfLoadFile *file, const ErrorData *error);
extern SfLoadOutcome sf_recall_failure(const SfLoad *load, const SfLoadFile *file);

/* resume.c */
extern int64 sf_find_hole(const SfOptions *options, SfContent *content);
extern bool sf_has_more(const SfOptions *options, SfContent *content, int64 length,
						const SfLedgerEntry *entry);
extern bool sf_find_start(const SfOptions *options, SfContent *content, const SfLedgerEntry *entry,
						  SfPosition *start);
extern void sf_pass_over_fault(void *argument, const SfFault *fault);

/* drift.c */
extern void sf_check_drift_options(const SfLoad *load);
extern struct SfDrift *sf_drift_begin(const SfLoad *load, const SfMatch *match);
extern List *sf_check_fields(SfLoad *load, const SfFilePart *part, SfLedgerEntry *entry);
extern void sf_accept_fields(SfLoad *load, SfLedgerEntry *entry);

/* replace.c */
extern void sf_check_replace_options(const SfLoad *load);
extern void sf_delete_rows_of(SfLoad *load, const SfLoadFile *file, const SfFilePart *part);

/* load_rows.c */
typedef struct SfRowInserter SfRowInserter;

extern SfRowInserter *sf_row_inserter_create(SfLoad *load);
extern int64 sf_insert_good_rows(SfRowInserter *inserter, const SfLoadFile *file, SfFilePart *part);

#endif
