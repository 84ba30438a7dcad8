/*
 * listing.c
 *		Lists the files of a load's source, and makes sure that they have held still.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "common/option_values.h"
#include "common/printable.h"
#include "common/server_options.h"
#include "load/listed_file.h"
#include "store/braces.h"
#include "store/shard.h"

/* Raises an error for a source that gives its bytes only once. */
void
sf_refuse_source(const SfLoad *load, const char *what)
{
	ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("cannot load from \"%s\", which reads %s",
						   RelationGetRelationName(load->source), what),
					errdetail("Only regular files can be read again after a rollback."),
					errhint("Use INSERT ... SELECT.")));
}

/* Raises an error if the folder that a pattern spells out is missing, for each choice of braces. */
static void
check_folder_exists(const SfOptions *options)
{
	const char *folder = NULL;
	ListCell *cell;

	foreach (cell, sf_expand_braces(options->filename, true))
	{
		const char *choice = lfirst(cell);
		const char *slash = memrchr(choice, '/', strcspn(choice, SF_WILDCARDS "\\"));

		folder = slash != NULL ? pnstrdup(choice, slash - choice + 1) : "./";
		if (sf_file_exists(sf_look_at(&options->root, folder, SF_LOOK_AT_TARGET)))
			return;
	}
	ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
					errmsg("no file matches \"%s\"", sf_printable(options->filename)),
					errdetail("There is no folder \"%s\".", sf_printable(folder)),
					errhint("To load nothing while it is missing, set allow_no_files 'true'.")));
}

/*
 * Lists the source's files. A pattern need not match any: that is usual between deliveries. But its
 * folder must be there if the table says that it wants files.
 */
List *
sf_list_source(const SfLoad *load)
{
	const SfOptions *options = load->source_options;
	List *files = sf_list_files(&options->root, options->filename, true);
	SfFileType type;

	if (files == NIL && !options->allow_no_files &&
		sf_option_is_given(options->given, "allow_no_files"))
		check_folder_exists(options);
	if (files == NIL || ((SfFile *) linitial(files))->size >= 0)
		return sf_files_of_shard(options, files);
	type = sf_look_at(&options->root, options->filename, SF_LOOK_AT_TARGET).type;
	if (type == SF_FILE_MISSING && options->allow_no_files)
		return NIL;
	sf_check_readable(&options->root, options->filename);
	if (type == SF_FILE_REGULAR)
		sf_refuse_restless_file(load->pattern);
	sf_refuse_source(load, sf_is_remote(&options->root, options->filename)
							   ? "a URL without ranges or an ETag"
							   : "a FIFO or a device");
	pg_unreachable();
}

/*
 * Lists the files again, and starts over if the first listing has overlapped a rotation. It may
 * then show one content under two names or under none, or a log that has outgrown a copy which it
 * lacks. Files that merely come and go, as in a busy folder, do no harm.
 */
void
sf_check_listing(const SfMatch *match)
{
	SfNameMap *by_path = sf_name_map_create(list_length(match->files));
	bool any_new = false;
	bool any_changed = false;
	ListCell *cell;

	foreach (cell, match->touched)
	{
		any_new |= !sf_has_history(lfirst(cell));
		any_changed |= ((SfLoadFile *) lfirst(cell))->has_changed;
	}
	foreach (cell, sf_list_source(match->load))
	{
		SfFile *file = lfirst(cell);
		const char *name = sf_listed_name(match->load, file);

		if (sf_name_map_get(match->by_name, name) == NIL)
		{
			SfSeriesName series = sf_parse_series_name(name);

			if (sf_is_live_name_listed(match, &series))
				sf_refuse_restless_file(name);
		}
		sf_name_map_add(by_path, file->path, file);
	}
	foreach (cell, any_new ? match->files : NIL)
	{
		const SfLoadFile *file = lfirst(cell);
		List *found = sf_name_map_get(by_path, file->file->path);
		const SfFile *now = found != NIL ? linitial(found) : NULL;

		if ((now == NULL || !sf_same_identity(now, file->file) || now->size < file->file->size) &&
			(any_changed || file->entry != NULL || file->original != NULL))
			sf_refuse_restless_file(file->name);
	}
}
