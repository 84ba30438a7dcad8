/*
 * moves.c
 *		Writes to the ledger where its entries' files have gone, before any of them is loaded.
 *
 * The evidence for a rotation is in how the files differ from their entries. max_files may stop a
 * call halfway through a chain of renames, and the next one would find only a part of it.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "load/match.h"

/* The kernel's clock for the times of files ticks at least 100 times a second. */
#define MAX_TICK_NS (SF_NS_PER_SECOND / 50)
#define TICK_POLL_US 500

/* Returns whether any entry changes its name, or gives it up. */
bool
sf_any_moved(const SfMatch *match)
{
	ListCell *cell;

	foreach (cell, match->files)
		if (sf_is_rotated(lfirst(cell)) || ((SfLoadFile *) lfirst(cell))->ends_named)
			return true;
	return false;
}

/* Stores that an entry has lost its name. */
void
sf_record_replaced(const SfLoad *load, SfLedgerEntry *entry)
{
	/* What was loaded of a copy is another entry's to recognise. */
	if (entry->state == SF_ENTRY_COPY)
		entry->loaded = (SfFingerprint){0};
	entry->state = SF_ENTRY_REPLACED;
	entry->error = NULL;
	if (entry->missing_since == 0)
		entry->missing_since = sf_read_clock(CLOCK_REALTIME);
	sf_ledger_store(load->ledger, entry, 0, 0);
}

/* Gives an entry the name of its file. */
static void
record_rotation(const SfLoad *load, SfLoadFile *file)
{
	SfLedgerEntry *entry = file->entry;

	file->was_renamed = sf_same_identity(&entry->seen, file->file);
	entry->filename = file->name;
	if (entry->state != SF_ENTRY_COPY && entry->state != SF_ENTRY_FAILED)
		entry->state = SF_ENTRY_LOADED;
	entry->was_rotated = true;
	entry->missing_since = 0;
	sf_entry_see_unread(entry, file->file);
	sf_ledger_store(load->ledger, entry, 0, 0);
}

/* Warns that a log was rotated out of sight since the last call. */
static void
warn_of_lost_log(const SfLoadFile *file)
{
	ereport(
		WARNING,
		(errmsg("file \"%s\" has been rotated, but its earlier content was not found", file->name),
		 errdetail("Any records that it gained after the last call could not be loaded."),
		 errhint("Load more often, keep more rotated files, or let the source's pattern match "
				 "all their names.")));
}

/* Stores the names that entries have gained and lost, and which have no file now. */
void
sf_record_moves(const SfLoad *load, const SfMatch *match)
{
	ListCell *cell;

	foreach (cell, match->files)
	{
		SfLoadFile *file = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (file->has_lost_named)
			warn_of_lost_log(file);
		if (file->ends_named)
			sf_record_replaced(load, file->named);
		if (sf_is_rotated(file))
			record_rotation(load, file);
	}
	if (match->any_missing)
		sf_ledger_note_missing(load->ledger, sf_listed_names(match), sf_read_clock(CLOCK_REALTIME));
}

/*
 * Waits, for some milliseconds at most, until new times of files are later than those that the call
 * has stored. Otherwise a file that is made right after it could pass for one that it has seen.
 */
void
sf_await_next_tick(const SfMatch *match)
{
	int64 now = sf_read_clock(CLOCK_REALTIME);
	int64 latest = match->any_missing ? now : 0;
	ListCell *cell;

	foreach (cell, match->touched)
		if (((SfLoadFile *) lfirst(cell))->file->ctime <= now)
			latest = Max(latest, ((SfLoadFile *) lfirst(cell))->file->ctime);
	for (int64 waited = 0; sf_read_clock(CLOCK_REALTIME_COARSE) <= latest && waited < MAX_TICK_NS;
		 waited += TICK_POLL_US * 1000L)
		pg_usleep(TICK_POLL_US);
}
