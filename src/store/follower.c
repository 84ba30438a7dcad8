/*
 * follower.c
 *		Opens the very files that a scan has listed, whatever has become of their names since.
 *
 * A scan lists its files at its start and opens them one by one, and logs are rotated meanwhile.
 * Going by the names would then read one file twice and miss another. So each open file is
 * compared with the listing, which takes no system call as long as the two agree. If they do not:
 *
 *	- A file that has been renamed is sought by its identity, in its own folder and then wherever
 *	  the table's pattern leads.
 *
 *	- A file that has grown is read, unless copytruncate seems to have emptied it in between.
 *
 *	- A new version under the old name is read, unless rows may have passed to or from another name.
 *
 * In all other cases, as when a file has been compressed, the scan fails and can be tried again.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "common/printable.h"
#include "store/follower.h"
#include "store/series.h"
#include "store/steady_list.h"

/* All lists are of SfFile. */
struct SfFollower
{
	const SfOptions *options;
	List *listed;
	bool identities_vary; /* the store gives a file other ones over time, as FUSE may */

	/* The latest look at the files. One serves for all that a rotation has moved. */
	MemoryContext parent;
	MemoryContext memory; /* made when needed */
	List *sightings;      /* in the order of their identities */
	List *relisted;       /* what the pattern matched, if that was part of the look */
	int64 shows_until;    /* it has all files that were made before this time */
};

/* Returns a follower of a list of SfFile. It lives in the current memory context. */
SfFollower *
sf_follower_create(const SfOptions *options, List *listed)
{
	SfFollower *follower = palloc(sizeof(SfFollower));

	*follower = (SfFollower){.options = options, .listed = listed, .parent = CurrentMemoryContext};
	return follower;
}

static int
compare_identities(const ListCell *a, const ListCell *b)
{
	return sf_compare_identities(lfirst(a), lfirst(b));
}

static bool
was_written(const SfFile *listed, const SfFile *now)
{
	return now->size != listed->size || now->mtime != listed->mtime;
}

/* Is a file the listed one? If the store cannot tell, its name or its state must agree. */
static bool
is_same_file(const SfFollower *follower, const SfFile *listed, SfFile *now)
{
	return sf_same_identity(listed, now) &&
		   sf_is_same_file(&follower->options->root, listed, now,
						   strcmp(now->path, listed->path) == 0 || !was_written(listed, now));
}

/* Is a file another one of a series? */
static bool
is_related(const SfFile *file, const SfFile *listed, const SfSeriesName *series)
{
	SfSeriesName other = sf_parse_series_name(file->path);

	return strcmp(file->path, listed->path) != 0 && sf_in_same_series(&other, series);
}

/* Raises the error for a listed file whose rows can no longer be had. */
static void
give_up(const SfFile *listed, bool is_missing)
{
	const char *name = sf_printable(listed->path);

	ereport(ERROR,
			(errcode(is_missing ? ERRCODE_UNDEFINED_FILE : ERRCODE_IO_ERROR),
			 is_missing
				 ? errmsg("could not open file \"%s\" for reading: %s", name, strerror(ENOENT))
				 : errmsg("file \"%s\" was replaced or truncated during the scan", name),
			 errhint("The files may have been rotated since the scan began. Try again.")));
}

/* Forgets the latest look. */
static void
begin_look(SfFollower *follower)
{
	if (follower->memory == NULL)
		follower->memory =
			AllocSetContextCreate(follower->parent, "simd_fdw follower", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(follower->memory);
	follower->sightings = follower->relisted = NIL;
	follower->shows_until = 0;
}

/* Adds the files in a listed one's folder to the look. Links are not followed. */
static void
look_in_folder(SfFollower *follower, const SfFile *listed)
{
	const SfRoot *root = &follower->options->root;
	MemoryContext outer = MemoryContextSwitchTo(follower->memory);
	const char *folder = sf_folder_of(listed);
	ListCell *cell;

	foreach (cell, sf_list_folder(root, folder[0] != '\0' ? folder : ".", false))
	{
		SfFile *file = palloc(sizeof(SfFile));

		CHECK_FOR_INTERRUPTS();
		*file = sf_look_at(root, psprintf("%s%s", folder, (char *) lfirst(cell)), SF_LOOK_AT_NAME);
		follower->sightings = lappend(follower->sightings, file);
	}
	list_sort(follower->sightings, compare_identities);
	MemoryContextSwitchTo(outer);
}

/* Adds the files that the table's pattern now matches to the look. */
static void
relist(SfFollower *follower)
{
	MemoryContext outer = MemoryContextSwitchTo(follower->memory);

	follower->relisted = sf_list_table(follower->options);
	follower->sightings = list_concat(follower->sightings, follower->relisted);
	list_sort(follower->sightings, compare_identities);
	MemoryContextSwitchTo(outer);
}

/* Returns whether a listed file is still where the latest look saw it, and if so describes it. */
static bool
is_in_sight(const SfFollower *follower, SfFile *listed, SfFile *now)
{
	const ListCell *cell =
		follower->sightings == NIL
			? NULL
			: bsearch(&(ListCell){.ptr_value = listed}, list_head(follower->sightings),
					  list_length(follower->sightings), sizeof(ListCell),
					  (int (*)(const void *, const void *)) compare_identities);

	if (cell == NULL)
		return false;
	*now = sf_look_at(&follower->options->root, ((SfFile *) lfirst(cell))->path, SF_LOOK_AT_TARGET);
	return is_same_file(follower, listed, now);
}

/* Seeks a listed file under other names. If it is not found, the pattern has just been listed. */
static bool
find_renamed(SfFollower *follower, SfFile *listed, SfFile *now)
{
	if (is_in_sight(follower, listed, now))
		return true;
	begin_look(follower);
	look_in_folder(follower, listed);
	if (is_in_sight(follower, listed, now))
		return true;
	relist(follower);
	return is_in_sight(follower, listed, now);
}

/* Returns the listed file that a file is, under whatever name; or NULL. */
static const SfFile *
find_listed(const SfFollower *follower, SfFile *now)
{
	ListCell *cell;

	foreach (cell, follower->listed)
		if (is_same_file(follower, lfirst(cell), now))
			return lfirst(cell);
	return NULL;
}

/* Has the latest listing another file of a series that is new or written, or if asked, renamed? */
static bool
has_changed_relative(const SfFollower *follower, const SfFile *listed, bool minds_names)
{
	SfSeriesName series = sf_parse_series_name(listed->path);
	ListCell *cell;

	foreach (cell, follower->relisted)
	{
		SfFile *now = lfirst(cell);
		const SfFile *before;

		if (is_related(now, listed, &series) &&
			((before = find_listed(follower, now)) == NULL || was_written(before, now) ||
			 (minds_names && strcmp(before->path, now->path) != 0)))
			return true;
	}
	return false;
}

/*
 * Might a file that seems to have grown be one side of a copytruncate? The other side is then a
 * generation that is new, or that has been written too. A new one shows in the folder's time, so a
 * log that merely grows does not have the pattern listed again.
 */
static bool
may_have_been_copied(SfFollower *follower, const SfFile *listed, const SfFile *now)
{
	if (sf_parse_series_name(listed->path).live != NIL ||
		sf_folder_modified(&follower->options->root, listed) >=
			Max(listed->ctime, follower->shows_until))
	{
		begin_look(follower);
		relist(follower);
		follower->shows_until = now->ctime;
	}
	return has_changed_relative(follower, listed, false);
}

/*
 * Returns the new version of a listed file from the pattern that has just been listed again, or
 * NULL if there is none, or if rows may have passed between it and another file. A compressor gives
 * its output the time of its input, which tells under any name.
 */
static const SfFile *
find_new_version(const SfFollower *follower, const SfFile *listed)
{
	SfSeriesName series = sf_parse_series_name(listed->path);
	SfFile *version = NULL;
	const SfFile *before;
	int nrelatives = 0;
	ListCell *cell;

	foreach (cell, follower->listed)
		nrelatives += is_related(lfirst(cell), listed, &series);
	foreach (cell, follower->relisted)
	{
		SfFile *now = lfirst(cell);

		nrelatives -= is_related(now, listed, &series);
		if (strcmp(now->path, listed->path) == 0)
			version = now;
		else if (now->mtime == listed->mtime && find_listed(follower, now) == NULL)
			return NULL;
	}
	if (version == NULL || version->size < 0 || nrelatives != 0 ||
		has_changed_relative(follower, listed, true))
		return NULL;
	before = find_listed(follower, version);
	return before == NULL || before == listed ? version : NULL;
}

/*
 * Opens a file's path, and describes what that leads to. If that is another file or none, it is no
 * error that it cannot be opened, and the result is NULL.
 */
static SfSource *
open_path(const SfRoot *root, const SfFile *file, SfFile *now)
{
	SfSource *source = sf_store_of(root, file->path)->open(root, file->path, false);

	if (source == NULL)
	{
		*now = sf_look_at(root, file->path, SF_LOOK_AT_TARGET);
		if ((sf_file_exists(*now) || now->type == SF_FILE_MISSING) && !sf_same_identity(now, file))
			return NULL;
		source = sf_source_open_file(root, file->path);
	}
	*now = source->file;
	return source;
}

/* Opens a file that has just been seen, or returns NULL if its path now leads to another. */
SfSource *
sf_open_if_there(const SfRoot *root, const SfFile *file)
{
	SfFile now;
	SfSource *source = open_path(root, file, &now);

	if (source == NULL || sf_same_identity(&now, file))
		return source;
	sf_source_close(source);
	return NULL;
}

/* Has the new version of a listed file take its place in the list. */
static void
take_new_version(SfFollower *follower, SfFile *listed, bool is_missing)
{
	const SfFile *version = find_new_version(follower, listed);
	char *path = listed->path;

	if (version == NULL)
		give_up(listed, is_missing);
	else
		*listed = *version;
	listed->path = path;
}

/* Returns what to read for a listed file whose name has led to something else, which is now. */
static SfFile
follow(SfFollower *follower, SfFile *listed, SfFile now, bool seems_untouched)
{
	SfFile renamed;

	if (is_same_file(follower, listed, &now))
	{
		if (now.size >= listed->size)
		{
			if (was_written(listed, &now) && may_have_been_copied(follower, listed, &now))
				give_up(listed, false);
			return now;
		}
		begin_look(follower);
		relist(follower);
	}
	else if (find_renamed(follower, listed, &renamed))
	{
		if (renamed.size < listed->size)
			give_up(listed, false);
		return renamed;
	}
	else if (seems_untouched)
	{
		follower->identities_vary = true;
		return now;
	}
	take_new_version(follower, listed, now.size < 0);
	return *listed;
}

/* Opens one of the follower's regular files, or raises an error that says to try again. */
SfSource *
sf_open_listed_file(SfFollower *follower, SfFile *listed, bool reads_whole)
{
	const SfRoot *root = &follower->options->root;
	const SfStore *store = sf_store_of(root, listed->path);
	SfFile now;
	SfSource *source;
	bool seems_untouched;
	MemoryContext outer;
	SfFile wanted;

	if (store->open_listed != NULL)
		return store->open_listed(root, listed, reads_whole);
	source = open_path(root, listed, &now);
	seems_untouched = source != NULL && now.ctime == listed->ctime && !was_written(listed, &now);
	if (seems_untouched && (sf_same_identity(listed, &now) || follower->identities_vary))
		return source;

	/* Comparing its name with all others takes memory. */
	outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw names", ALLOCSET_DEFAULT_SIZES));
	wanted = follow(follower, listed, now, seems_untouched);
	MemoryContextDelete(MemoryContextSwitchTo(outer));

	if (source != NULL && sf_same_identity(&wanted, &now) &&
		sf_same_version(&wanted.version, &now.version))
		return source;
	if (source != NULL)
		sf_source_close(source);
	if ((source = sf_open_if_there(root, &wanted)) == NULL)
		give_up(listed, false);
	return source;
}
