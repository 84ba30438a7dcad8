/*
 * pattern.c
 *		Whether a table's pattern would find a file that does not exist yet.
 */
#include "postgres.h"

#include "common/printable.h"
#include "store/path_match.h"
#include "write/pattern.h"

static void
refuse(const char *pattern, const char *path, bool has_partitions)
{
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("the table would not read the files that write_to makes"),
			 errdetail("The pattern \"%s\" does not match \"%s\".", pattern, sf_printable(path)),
			 has_partitions
				 ? errhint("Each partition column adds a folder, which ** in the pattern matches.")
				 : 0));
}

/* Returns the path of a destination's files, with a word for each partition folder. */
static char *
sample_path(const SfDestination *destination, int depth, const char *word, const char *name)
{
	StringInfo path = makeStringInfo();

	appendStringInfoString(path, destination->folder);
	for (int i = 0; i < depth; i++)
		appendStringInfo(path, "%s/", word);
	appendStringInfoString(path, name);
	return path->data;
}

/* Raises an error unless the pattern can match a destination's files, so many folders down. */
void
sf_check_may_match(const char *pattern, const SfDestination *destination, int depth)
{
	const char *name = sf_sample_name(destination->name);
	int least = Max(depth, 0);
	int most = least;

	for (const char *p = pattern; *p != '\0' && depth == SF_ANY_DEPTH; p++)
		most += *p == '/';
	for (int i = least; i <= most; i++)
		if (sf_pattern_matches(pattern, sample_path(destination, i, SF_SOME_PARTITION, name), NULL))
			return;
	refuse(pattern, sample_path(destination, least, "name=value", destination->name), depth > 0);
}

/* Raises an error unless the pattern matches this very file. */
void
sf_check_matches(const char *pattern, const SfNewFile *file)
{
	char *path = sf_new_file_path(file);

	if (!sf_pattern_matches(pattern, path, &file->destination->root))
		refuse(pattern, path, false);
	pfree(path);
}
