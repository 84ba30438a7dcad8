/*
 * match.c
 *		Decides which entry of the ledger each of the source's files continues.
 *
 * First each file is compared with the entry of its own name. The entries that this leaves without
 * a file are then sought under other names, by content. Where several fit, the longest is right: an
 * entry for a bare header fits almost any file. A file that gives up its own entry for a longer one
 * frees that entry in turn, so the search is repeated until nothing moves.
 */
#include "postgres.h"

#include <xxhash.h>

#include "catalog/pg_authid.h"
#include "common/hashfn.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "common/printable.h"
#include "load/match.h"

typedef struct NameSlot
{
	const char *name;
	SfLedgerEntry *entry;
	uint32 hash;
	char status;
} NameSlot;

#define SH_PREFIX names
#define SH_ELEMENT_TYPE NameSlot
#define SH_KEY_TYPE const char *
#define SH_KEY name
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key), (int) strlen(key))
#define SH_EQUAL(table, a, b) (strcmp(a, b) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) ((slot)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

typedef struct Matcher
{
	const SfLoad *load;
	List *listing;              /* of SfFile, in the order of their paths */
	MemoryContext file_context; /* holds the file that is open */
	bool is_stale;              /* a file has been moved, removed or truncated since the listing */
	bool freed_any;             /* a file has given up its own entry in this round */

	/* The entries that have no file, in the order of compare_heads. */
	SfLedgerEntry **orphans;
	int norphans;
} Matcher;

typedef void (*FileStep)(Matcher *matcher, SfLoadFile *file, SfContent *content);

/* Opens a file for the time of one step. */
static void
examine(Matcher *matcher, SfLoadFile *file, FileStep step)
{
	const SfLoad *load = matcher->load;
	MemoryContext outer = MemoryContextSwitchTo(matcher->file_context);
	SfContent *content =
		sf_content_open(&load->source_options->root, file->file, load->options.settled_before);

	if (content != NULL)
	{
		step(matcher, file, content);
		file->is_partial |= content->is_partial;
	}
	else
		matcher->is_stale = true;
	MemoryContextSwitchTo(outer);
	MemoryContextReset(matcher->file_context);
}

/* Makes a file the holder of an entry. */
static void
pair(Matcher *matcher, SfLoadFile *file, SfLedgerEntry *entry)
{
	if (file->entry != NULL)
	{
		file->entry->holder = NULL;
		matcher->freed_any = true;
	}
	file->entry = entry;
	entry->holder = file;
}

/* Checks a file against the entry of its name. Reading all of a growing log would take too long. */
static void
match_own_entry(Matcher *matcher, SfLoadFile *file, SfContent *content)
{
	SfLedgerEntry *entry = file->named;
	bool has_grown = entry->state != SF_ENTRY_CHANGED && entry->seen.inode == file->file->inode &&
					 entry->seen.size < file->file->size;

	if ((has_grown ? sf_content_has_ends_of : sf_content_starts_with)(content, &entry->loaded))
		pair(matcher, file, entry);
}

/* Returns how many bytes the head of a fingerprint covers. */
static size_t
head_length(const SfLedgerEntry *entry)
{
	return Min(entry->loaded.length, SF_FINGERPRINT_BLOCK);
}

/* Orders an entry before, with or after a head of some length and hash. */
static int
compare_head(const SfLedgerEntry *entry, size_t len, uint64 hash)
{
	if (head_length(entry) != len)
		return head_length(entry) < len ? -1 : 1;
	return (entry->loaded.head > hash) - (entry->loaded.head < hash);
}

static int
compare_heads(const void *a, const void *b)
{
	const SfLedgerEntry *other = *(SfLedgerEntry *const *) b;

	return compare_head(*(SfLedgerEntry *const *) a, head_length(other), other->loaded.head);
}

/* Returns the position of the first orphan that is not ordered before a head. */
static int
find_head(const Matcher *matcher, size_t len, uint64 hash)
{
	int low = 0;

	for (int high = matcher->norphans; low < high;)
	{
		int middle = low + (high - low) / 2;

		if (compare_head(matcher->orphans[middle], len, hash) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns the orphans whose head is the content's. One running hash serves heads of all lengths. */
static List *
orphans_with_head_of(const Matcher *matcher, SfContent *content)
{
	static XXH3_state_t *state;
	size_t available = sf_content_read(content, 0, content->buffer, SF_FINGERPRINT_BLOCK);
	size_t hashed = 0;
	List *found = NIL;

	if (state == NULL && (state = XXH3_createState()) == NULL)
		ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
	XXH3_64bits_reset(state);
	for (int next = 0; next < matcher->norphans; next = find_head(matcher, hashed + 1, 0))
	{
		size_t len = head_length(matcher->orphans[next]);
		uint64 hash;

		if (len > available)
			break;
		XXH3_64bits_update(state, content->buffer + hashed, len - hashed);
		hashed = len;
		hash = XXH3_64bits_digest(state);
		for (int i = find_head(matcher, len, hash);
			 i < matcher->norphans && compare_head(matcher->orphans[i], len, hash) == 0; i++)
			found = lappend(found, matcher->orphans[i]);
	}
	return found;
}

/*
 * Returns whether an orphan's content has left its name. If the entry came from another pattern,
 * the listing does not tell. The name is then looked up, if the user could do that anyway: the user
 * may have written it into the ledger.
 */
static bool
has_left_its_name(const Matcher *matcher, const SfLedgerEntry *entry, const SfLoadFile *file)
{
	const SfRoot *root = &matcher->load->source_options->root;
	const char *path = entry->filename;
	struct stat status;

	if (entry->is_listed || entry->same_pattern || entry->state == SF_ENTRY_REPLACED ||
		entry->seen.inode == file->file->inode)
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
	return sf_root_stat(root, path, &status) != 0 && errno == ENOENT;
}

/*
 * Returns the candidate that is most likely to be a file's entry and has not been tried, or NULL.
 */
static SfLedgerEntry *
best_candidate(List *candidates, const SfLoadFile *file)
{
	int64 held = file->entry != NULL ? file->entry->loaded.length : 0;
	SfLedgerEntry *best = NULL;
	ListCell *cell;

	foreach (cell, candidates)
	{
		SfLedgerEntry *entry = lfirst(cell);
		int64 length = entry->loaded.length;

		if (entry->holder != NULL || entry->differs_from == file || length <= held)
			continue;
		if (best == NULL || length > best->loaded.length ||
			(length == best->loaded.length && entry->seen.inode == file->file->inode))
			best = entry;
	}
	return best;
}

/* Gives a file the longest orphan of another name whose whole loaded part it starts with. */
static void
match_orphan(Matcher *matcher, SfLoadFile *file, SfContent *content)
{
	List *candidates = orphans_with_head_of(matcher, content);
	SfLedgerEntry *entry;

	while ((entry = best_candidate(candidates, file)) != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		if (strcmp(entry->filename, file->name) != 0 && has_left_its_name(matcher, entry, file) &&
			sf_content_starts_with(content, &entry->loaded))
		{
			pair(matcher, file, entry);
			return;
		}
		entry->differs_from = file;
	}
}

/* Seeks the entries that have no file among the files that are new or have been touched. */
static void
match_orphans(Matcher *matcher, List *touched, List *entries)
{
	ListCell *cell;

	matcher->orphans = palloc(list_length(entries) * sizeof(SfLedgerEntry *));
	do
	{
		matcher->freed_any = false;
		matcher->norphans = 0;
		foreach (cell, entries)
		{
			SfLedgerEntry *entry = lfirst(cell);

			if (entry->holder == NULL && entry->loaded.length > 0)
				matcher->orphans[matcher->norphans++] = entry;
		}
		qsort(matcher->orphans, matcher->norphans, sizeof(SfLedgerEntry *), compare_heads);
		foreach (cell, touched)
			if (matcher->norphans > 0 && !matcher->is_stale)
				examine(matcher, lfirst(cell), match_orphan);
	} while (matcher->freed_any);
}

static int
compare_path_with_cell(const void *path, const void *cell)
{
	return strcmp(path, ((const SfFile *) lfirst((const ListCell *) cell))->path);
}

/* Returns the listed file that has this one's name without its last extension, or NULL. */
static const SfFile *
find_original(const Matcher *matcher, const SfFile *file)
{
	const char *dot = strrchr(file->path, '.');
	const ListCell *cell;

	if (dot == NULL)
		return NULL;
	cell = bsearch(pnstrdup(file->path, dot - file->path), list_head(matcher->listing),
				   list_length(matcher->listing), sizeof(ListCell), compare_path_with_cell);
	return cell != NULL ? lfirst(cell) : NULL;
}

/*
 * Makes a compressed file wait if it has just been written and its original is still there. gzip
 * is about to remove that, and the file will then continue the original's entry. Its age is told by
 * ctime, because gzip gives it the original's mtime.
 */
static void
await_removal_of_original(Matcher *matcher, SfLoadFile *file, SfContent *content)
{
	const SfLoad *load = matcher->load;
	TimestampTz written = sf_file_modified(&(SfFile){.mtime = file->file->ctime});
	const SfFile *original = find_original(matcher, file->file);
	SfFingerprint all;
	SfContent *plain;

	if (!content->is_compressed || written < load->options.settled_before)
		return;
	all = sf_extend_fingerprint(content, (SfFingerprint){0}, original->size + 1);
	plain = sf_content_open(&load->source_options->root, original, load->options.settled_before);
	if (plain == NULL)
		matcher->is_stale = true;
	else if (all.length == original->size && sf_content_starts_with(plain, &all))
		file->is_partial = true;
}

/* Returns a hash table of the entries that have a name now. */
static names_hash *
index_by_name(List *entries)
{
	names_hash *names = names_create(CurrentMemoryContext, list_length(entries), NULL);
	ListCell *cell;

	foreach (cell, entries)
	{
		SfLedgerEntry *entry = lfirst(cell);
		bool found;

		if (entry->state != SF_ENTRY_REPLACED)
			names_insert(names, entry->filename, &found)->entry = entry;
	}
	return names;
}

/* Finds the entry of a file's name, and pairs them if the file still holds its content. */
static SfLoadFile *
match_by_name(Matcher *matcher, names_hash *names, SfFile *listed)
{
	SfLoadFile *file = palloc0(sizeof(SfLoadFile));
	const char *path = sf_full_path(&matcher->load->source_options->root, listed->path);
	NameSlot *slot;

	file->file = listed;
	file->name = pg_verifymbstr(path, (int) strlen(path), true) ? path : sf_printable(path);
	if ((slot = names_lookup(names, file->name)) == NULL)
		return file;

	file->named = slot->entry;
	file->named->is_listed = true;
	file->is_untouched = sf_entry_has_seen(file->named, listed);
	if (!file->is_untouched)
		examine(matcher, file, match_own_entry);
	else if (file->named->state != SF_ENTRY_CHANGED)
		pair(matcher, file, file->named);
	return file;
}

/*
 * Sets matched to an SfLoadFile for each SfFile. Returns false if the files have been moved about
 * meanwhile; the caller must then list them and read the entries again.
 */
bool
sf_match_files(const SfLoad *load, List *files, List *entries, List **matched)
{
	Matcher matcher = {.load = load,
					   .listing = files,
					   .file_context = AllocSetContextCreate(CurrentMemoryContext, "simd_fdw match",
															 ALLOCSET_DEFAULT_SIZES)};
	names_hash *names = index_by_name(entries);
	List *touched = NIL;
	ListCell *cell;

	*matched = NIL;
	foreach (cell, files)
	{
		SfLoadFile *file = match_by_name(&matcher, names, lfirst(cell));

		CHECK_FOR_INTERRUPTS();
		*matched = lappend(*matched, file);
		if (!file->is_untouched)
			touched = lappend(touched, file);
	}
	if (touched != NIL)
		match_orphans(&matcher, touched, entries);
	foreach (cell, touched)
		if (find_original(&matcher, ((SfLoadFile *) lfirst(cell))->file) != NULL)
			examine(&matcher, lfirst(cell), await_removal_of_original);
	MemoryContextDelete(matcher.file_context);
	return !matcher.is_stale;
}
