/*
 * steady_list.c
 *		A list of files that no rename has torn.
 *
 * Listing takes many system calls, and a file that is renamed among them is found twice or not at
 * all. A rename shows in its folder's time. So if a folder has changed since the listing began, the
 * files are listed again until two lists agree.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/printable.h"
#include "store/source.h"
#include "store/steady_list.h"

/* The pause before a retry starts at a millisecond, and doubles. */
#define MAX_RETRIES 5

/* The worst that has happened to the files of a list. New files do no harm. */
typedef enum Change
{
	NO_CHANGE,
	NAME_IS_GONE,
	NAME_HAS_OTHER_FILE
} Change;

static int
folder_length(const SfFile *file)
{
	return (int) (sf_base_name(file->path) - file->path);
}

/* Returns a file's folder with its closing slash, or "". */
char *
sf_folder_of(const SfFile *file)
{
	return pnstrdup(file->path, folder_length(file));
}

/* Returns when a name in a file's folder last changed, or the end of time if that is not known. */
int64
sf_folder_modified(const SfRoot *root, const SfFile *file)
{
	char *folder = sf_folder_of(file);
	SfFile found = sf_look_at(root, folder[0] != '\0' ? folder : ".", SF_LOOK_AT_TARGET);

	pfree(folder);
	return sf_file_exists(found) ? found.mtime : PG_INT64_MAX;
}

/* Has the folder of any of some files changed since a time? */
static bool
any_folder_changed(const SfRoot *root, List *files, int64 since)
{
	const SfFile *previous = NULL;
	ListCell *cell;

	foreach (cell, files)
	{
		const SfFile *file = lfirst(cell);
		int len = folder_length(file);

		CHECK_FOR_INTERRUPTS();
		if ((previous == NULL || folder_length(previous) != len ||
			 memcmp(previous->path, file->path, len) != 0) &&
			sf_folder_modified(root, file) >= since)
			return true;
		previous = file;
	}
	return false;
}

/* Compares two lists, which are in the order of their paths. */
static Change
compare_lists(List *earlier, List *later)
{
	Change change = NO_CHANGE;
	int place = 0;
	ListCell *cell;

	foreach (cell, earlier)
	{
		const SfFile *file = lfirst(cell);
		int order = 1;

		while (place < list_length(later) &&
			   (order = strcmp(((SfFile *) list_nth(later, place))->path, file->path)) < 0)
			place++;
		if (order != 0)
			change = NAME_IS_GONE;
		else if (!sf_same_identity(list_nth(later, place), file))
			return NAME_HAS_OTHER_FILE;
	}
	return change;
}

/* Lists the files, and tells what has happened to them meanwhile. */
static Change
list_once(const SfRoot *root, const char *filename, List **files)
{
	int64 start = sf_read_clock(CLOCK_REALTIME_COARSE);
	List *earlier = *files = sf_list_files(root, filename, true);

	if (earlier != NIL && (strcmp(((SfFile *) linitial(earlier))->path, filename) == 0 ||
						   !any_folder_changed(root, earlier, start)))
		return NO_CHANGE;
	*files = sf_list_files(root, filename, true);
	return compare_lists(earlier, *files);
}

/* Returns the one file of a table that has a program or a pinned source. */
static SfFile *
only_file(const SfOptions *options)
{
	const SfSource *pinned = options->root.pinned;
	SfFile *file = palloc(sizeof(SfFile));

	*file = pinned != NULL ? pinned->file : (SfFile){.type = SF_FILE_STREAM, .size = -1};
	if (file->path == NULL)
		file->path = pinned != NULL ? pstrdup(pinned->name) : options->program;
	return file;
}

/*
 * Lists what a scan of a table reads, and reports errors. Files may be removed for longer than it
 * is worth waiting, as when old partitions are, so in the end that alone is put up with.
 */
List *
sf_list_table(const SfOptions *options)
{
	List *files;
	Change change;

	if (options->program != NULL || options->root.pinned != NULL)
		return list_make1(only_file(options));
	if (sf_is_remote(&options->root, options->filename))
		return sf_list_files(&options->root, options->filename, true);
	change = list_once(&options->root, options->filename, &files);
	for (int retry = 0; retry < MAX_RETRIES && change != NO_CHANGE; retry++)
	{
		pg_usleep(1000L << retry);
		change = list_once(&options->root, options->filename, &files);
	}
	if (change == NAME_HAS_OTHER_FILE)
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
						errmsg("files that match \"%s\" kept changing while they were listed",
							   sf_printable(options->filename)),
						errhint("A rotation may be under way. Try again.")));
	return files;
}
