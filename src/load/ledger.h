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
	SF_ENTRY_COPY      /* the loaded part was loaded from another file */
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
	SfFile seen;         /* the file's size, times and inode at the last look; no path or device */
	int64 missing_since; /* when a call found the file gone, in nanoseconds since 1970; or 0 */
	const char *members; /* the archive_members that were loaded, if it is a zip's; or NULL */
	bool has_grown;      /* from one call to another, as a log does */

	/* These are not stored. */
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
	const char *pattern;
	int64 header_lines;
	const char *members;           /* the source's archive_members, or else "*" */
	struct _SPI_plan *insert_plan; /* each is made when it is first needed */
	struct _SPI_plan *update_plan;
} SfLedger;

/* The entry, and what is allocated in the current memory context, last only for the call. */
typedef void (*SfEntryVisitor)(void *argument, const SfLedgerEntry *entry);

extern SfLedger *sf_ledger_open(const SfLoad *load);
extern void sf_ledger_visit_present(SfLedger *ledger, SfEntryVisitor visitor, void *argument);
extern void sf_ledger_visit_named(SfLedger *ledger, List *names, SfEntryVisitor visitor,
								  void *argument);
extern void sf_ledger_visit_recent(SfLedger *ledger, int64 since, SfEntryVisitor visitor,
								   void *argument);
extern bool sf_ledger_counts_rows(SfLedger *ledger);
extern void sf_ledger_store(SfLedger *ledger, const SfLedgerEntry *entry, int64 nloaded,
							int64 nrejected);
extern void sf_ledger_note_missing(SfLedger *ledger, List *listed, int64 now);

extern SfLedgerEntry *sf_copy_entry(const SfLedgerEntry *entry);
extern bool sf_entry_has_seen(const SfLedgerEntry *entry, const SfFile *file);
extern bool sf_has_grown(const SfLedgerEntry *entry, const SfFile *file);

#endif
