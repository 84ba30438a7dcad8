/*
 * remote.c
 *		The stores of S3 and of web servers: their tables, and what a name stands for there.
 */
#include "postgres.h"

#include "common/catch.h"
#include "common/printable.h"
#include "remote/remote.h"
#include "store/braces.h"
#include "store/files.h"
#include "store/path_match.h"

typedef struct Listing
{
	const SfRoot *root;
	const char *name;
	bool report_errors;
	List *result;
} Listing;

/*
 * Describes what has a name. Only a failure other than its absence is an error to report. A folder
 * of S3 is there as long as any key lies in it.
 */
static SfFile
find_named(const SfService *service, const char *path, bool report_errors)
{
	const char *plain = sf_is_s3(service) ? sf_plain_path(service, path) : NULL;

	if (plain == NULL || sf_base_name(plain)[0] != '\0')
		return sf_remote_probe(service, path,
							   report_errors ? SF_REPORT_FAILURES : SF_REPORT_NOTHING);
	if (plain[0] == '\0' || sf_s3_names(service, path, true) != NIL)
		return sf_file_of_type(path, SF_FILE_FOLDER);
	return sf_file_of_type(path, SF_FILE_MISSING);
}

static void
look_for_folder_softly(void *argument)
{
	Listing *listing = argument;

	listing->result = sf_s3_names(sf_service_of(listing->root), listing->name, true);
}

/* SfStore.stat. Every look is a reader's. */
static SfFile
look_at(const SfRoot *root, const char *path, SfLook look)
{
	const SfService *service = sf_service_of(root);
	SfFile file = find_named(service, path, false);
	Listing listing = {.root = root, .name = path};

	if (file.type == SF_FILE_MISSING && sf_is_s3(service) && look != SF_LOOK_AS_READER &&
		sf_try(look_for_folder_softly, &listing) && listing.result != NIL)
		file.type = SF_FILE_FOLDER;
	return file;
}

/* SfStore.check_readable. */
static void
check_readable(const SfRoot *root, const char *path)
{
	sf_remote_probe(sf_service_of(root), path, SF_REPORT_ALL);
}

/* Refuses to leave out what this transaction has written, as a listing would. */
static void
check_none_unpublished(const SfService *service, const char *filename)
{
	ListCell *cell;

	foreach (cell, sf_s3_unpublished(service))
		if (sf_pattern_matches(filename, lfirst(cell), NULL))
			ereport(ERROR,
					(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					 errmsg("cannot read \"%s\" before the transaction that wrote it has committed",
							sf_remote_name(service, lfirst(cell))),
					 errdetail("S3 shows an upload to nobody until it is completed.")));
}

/* Returns the files of a web server that the choices of some braces name. It has no listings. */
static List *
list_choices(const SfService *service, const char *filename)
{
	List *files = NIL;
	ListCell *cell;

	foreach (cell, sf_expand_braces(filename, true))
	{
		SfFile file;

		if (strpbrk(lfirst(cell), SF_WILDCARDS) != NULL)
			ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
							errmsg("cannot list \"%s\"", sf_remote_name(service, filename)),
							errdetail("A web server has no listing for wildcards to match."),
							errhint("Name the files, as in {jan,feb}.csv.")));
		if (sf_file_exists(file = find_named(service, lfirst(cell), true)))
			files = lappend(files, sf_copy_file(file));
	}
	return files;
}

/* Lists a name or a pattern, or raises an error. A file with that very name comes first. */
static void
list_or_fail(void *argument)
{
	Listing *listing = argument;
	const SfService *service = sf_service_of(listing->root);
	const char *name = listing->name;
	SfFile named;

	if (sf_is_pattern(listing->root, name))
	{
		if (sf_is_s3(service) && listing->report_errors)
			check_none_unpublished(service, name);
		listing->result =
			sf_sort_files(sf_is_s3(service) ? sf_s3_match(service, name, listing->root->filter)
											: list_choices(service, name));
		if (listing->result != NIL || strpbrk(name, "[{") == NULL)
			return;
	}
	named = find_named(service, name, !sf_is_pattern(listing->root, name));
	if (sf_file_exists(named) || !sf_is_pattern(listing->root, name))
		listing->result = list_make1(sf_copy_file(named));
}

/* SfStore.list. If a failure is not to be reported, it gives one file of which nothing is known. */
static List *
list_files(const SfRoot *root, const char *filename, bool report_errors)
{
	Listing listing = {root, filename, report_errors, NIL};

	if (report_errors)
		list_or_fail(&listing);
	else if (!sf_try(list_or_fail, &listing))
		return list_make1(sf_copy_file(sf_file_of_type(filename, SF_FILE_UNKNOWN)));
	return listing.result;
}

/* SfStore.list_folder. */
static List *
list_folder(const SfRoot *root, const char *folder, bool report_errors)
{
	const SfService *service = sf_service_of(root);

	if (!sf_is_s3(service))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot list \"%s\"", sf_remote_name(service, folder)),
						errdetail("A web server has no listing of its files.")));
	return sf_s3_names(service, folder, false);
}

#define READING_ROUTINES                                                                           \
	.list = list_files, .list_folder = list_folder, .stat = look_at,                               \
	.check_readable = check_readable, .open = sf_remote_open,                                      \
	.open_listed = sf_remote_open_listed, .read_at = sf_remote_read_at,                            \
	.ask_early = sf_remote_ask_early, .expect = sf_remote_expect, .close = sf_remote_close,        \
	.has_read = sf_remote_has_read, .hash_reader = sf_remote_hash_reader

const SfStore sf_web_store = {READING_ROUTINES};

const SfStore sf_s3_store = {
	READING_ROUTINES,         .check_replaceable = sf_s3_check_replaceable,
	.create = sf_s3_create,   .write = sf_s3_write,
	.finish = sf_s3_finish,   .publish = sf_s3_publish,
	.discard = sf_s3_discard, .end_transaction = sf_s3_end_transaction,
};
