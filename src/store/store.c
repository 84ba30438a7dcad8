/*
 * store.c
 *		Picks the store of a path, asks it about names, and compares the files that it describes.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "store/store.h"

#define BRIEF_WAIT_MS 1000

/* For planning: has all that is asked of a root from now on fail, rather than take long. */
void
sf_wait_only_briefly(SfRoot *root)
{
	root->deadline = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), BRIEF_WAIT_MS);
}

/* Returns the store in which a path or a pattern lies. */
const SfStore *
sf_store_of(const SfRoot *root, const char *path)
{
	if (!sf_is_remote(root, path))
		return &sf_local_store;
	return sf_scheme_of(root->directory) == SF_SCHEME_S3 ? &sf_s3_store : &sf_web_store;
}

/* Returns the absolute form of a path. It is for showing, and must never be opened. */
const char *
sf_full_path(const SfRoot *root, const char *path)
{
	if (root->directory != NULL)
	{
		bool has_slash = root->directory[strlen(root->directory) - 1] == '/';

		path = psprintf("%s%s%s", root->directory, has_slash ? "" : "/", path);
	}
	return is_absolute_path(path) || sf_scheme_of(path) != SF_NO_SCHEME
			   ? path
			   : psprintf("%s/%s", DataDir, path);
}

/* Returns whether a name is to be expanded. It is not if a local file has that very name. */
bool
sf_is_pattern(const SfRoot *root, const char *filename)
{
	if (sf_is_remote(root, filename))
		return root->directory != NULL && strpbrk(filename, "*?[{") != NULL;
	return strpbrk(filename, "*?[{") != NULL &&
		   !sf_file_exists(sf_look_at(root, filename, SF_LOOK_AT_NAME));
}

/*
 * Returns the SfFiles for a filename, in the order of their paths. A pattern matches only regular
 * files. Any other name gives one, present or not.
 */
List *
sf_list_files(const SfRoot *root, const char *filename, bool report_errors)
{
	return sf_store_of(root, filename)->list(root, filename, report_errors);
}

/* Returns the names in a folder, in no order. */
List *
sf_list_folder(const SfRoot *root, const char *folder, bool report_errors)
{
	return sf_store_of(root, folder)->list_folder(root, folder, report_errors);
}

/* Describes what is at a path, which is not copied. A failure shows in the type. */
SfFile
sf_look_at(const SfRoot *root, const char *path, SfLook look)
{
	return sf_store_of(root, path)->stat(root, path, look);
}

/* Raises the error that opening a file would, without opening it. */
void
sf_check_readable(const SfRoot *root, const char *path)
{
	if (root->pinned == NULL)
		sf_store_of(root, path)->check_readable(root, path);
}

/*
 * Returns a number that stands for whoever reads the files that a root has listed, to keep their
 * samples apart from those of others. All read local files with the same rights.
 */
uint64
sf_hash_reader(const SfRoot *root, const char *path)
{
	const SfStore *store = sf_store_of(root, path);

	return store->hash_reader != NULL ? store->hash_reader(root) : 0;
}

/*
 * Returns whether the user would read a listed file as it was listed. The planner takes the word of
 * a local listing, and asks no service.
 */
bool
sf_may_read_listed(const SfRoot *root, const SfFile *file)
{
	const SfStore *store = sf_store_of(root, file->path);
	SfFile now;

	if (store->has_read != NULL && store->has_read(root, file))
		return true;
	if (root->deadline != 0)
		return store->has_read == NULL;
	now = store->stat(root, file->path, SF_LOOK_AS_READER);
	return sf_same_version(&now.version, &file->version);
}

/*
 * Describes a regular file, for a store or from a ledger. A ledger keeps just these four numbers,
 * so whatever else tells a store's versions apart must go into the identity.
 */
SfFile
sf_regular_file(const char *path, int64 size, int64 mtime, int64 ctime, SfIdentity identity)
{
	return (SfFile){.path = unconstify(char *, path),
					.type = SF_FILE_REGULAR,
					.size = size,
					.mtime = mtime,
					.ctime = ctime,
					.version = {{size, mtime, ctime, identity.number}},
					.identity = identity};
}

/* Returns when a file was made; or 0 if it has left its path, or its store does not tell. */
int64
sf_file_birth(const SfRoot *root, SfFile *file)
{
	const SfStore *store = sf_store_of(root, file->path);

	if (!file->knows_birth && store->birth != NULL)
		file->birth = store->birth(root, file);
	file->knows_birth = true;
	return file->birth;
}

/*
 * Returns whether a file is one that was seen earlier, however it has been renamed or written
 * since. A new file mostly gets the identity that was freed last, but it is born after the old one
 * last changed. Where that cannot be told, the caller's guess decides.
 */
bool
sf_is_same_file(const SfRoot *root, const SfFile *earlier, SfFile *now, bool guess)
{
	if (!sf_same_identity(earlier, now))
		return false;
	if (now->ctime == earlier->ctime)
		return true;
	return sf_file_birth(root, now) != 0 ? now->birth <= earlier->ctime : guess;
}

/* Orders listed files by their identities. */
int
sf_compare_identities(const SfFile *a, const SfFile *b)
{
	return memcmp(&a->identity, &b->identity, sizeof(SfIdentity));
}
