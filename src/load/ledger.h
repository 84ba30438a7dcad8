/*
 * ledger.h
 *		The table that tells how much of each file has been loaded.
 */
#ifndef SF_LOAD_LEDGER_H
#define SF_LOAD_LEDGER_H

#include "utils/uuid.h"

#include "load/content.h"
#include "load/load.h"
#include "load/load_target.h"

typedef enum SfEntryState
{
	SF_ENTRY_LOADED,
	SF_ENTRY_WAITING,  /* the file's last record is unfinished */
	SF_ENTRY_CHANGED,  /* the file no longer starts with the loaded part, and is being skipped */
	SF_ENTRY_REPLACED, /* the name now belongs to another entry; the content may yet turn up */
	SF_ENTRY_COPY,     /* the loaded part was loaded from another file */
	SF_ENTRY_FAILED    /* the rest could not be loaded; a changed file or a copy keeps its state */
} SfEntryState;

/* A row of the ledger. It follows its content from name to name. */
typedef struct SfLedgerEntry
{
	pg_uuid_t id;
	bool is_stored;
	const char *filename;
	SfEntryState state;
	SfFingerprint loaded;
	int64 next_line;     /* 0 if it is not known */
	SfFile seen;         /* the file at the last look, without its path */
	int64 missing_since; /* when a call found the file gone, in nanoseconds since 1970; or 0 */
	const char *members; /* the archive_members that were loaded, if it is a zip's; or NULL */
	bool has_grown;      /* from one call to another, as a log does */
	const char *error;   /* why the file failed when it was last tried, or NULL */
	uint64 failed_setup; /* the sf_hash_setup of that call */
	List *new_names;     /* of fields, to be added to those that are stored */

	/* These are not written. */
	const char *first_filename;
	bool has_names;    /* of its fields */
	bool has_records;  /* more than a header was loaded from this very file */
	bool was_rotated;  /* it was first loaded under another name */
	bool same_pattern; /* it was last seen through the source's present filename or path */
	bool is_foreign;   /* it is for other members of a zip than the source reads */

	/* For match.c. */
	struct SfLoadFile *holder; /* the file that continues it */
	bool is_found;             /* some file starts with the loaded part */
	bool is_altered;           /* its very file has another name, and does not */
} SfLedgerEntry;

typedef struct SfLedger
{
	SfSideTable table;
	bool is_complete; /* it has the columns for headers and errors */
	bool is_read_only;
	const char *pattern;
	int64 header_lines;
	const char *members;           /* the source's archive_members, or else "*" */
	struct _SPI_plan *insert_plan; /* each is made when it is first needed */
	struct _SPI_plan *update_plan;
} SfLedger;

/* Of which entries the names of fields are wanted. */
typedef enum SfWhichNames
{
	SF_NAMES_OF_ANY,
	SF_NAMES_OF_LATEST,
	SF_NAMES_OF_ALL
} SfWhichNames;

/* The entry, and what is allocated in the current memory context, last only for the call. */
typedef void (*SfEntryVisitor)(void *argument, const SfLedgerEntry *entry);

extern SfLedger *sf_ledger_open(const SfLoad *load, bool is_alone);
extern void sf_ledger_visit_present(SfLedger *ledger, SfEntryVisitor visitor, void *argument);
extern void sf_ledger_visit_named(SfLedger *ledger, List *names, SfEntryVisitor visitor,
								  void *argument);
extern void sf_ledger_visit_recent(SfLedger *ledger, int64 since, SfEntryVisitor visitor,
								   void *argument);
extern void sf_ledger_visit_under(SfLedger *ledger, const char *folder, SfEntryVisitor visitor,
								  void *argument);
extern void sf_ledger_visit_holders(SfLedger *ledger, List *names, SfEntryVisitor visitor,
									void *argument);
extern List *sf_ledger_field_names(SfLedger *ledger, List *listed, SfWhichNames which);
extern void sf_ledger_start_over(SfLedger *ledger, const SfLedgerEntry *entry);
extern bool sf_ledger_counts_rows(SfLedger *ledger, const char *pattern);
extern void sf_ledger_store(SfLedger *ledger, const SfLedgerEntry *entry, int64 nloaded,
							int64 nrejected);
extern void sf_ledger_note_missing(SfLedger *ledger, List *listed, int64 now);

extern SfLedgerEntry *sf_copy_entry(const SfLedgerEntry *entry);
extern void sf_entry_see_unread(SfLedgerEntry *entry, const SfFile *file);
extern bool sf_entry_has_seen(const SfLedgerEntry *entry, const SfFile *file);
extern bool sf_has_grown(const SfLedgerEntry *entry, const SfFile *file);

#endif
