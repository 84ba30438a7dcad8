/*
 * listed_file.c
 *		The files of one call, and what is known of each. match.h tells how that is found out.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "common/printable.h"
#include "load/listed_file.h"

/* Returns the name under which a file is shown, and is known to the ledger. */
const char *
sf_listed_name(const SfLoad *load, const SfFile *file)
{
	const char *path = sf_full_path(&load->source_options->root, file->path);

	return pg_verifymbstr(path, (int) strlen(path), true) ? path : sf_printable(path);
}

/* Returns the names of all files. */
List *
sf_listed_names(const SfMatch *match)
{
	List *names = NIL;
	ListCell *cell;

	foreach (cell, match->files)
		names = lappend(names, unconstify(char *, ((SfLoadFile *) lfirst(cell))->name));
	return names;
}

/*
 * Opens a file in the current memory context. It is an error if it is no longer as it was listed.
 */
SfContent *
sf_open_listed(const SfMatch *match, const SfLoadFile *file)
{
	SfContent *content = sf_content_open(match->load, file->file);

	if (content == NULL)
		sf_refuse_restless_file(file->name);
	return content;
}

/* Makes a file the one that continues an entry, in place of any other file and any other entry. */
void
sf_continue_entry(SfLoadFile *file, SfLedgerEntry *entry)
{
	if (file->entry != NULL)
		file->entry->holder = NULL;
	if (entry->holder != NULL)
		entry->holder->entry = NULL;
	file->entry = entry;
	file->is_untouched &= entry == file->named;
	entry->holder = file;
}

/* Returns whether a name has a number or a date, and a file is listed under the name without it. */
bool
sf_is_live_name_listed(const SfMatch *match, const SfSeriesName *name)
{
	ListCell *cell;

	foreach (cell, name->live)
		if (sf_name_map_get(match->by_plain_name, lfirst(cell)) != NIL)
			return true;
	return false;
}
