/*
 * nominate.c
 *		Finds the entries that a file may continue under a new name. match.h has the model.
 *
 * Each file is put in hash tables under what an entry of it would have: an identity, a time,
 * earlier names. The entries are then looked up as they come from the ledger, and only those that
 * are nominated are kept. No file is compared with all entries, and no content is read here.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "load/match.h"

/* How many rotations may lie between two calls, for a file that is not known by anything else. */
#define MAX_MISSED_ROTATIONS 100

/* A time and a size that more files than this have in common do not tell them apart. */
#define MAX_FILES_OF_A_TIME 256

/* If more names than this hold something else at once, the files have been rewritten. */
#define MAX_DISPLACED 16

typedef struct Nominator
{
	SfMatch *match;
	SfNameMap *by_facts; /* keyed by identity_key, time_key and move_key */
	SfNameMap *by_earlier_name;
	SfNameMap *by_earlier_generation; /* for series whose live name is not listed */
	MemoryContext context;            /* holds what is kept */
} Nominator;

static bool
in_same_folder(const char *path, const char *other)
{
	const char *slash = strrchr(path, '/');
	size_t len = slash != NULL ? (size_t) (slash - path) + 1 : 0;

	return strncmp(path, other, len) == 0 && strchr(other + len, '/') == NULL;
}

/* Returns whether a file is the one that an entry last saw. */
bool
sf_is_file_of(const SfMatch *match, const SfLoadFile *file, const SfLedgerEntry *entry)
{
	return sf_is_same_file(
		&match->load->source_options->root, &entry->seen, file->file,
		file->file->mtime == entry->seen.mtime ||
			(entry->missing_since == 0 && in_same_folder(file->name, entry->filename)));
}

/* Returns whether two paths give each of the source's partition columns the same value. */
bool
sf_in_same_partition(const SfMatch *match, const char *path, const char *other)
{
	const SfOptions *options = match->load->source_options;

	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];
		size_t len;
		const char *a;
		const char *b;

		if (column->source != SF_SOURCE_PARTITION)
			continue;
		a = sf_partition_value(path, column->header_name, &len);
		b = sf_partition_value(other, column->header_name, &len);
		if (a == NULL || b == NULL ? a != b : strcmp(a, b) != 0)
			return false;
	}
	return true;
}

/*
 * Returns whether an entry's content may have left its name. If the entry came from another
 * pattern, the listing does not tell. The name is then looked up, if the user could do that anyway:
 * the user may have written it into the ledger.
 */
static bool
may_have_left_its_name(const SfMatch *match, const SfLedgerEntry *entry)
{
	const SfRoot *root = &match->load->source_options->root;
	const char *path = entry->filename;

	if (entry->same_pattern || entry->state == SF_ENTRY_REPLACED ||
		sf_name_map_get(match->by_name, path) != NIL)
		return true;
	if (root->directory != NULL)
	{
		const char *prefix = sf_full_path(root, "");

		if (strncmp(path, prefix, strlen(prefix)) != 0)
			return false;
		path += strlen(prefix);
	}
	else if (!has_privs_of_role(GetUserId(), ROLE_PG_READ_SERVER_FILES))
		return false;
	return sf_look_at(root, path, SF_LOOK_AT_TARGET).type == SF_FILE_MISSING;
}

/*
 * Returns the earliest time at which an entry can have gone missing and still be this file's. A
 * file that comes back compressed has only just been made, but it has kept its mtime.
 */
static int64
earliest_missing(const SfMatch *match, SfLoadFile *file, bool by_mtime)
{
	int64 made = sf_birth_of(match, file) != 0 ? file->file->birth : file->file->ctime;

	if (by_mtime)
		made = Min(made, file->file->mtime);
	return made - match->load->options.settle_time;
}

/*
 * Returns whether an entry had been missing for too long when a file under another name was made.
 */
static bool
is_forgotten(const SfMatch *match, SfLoadFile *file, const SfLedgerEntry *entry, SfReason reason)
{
	bool was_replaced = entry->state == SF_ENTRY_REPLACED;

	/* The series is back, as after a remount, and may have been rotated while it was away. */
	if (reason == SF_BY_SERIES && !was_replaced &&
		(file->file->mtime == entry->seen.mtime ||
		 sf_name_map_get(match->by_name, entry->filename) != NIL))
		return false;
	return entry->missing_since != 0 &&
		   entry->missing_since < earliest_missing(match, file, was_replaced);
}

/* Returns whether a reason that a hash table has suggested holds. */
static bool
is_nominated(const SfMatch *match, SfLoadFile *file, const SfLedgerEntry *entry, SfReason reason)
{
	if (strcmp(entry->filename, file->name) == 0 ||
		!sf_in_same_partition(match, file->name, entry->filename))
		return false;
	if (reason == SF_BY_IDENTITY)
		return sf_is_file_of(match, file, entry);
	if (entry->loaded.length == 0 ||
		(reason == SF_BY_TIME && file->file->ctime <= entry->seen.ctime))
		return false;
	return !is_forgotten(match, file, entry, reason) && may_have_left_its_name(match, entry);
}

static void
add_candidate(SfLoadFile *file, SfLedgerEntry *entry, SfReason reason)
{
	SfCandidate *candidate = palloc(sizeof(SfCandidate));

	*candidate = (SfCandidate){.entry = entry, .reason = reason};
	file->candidates = lappend(file->candidates, candidate);
}

/*
 * Offers an entry to some files. *kept is the entry in lasting memory, or NULL until it is needed.
 */
static void
offer(const Nominator *nominator, List *files, const SfLedgerEntry *entry, SfReason reason,
	  SfLedgerEntry **kept)
{
	ListCell *cell;

	foreach (cell, files)
		if (is_nominated(nominator->match, lfirst(cell), entry, reason))
		{
			MemoryContext outer = MemoryContextSwitchTo(nominator->context);

			if (*kept == NULL)
				*kept = sf_copy_entry(entry);
			add_candidate(lfirst(cell), *kept, reason);
			MemoryContextSwitchTo(outer);
		}
}

static char *
identity_key(const SfFile *file)
{
	return psprintf(UINT64_FORMAT, file->identity.number);
}

/* The size is -1 for a file that has been compressed, which keeps only its time. */
static char *
time_key(const SfFile *file, int64 size)
{
	return psprintf(INT64_FORMAT " " INT64_FORMAT, file->mtime, size);
}

/* For a folder that has been moved by tar or the like, which keeps only whole seconds. */
static char *
move_key(const SfFile *file, const char *name)
{
	return psprintf(INT64_FORMAT " " INT64_FORMAT " %s", file->mtime / SF_NS_PER_SECOND, file->size,
					last_dir_separator(name) != NULL ? last_dir_separator(name) + 1 : name);
}

static void
offer_by_time(const Nominator *nominator, const SfLedgerEntry *entry, int64 size,
			  SfLedgerEntry **kept)
{
	List *files = sf_name_map_get(nominator->by_facts, time_key(&entry->seen, size));

	if (list_length(files) <= MAX_FILES_OF_A_TIME)
		offer(nominator, files, entry, SF_BY_TIME, kept);
}

/* Makes an entry a candidate of each file that nominates it. kept is as for offer. */
static void
nominate_entry(const Nominator *nominator, const SfLedgerEntry *entry, SfLedgerEntry *kept)
{
	const char *plain = sf_plain_name(entry->filename);
	bool is_name_reused = kept != NULL || entry->state == SF_ENTRY_REPLACED;

	offer(nominator, sf_name_map_get(nominator->by_facts, identity_key(&entry->seen)), entry,
		  SF_BY_IDENTITY, &kept);
	offer(nominator, sf_name_map_get(nominator->by_earlier_name, plain), entry, SF_BY_SERIES,
		  &kept);
	offer(nominator, sf_name_map_get(nominator->by_earlier_name, sf_zip_name(plain)), entry,
		  SF_BY_SERIES, &kept);
	if (is_name_reused || entry->was_rotated)
		offer(nominator, sf_name_map_get(nominator->by_earlier_generation, plain), entry,
			  SF_BY_SERIES, &kept);
	offer_by_time(nominator, entry, entry->seen.size, &kept);
	if (plain == entry->filename)
		offer_by_time(nominator, entry, -1, &kept);
	if (!entry->same_pattern)
		offer(nominator,
			  sf_name_map_get(nominator->by_facts, move_key(&entry->seen, entry->filename)), entry,
			  SF_BY_TIME, &kept);
}

/* An SfEntryVisitor for the entries that no listed file has the name of. */
static void
nominate_unlisted(void *argument, const SfLedgerEntry *entry)
{
	const Nominator *nominator = argument;

	if (!entry->is_foreign && (entry->state == SF_ENTRY_REPLACED ||
							   sf_name_map_get(nominator->match->by_name, entry->filename) == NIL))
		nominate_entry(nominator, entry, NULL);
}

/* Puts a file in the hash tables. */
static void
add_file(Nominator *nominator, SfLoadFile *file)
{
	const SfSeriesName *series = &file->series;
	SfNameMap *generations = sf_is_live_name_listed(nominator->match, series)
								 ? nominator->by_earlier_name
								 : nominator->by_earlier_generation;
	ListCell *cell;

	sf_name_map_add(nominator->by_facts, identity_key(file->file), file);
	sf_name_map_add(nominator->by_facts, move_key(file->file, file->name), file);

	/* A time in whole seconds has been rounded or set, and unrelated files share it. */
	if (file->file->mtime % SF_NS_PER_SECOND != 0)
	{
		sf_name_map_add(nominator->by_facts, time_key(file->file, file->file->size), file);
		if (series->plain != file->name)
			sf_name_map_add(nominator->by_facts, time_key(file->file, -1), file);
	}

	/* For sf_zip_name. */
	if (series->plain != file->name)
		sf_name_map_add(nominator->by_earlier_name, file->name, file);

	/* Any suffix will do, as in app.log.old. */
	for (const char *p = series->plain + strlen(series->plain); p > series->plain && *p != '/'; p--)
		if (*p == '\0' || strchr("._-~", *p) != NULL)
			sf_name_map_add(nominator->by_earlier_name, pnstrdup(series->plain, p - series->plain),
							file);
	foreach (cell, series->live)
		sf_name_map_add(nominator->by_earlier_name, lfirst(cell), file);
	for (int i = Max(series->generation - MAX_MISSED_ROTATIONS, 0); i < series->generation; i++)
		sf_name_map_add(generations, sf_generation_name(series, i), file);
}

/* Offers the entries whose live names hold something else to all files that continue none. */
static void
nominate_displaced(const Nominator *nominator)
{
	List *strangers = NIL;
	List *displaced = NIL;
	ListCell *cell;

	foreach (cell, nominator->match->touched)
	{
		SfLoadFile *file = lfirst(cell);

		if (!sf_has_history(file))
			strangers = lappend(strangers, file);
		if (file->entry == NULL && file->named != NULL && file->named->has_records &&
			file->series.live == NIL)
			displaced = lappend(displaced, file->named);
	}
	foreach (cell, list_length(displaced) <= MAX_DISPLACED ? displaced : NIL)
	{
		SfLedgerEntry *entry = lfirst(cell);

		offer(nominator, strangers, entry, SF_BY_DISPLACEMENT, &entry);
	}
}

/* Gives some files their candidates, of which an entry that one continues already is the first. */
void
sf_nominate(SfMatch *match, List *files)
{
	Nominator nominator = {.match = match,
						   .by_facts = sf_name_map_create(2 * list_length(files)),
						   .by_earlier_name = sf_name_map_create(list_length(files)),
						   .by_earlier_generation = sf_name_map_create(0),
						   .context = CurrentMemoryContext};
	int64 since = PG_INT64_MAX;
	ListCell *cell;

	foreach (cell, files)
	{
		SfLoadFile *file = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		add_file(&nominator, file);
		since = Min(since, earliest_missing(match, file, true));
		if (file->entry != NULL)
			add_candidate(file, file->entry,
						  sf_is_file_of(match, file, file->entry) ? SF_BY_IDENTITY : SF_BY_NAME);
	}
	foreach (cell, match->files)
	{
		SfLoadFile *file = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (file->named != NULL && (!file->is_untouched || file->entry == NULL))
			nominate_entry(&nominator, file->named, file->named);
	}
	nominate_displaced(&nominator);
	sf_ledger_visit_recent(match->load->ledger, since, nominate_unlisted, &nominator);
}
