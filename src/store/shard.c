/*
 * shard.c
 *		A table's share of the files that its pattern matches.
 *
 * Nodes that never talk to each other must agree on it, whatever their releases and CPUs. So the
 * hash is fixed for good, and it leaves out the pattern's fixed folder, which each node may mount
 * at a place of its own.
 */
#include "postgres.h"

#include <xxhash.h>

#include "store/shard.h"

/* Returns the part of a path below the folders that the pattern names without a wildcard. */
static const char *
below_fixed_folder(const char *pattern, const char *path)
{
	size_t fixed = strcspn(pattern, "*?[{");
	const char *rest = path;

	for (size_t i = 0; i < fixed && pattern[i] == path[i]; i++)
		if (path[i] == '/')
			rest = path + i + 1;
	return rest;
}

/* Returns those of all a table's files that are in its shard. */
List *
sf_files_of_shard(const SfOptions *options, List *files)
{
	List *taken = NIL;
	ListCell *cell;

	if (options->shard_count == 0)
		return files;
	foreach (cell, files)
	{
		const char *name = below_fixed_folder(options->filename, ((SfFile *) lfirst(cell))->path);

		if (XXH3_64bits(name, strlen(name)) % options->shard_count == (uint64) options->shard - 1)
			taken = lappend(taken, lfirst(cell));
	}
	return taken;
}

/* Returns the SfFiles that a table reads, which are none if it has a program. */
List *
sf_list_shard(const SfOptions *options, bool report_errors)
{
	if (options->filename == NULL)
		return NIL;
	return sf_files_of_shard(options,
							 sf_list_files(&options->root, options->filename, report_errors));
}
