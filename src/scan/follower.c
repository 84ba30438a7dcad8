/*
 * follower.c
 *		Opens the very files that a scan has listed, whatever has become of their names since.
 *
 * A scan lists its files at its start and opens them one by one, and logs are rotated meanwhile.
 * Going by the names would then read one file twice and miss another. So each descriptor is
 * compared with the listing, which takes no system call as long as the two agree. If they do not:
 *
 *	- A file that has been renamed is sought by its inode, in its own folder and then wherever the
 *	  table's pattern leads.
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

#include "common/catch.h"
#include "common/printable.h"
#include "scan/follower.h"
#include "store/birth_time.h"
#include "store/series.h"
#include "store/steady_list.h"

/* All lists are of SfFile. */
struct SfFollower
{
	const SfOptions *options;
	List *listed;
	bool inodes_vary; /* the file system gives a file other numbers over time, as FUSE may */

	/* The latest look at the files. One serves for all that a rotation has moved. */
	MemoryContext parent;
	MemoryContext memory; /* made when needed */
	List *sightings;      /* in the order of their inodes */
	List *relisted;       /* what the pattern matched, if that was part of the look */
	int64 shows_until;    /* it has all files that were made before this time */
};

/* The arguments of sf_input_open. */
typedef struct Opening
{
	SfInput *input;
	const SfOptions *options;
	const char *path;
} Opening;

/* Returns a follower of a list of SfFile. It lives in the current memory context. */
SfFollower *
sf_follower_create(const SfOptions *options, List *listed)
{
	SfFollower *follower = palloc(sizeof(SfFollower));

	*follower = (SfFollower){.options = options, .listed = listed, .parent = CurrentMemoryContext};
	return follower;
}

/* Orders files by device and inode. */
static int
compare_inodes(const ListCell *a, const ListCell *b)
{
	const SfFile *x = lfirst(a);
	const SfFile *y = lfirst(b);

	if (x->device != y->device)
		return x->device < y->device ? -1 : 1;
	return (x->inode > y->inode) - (x->inode < y->inode);
}

static bool
has_inode_of(const SfFile *file, const SfFile *other)
{
	return file->device == other->device && file->inode == other->inode;
}

static bool
was_written(const SfFile *listed, const SfFile *now)
{
	return now->size != listed->size || now->mtime != listed->mtime;
}

/*
 * Is a file the listed one? A new file mostly gets the inode that was freed last, but it is born
 * after the listed one last changed. Where that cannot be told, its name or its state must agree.
 */
static bool
is_same_file(const SfFollower *follower, const SfFile *listed, const SfFile *now)
{
	int64 birth;

	if (!has_inode_of(listed, now))
		return false;
	if (now->ctime == listed->ctime)
		return true;
	if ((birth = sf_birth_time(&follower->options->root, now)) != 0)
		return birth <= listed->ctime;
	return strcmp(now->path, listed->path) == 0 || !was_written(listed, now);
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

/* Describes what a path leads to. If that is nothing, the size is -1 and errno tells why. */
static SfFile
look_at(const SfOptions *options, char *path)
{
	struct stat status;

	errno = 0;
	if (sf_root_stat(&options->root, path, &status) != 0)
		status.st_mode = 0;
	return sf_file_from_stat(path, &status);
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
	List *names;
	ListCell *cell;

	sf_root_list(root, folder[0] != '\0' ? folder : ".", &names);
	foreach (cell, names)
	{
		char *path = psprintf("%s%s", folder, (char *) lfirst(cell));
		struct stat status;
		SfFile *file;

		CHECK_FOR_INTERRUPTS();
		if (sf_root_lstat(root, path, &status) != 0)
			continue;
		file = palloc(sizeof(SfFile));
		*file = sf_file_from_stat(path, &status);
		follower->sightings = lappend(follower->sightings, file);
	}
	list_sort(follower->sightings, compare_inodes);
	MemoryContextSwitchTo(outer);
}

/* Adds the files that the table's pattern now matches to the look. */
static void
relist(SfFollower *follower)
{
	MemoryContext outer = MemoryContextSwitchTo(follower->memory);

	follower->relisted =
		sf_list_steady_files(&follower->options->root, follower->options->filename);
	follower->sightings = list_concat(follower->sightings, follower->relisted);
	list_sort(follower->sightings, compare_inodes);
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
					  (int (*)(const void *, const void *)) compare_inodes);

	if (cell == NULL)
		return false;
	*now = look_at(follower->options, ((SfFile *) lfirst(cell))->path);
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
find_listed(const SfFollower *follower, const SfFile *now)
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
		const SfFile *now = lfirst(cell);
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
	const SfFile *version = NULL;
	const SfFile *before;
	int nrelatives = 0;
	ListCell *cell;

	foreach (cell, follower->listed)
		nrelatives += is_related(lfirst(cell), listed, &series);
	foreach (cell, follower->relisted)
	{
		const SfFile *now = lfirst(cell);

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

static void
open_input(void *argument)
{
	const Opening *opening = argument;

	sf_input_open(opening->input, opening->options, opening->path);
}

/*
 * Opens a file's path, and describes what that leads to. Opening reads the first bytes, so it can
 * fail for what another file holds. That is no error: nothing is open then.
 */
static SfFile
open_path(SfInput *input, const SfOptions *options, const SfFile *file)
{
	if (!sf_try(open_input, &(Opening){input, options, file->path}))
	{
		SfFile now = look_at(options, file->path);

		if ((errno == 0 || errno == ENOENT) && !has_inode_of(&now, file))
		{
			sf_input_close(input);
			return now;
		}
		sf_input_open(input, options, file->path);
	}
	return sf_file_from_stat(file->path, &input->source->status);
}

/*
 * Opens a file that has just been seen, or returns false if its path no longer leads to its inode.
 */
bool
sf_open_if_there(SfInput *input, const SfOptions *options, const SfFile *file)
{
	SfFile now = open_path(input, options, file);

	return has_inode_of(&now, file);
}

/* Has a file that is open under its listed name been left alone, whatever its inode says? */
static bool
is_untouched(const SfFile *listed, const SfFile *now)
{
	return now->ctime == listed->ctime && !was_written(listed, now);
}

/* Opens the new version of a listed file, which takes its place in the list. */
static void
open_new_version(SfFollower *follower, SfInput *input, SfFile *listed, bool is_missing)
{
	const SfFile *version = find_new_version(follower, listed);
	char *path = listed->path;

	if (version == NULL || !sf_open_if_there(input, follower->options, version))
		give_up(listed, is_missing);
	*listed = *version;
	listed->path = path;
}

/* Finds and opens a listed file whose name has led to something else, which is described by now. */
static void
follow(SfFollower *follower, SfInput *input, SfFile *listed, SfFile now, bool seems_untouched)
{
	SfFile renamed;

	if (!is_same_file(follower, listed, &now))
	{
		if (find_renamed(follower, listed, &renamed))
		{
			if (renamed.size < listed->size ||
				!sf_open_if_there(input, follower->options, &renamed))
				give_up(listed, false);
		}
		else if (seems_untouched)
			follower->inodes_vary = true;
		else
			open_new_version(follower, input, listed, now.size < 0);
	}
	else if (now.size < listed->size)
	{
		begin_look(follower);
		relist(follower);
		open_new_version(follower, input, listed, false);
	}
	else if (was_written(listed, &now) && may_have_been_copied(follower, listed, &now))
		give_up(listed, false);
}

/* Opens one of the follower's regular files, or raises an error that says to try again. */
void
sf_open_listed_file(SfFollower *follower, SfInput *input, SfFile *listed)
{
	SfFile now = open_path(input, follower->options, listed);
	bool seems_untouched = input->source != NULL && is_untouched(listed, &now);
	MemoryContext outer;

	if (seems_untouched && (has_inode_of(listed, &now) || follower->inodes_vary))
		return;

	/* Comparing its name with all others takes memory. */
	outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw names", ALLOCSET_DEFAULT_SIZES));
	follow(follower, input, listed, now, seems_untouched);
	MemoryContextDelete(MemoryContextSwitchTo(outer));
}
