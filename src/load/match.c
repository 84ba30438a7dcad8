/*
 * match.c
 *		Decides which entry of the ledger each of the source's files continues.
 *
 * match.h has the model. Most files are settled by the entry of their own name. The other steps are
 * only taken for what that leaves open.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "load/attempt.h"
#include "load/match.h"

typedef struct Matcher
{
	const SfLoad *load;
	List *listing;
	bool tests_files; /* to leave out those that cannot be read */
	SfMatch *match;
	MemoryContext context;      /* holds what is kept */
	MemoryContext file_context; /* holds the file that is open */
	List *unfinished;           /* the entries that were waiting, and whose names are gone */
	bool freed_any;             /* an entry or a file has lost its partner in this round */
} Matcher;

/* An SfEntryVisitor that gives an entry to the file of its name. */
static void
attach_entry(void *argument, const SfLedgerEntry *entry)
{
	Matcher *matcher = argument;
	List *files = sf_name_map_get(matcher->match->by_name, entry->filename);
	MemoryContext outer = MemoryContextSwitchTo(matcher->context);
	SfLoadFile *file = files != NIL ? linitial(files) : NULL;

	if (file == NULL && entry->state == SF_ENTRY_WAITING)
		matcher->unfinished = lappend(matcher->unfinished, sf_copy_entry(entry));
	if (file == NULL || entry->state == SF_ENTRY_REPLACED)
		matcher->match->any_missing = true;
	else if (entry->is_foreign)
		file->other_members = lappend(file->other_members, pstrdup(entry->members));
	else
		file->named = sf_copy_entry(entry);
	MemoryContextSwitchTo(outer);
}

/* Makes an SfLoadFile of each SfFile, and finds the entries that have their names. */
static void
read_named_entries(Matcher *matcher)
{
	List *listing = matcher->listing;
	SfMatch *match = matcher->match;
	List *unknown = NIL;
	ListCell *cell;

	match->by_name = sf_name_map_create(list_length(listing));
	foreach (cell, listing)
	{
		SfLoadFile *file = palloc0(sizeof(SfLoadFile));

		file->file = lfirst(cell);
		file->name = sf_listed_name(match->load, file->file);
		match->files = lappend(match->files, file);
		sf_name_map_add(match->by_name, file->name, file);
	}
	sf_ledger_visit_present(match->load->ledger, attach_entry, matcher);

	/* These may have been missing, or loaded through another pattern. */
	foreach (cell, match->files)
		if (((SfLoadFile *) lfirst(cell))->named == NULL)
			unknown = lappend(unknown, unconstify(char *, ((SfLoadFile *) lfirst(cell))->name));
	if (unknown != NIL)
		sf_ledger_visit_named(match->load->ledger, unknown, attach_entry, matcher);
}

/* Checks a file against the entry of its name. Reading all of a growing log would take too long. */
static void
compare_with_named(Matcher *matcher, SfLoadFile *file)
{
	MemoryContext outer = MemoryContextSwitchTo(matcher->file_context);
	SfContent *content = sf_open_listed(matcher->match, file);
	SfLedgerEntry *entry = file->named;
	bool ends_suffice =
		entry->state != SF_ENTRY_CHANGED && sf_same_identity(&entry->seen, file->file) &&
		(entry->seen.size < file->file->size || entry->seen.ctime == file->file->ctime);

	if ((ends_suffice && sf_content_has_ends_of(content, &entry->loaded)) ||
		sf_content_starts_with(content, &entry->loaded))
		sf_continue_entry(file, entry);
	file->is_partial = content->is_partial || (file->entry == NULL && content->is_interrupted);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(matcher->file_context);
}

/* Lets a file continue the entry of its name, if it still holds that content. */
static void
match_by_name(Matcher *matcher, SfLoadFile *file)
{
	const SfLoad *load = matcher->match->load;
	SfLedgerEntry *entry = file->named;

	file->is_untouched = entry != NULL && sf_entry_has_seen(entry, file->file) &&
						 (entry->error == NULL || entry->failed_setup == load->setup);
	if (matcher->tests_files && (!file->is_untouched || entry->error != NULL))
		file->unreadable = sf_test_file(load, file->file);
	file->is_partial = file->unreadable != NULL;
	if (!file->is_untouched)
	{
		matcher->match->touched = lappend(matcher->match->touched, file);
		if (entry != NULL && file->unreadable == NULL)
			compare_with_named(matcher, file);
	}
	else if (entry->state == SF_ENTRY_CHANGED)
		file->has_changed = true;
	else
		sf_continue_entry(file, entry);
}

/* Orders candidates from the best. An entry for a bare header fits almost any file. */
static int
compare_candidates(const ListCell *a, const ListCell *b)
{
	const SfCandidate *x = lfirst(a);
	const SfCandidate *y = lfirst(b);

	if (x->entry->loaded.length != y->entry->loaded.length)
		return x->entry->loaded.length > y->entry->loaded.length ? -1 : 1;
	if (x->entry->has_records != y->entry->has_records)
		return x->entry->has_records ? -1 : 1;
	return (int) y->reason - (int) x->reason;
}

/* Returns whether a file's content confirms a candidate. *content is opened if it is NULL. */
static bool
confirms(Matcher *matcher, SfLoadFile *file, SfCandidate *candidate, SfContent **content)
{
	SfLedgerEntry *entry = candidate->entry;
	char byte;

	if (candidate->is_compared)
		return candidate->is_confirmed;
	if (*content == NULL)
		*content = sf_open_listed(matcher->match, file);
	candidate->is_compared = true;
	candidate->is_confirmed = sf_content_starts_with(*content, &entry->loaded);

	/* A file that had grown would have a later time. */
	if (candidate->is_confirmed && candidate->reason == SF_BY_TIME)
		candidate->is_confirmed =
			sf_content_read(*content, Max(entry->loaded.length, entry->seen.size), &byte, 1) == 0;

	entry->is_found |= candidate->is_confirmed;
	if (!candidate->is_confirmed && candidate->reason == SF_BY_IDENTITY)
		entry->is_altered = true;
	if (!candidate->is_confirmed && candidate->reason == SF_BY_SERIES && !sf_has_history(file))
		file->is_partial |= sf_content_may_grow_into(*content, &entry->loaded);
	file->is_partial |= (*content)->is_partial;
	return candidate->is_confirmed;
}

/*
 * Returns whether a candidate is free, or held by a file that only looks like its own, as a new log
 * does that starts with the same lines. The very file, or one with its very time, then comes first.
 */
static bool
is_available(const Matcher *matcher, const SfLoadFile *file, const SfCandidate *candidate)
{
	SfLedgerEntry *entry = candidate->entry;

	if (entry->holder == NULL)
		return true;
	if (sf_is_file_of(matcher->match, entry->holder, entry))
		return false;
	return candidate->reason == SF_BY_IDENTITY ||
		   (candidate->reason == SF_BY_SERIES && entry->holder->named == entry &&
			file->file->mtime == entry->seen.mtime &&
			entry->holder->file->mtime > entry->seen.mtime);
}

/*
 * Gives a file its best candidate. Those that come after it are compared as well if they have lost
 * their names to other content, to learn whether that is a conflict.
 */
static void
choose_candidate(Matcher *matcher, SfLoadFile *file)
{
	MemoryContext outer = MemoryContextSwitchTo(matcher->file_context);
	SfContent *content = NULL;
	bool has_chosen = false;
	ListCell *cell;

	foreach (cell, file->candidates)
	{
		SfCandidate *candidate = lfirst(cell);
		SfLedgerEntry *entry = candidate->entry;

		CHECK_FOR_INTERRUPTS();
		if (entry == file->entry)
			has_chosen = true;
		else if (has_chosen)
		{
			if (entry->holder == NULL && entry->has_records && entry->missing_since == 0 &&
				candidate->reason >= SF_BY_SERIES)
				confirms(matcher, file, candidate, &content);
		}
		else if (is_available(matcher, file, candidate) &&
				 confirms(matcher, file, candidate, &content))
		{
			matcher->freed_any |= file->entry != NULL || entry->holder != NULL;
			sf_continue_entry(file, entry);
			has_chosen = true;
		}
	}
	MemoryContextSwitchTo(outer);
	MemoryContextReset(matcher->file_context);
}

/* Seeks entries under other names. A file that takes one may free another, so this is repeated. */
static void
match_by_candidates(Matcher *matcher)
{
	SfMatch *match = matcher->match;
	bool any_open = match->any_missing;
	List *files = NIL;
	ListCell *cell;

	foreach (cell, match->files)
	{
		SfLoadFile *file = lfirst(cell);

		any_open |= !file->is_untouched &&
					(!sf_has_history(file) || !sf_is_file_of(match, file, file->entry));
		if ((!file->is_untouched || sf_is_known_copy(file)) && file->unreadable == NULL)
			files = lappend(files, file);
	}
	if (!any_open || files == NIL)
		return;
	sf_nominate(match, files);
	foreach (cell, files)
		list_sort(((SfLoadFile *) lfirst(cell))->candidates, compare_candidates);
	do
	{
		matcher->freed_any = false;
		foreach (cell, files)
			choose_candidate(matcher, lfirst(cell));
	} while (matcher->freed_any);
}

/* Tells of the files that have gone while their last record was still waiting. */
static void
warn_of_unfinished(const Matcher *matcher)
{
	SfNameMap *continued = sf_name_map_create(0);
	ListCell *cell;

	foreach (cell, matcher->unfinished != NIL ? matcher->match->touched : NIL)
	{
		SfLoadFile *file = lfirst(cell);

		if (file->entry != NULL)
			sf_name_map_add(continued, file->entry->filename, file);
	}
	foreach (cell, matcher->unfinished)
	{
		const char *name = ((SfLedgerEntry *) lfirst(cell))->filename;

		if (sf_name_map_get(continued, name) == NIL)
			ereport(
				WARNING,
				(errmsg("file \"%s\" has gone before its last record was finished", name),
				 errhint(
					 "If such files are complete without a last line end, give settle_time 0.")));
	}
}

/* Takes all the steps, given a Matcher. */
static void
match_all(void *argument)
{
	Matcher *matcher = argument;
	SfMatch *match = matcher->match = palloc0(sizeof(SfMatch));
	ListCell *cell;

	match->load = matcher->load;
	matcher->unfinished = NIL;
	read_named_entries(matcher);
	foreach (cell, match->files)
	{
		CHECK_FOR_INTERRUPTS();
		match_by_name(matcher, lfirst(cell));
	}
	if (match->touched != NIL || match->any_missing)
	{
		match->by_plain_name = sf_name_map_create(list_length(match->files));
		foreach (cell, match->files)
		{
			SfLoadFile *file = lfirst(cell);

			file->series = sf_parse_series_name(file->name);
			sf_name_map_add(match->by_plain_name, file->series.plain, file);
		}
		match_by_candidates(matcher);
		sf_find_copies(match, matcher->file_context);
		sf_judge_reused_names(match);
		warn_of_unfinished(matcher);
	}
}

/*
 * Finds out what each of a list of SfFile is. If a file that cannot be read may not fail the call,
 * the files are tested; but only after such an error, since that reads them once more.
 */
SfMatch *
sf_match_files(const SfLoad *load, List *listing)
{
	Matcher matcher = {.load = load,
					   .listing = listing,
					   .context = CurrentMemoryContext,
					   .file_context = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw match",
															 ALLOCSET_DEFAULT_SIZES)};
	ErrorData *error = sf_survives_files(load) ? sf_attempt(match_all, &matcher) : NULL;

	if (error != NULL && !sf_is_fault_of_reading(error))
		ReThrowError(error);
	matcher.tests_files = error != NULL;
	if (error != NULL || !sf_survives_files(load))
		match_all(&matcher);
	MemoryContextDelete(matcher.file_context);
	return matcher.match;
}
