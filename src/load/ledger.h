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
	SF_ENTRY_WAITING, /* the file's last record is unfinished */
	SF_ENTRY_CHANGED, /* the file no longer starts with the loaded part, and is being skipped */
	SF_ENTRY_REPLACED /* the name now belongs to another entry; the content may yet turn up */
} SfEntryState;

/* A row of the ledger. It follows its content from name to name. */
typedef struct SfLedgerEntry
{
	pg_uuid_t id;
	bool is_stored;
	const char *filename;
	SfEntryState state;
	SfFingerprint loaded;
	int64 next_line;   /* 0 if the file is of a kind that cannot be continued */
	SfFile seen;       /* the file's size, times and inode at the last look; no path or device */
	bool was_rotated;  /* it was first loaded under another name */
	bool same_pattern; /* it was last seen through the source's present filename or path */

	/* For match.c. */
	bool is_listed; /* a file of this name is among the source's */
	struct SfLoadFile *holder;
	struct SfLoadFile *differs_from;
} SfLedgerEntry;

typedef struct SfLedger
{
	SfSideTable table;
	const char *pattern;
	struct _SPI_plan *insert_plan; /* each is made when it is first needed */
	struct _SPI_plan *update_plan;
	struct _SPI_plan *find_plan;
} SfLedger;

extern SfLedger *sf_ledger_open(const SfLoad *load);
extern List *sf_ledger_entries(SfLedger *ledger);
extern SfLedgerEntry *sf_ledger_find(SfLedger *ledger, const char *filename);
extern void sf_ledger_store(SfLedger *ledger, const SfLedgerEntry *entry, int64 nloaded,
							int64 nrejected);
extern bool sf_entry_has_seen(const SfLedgerEntry *entry, const SfFile *file);

#endif
