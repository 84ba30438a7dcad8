/*
 * pattern.c
 *		Whether a table's pattern would find a file that does not exist yet.
 *
 * This follows the walk in store/local_list.c over the names of one path, in place of a folder's.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/printable.h"
#include "store/braces.h"
#include "store/files.h"
#include "write/pattern.h"

/* Stands in a path for a partition's folder, whose name is not known yet. No real name is so. */
#define SOME_PARTITION "."

typedef struct Path
{
	const char *text;
	const SfRoot *root; /* to look for links with; NULL if that is not wanted */
} Path;

/* Returns what follows the first name of a path or a pattern; NULL if that is the last. */
static const char *
after_name(const char *text)
{
	const char *slash = strchr(text, '/');

	return slash != NULL ? slash + strspn(slash, "/") : NULL;
}

/* Returns whether the name at one place in a pattern takes the name at one in the path. */
static bool
takes_name(const char *pattern, const char *rest)
{
	char *part = pnstrdup(pattern, strcspn(pattern, "/"));
	char *name = pnstrdup(rest, strcspn(rest, "/"));
	bool taken = strcmp(name, SOME_PARTITION) == 0 ? strpbrk(part, "*?[=") != NULL
												   : sf_name_matches(part, name);

	pfree(part);
	pfree(name);
	return taken;
}

/* Returns whether ** goes into the folder at a place in the path. It follows no link. */
static bool
is_entered(const Path *path, const char *rest)
{
	char *folder = pnstrdup(path->text, rest + strcspn(rest, "/") - path->text);
	bool is_link =
		path->root != NULL && sf_look_at(path->root, folder, SF_LOOK_AT_NAME).type == SF_FILE_LINK;

	pfree(folder);
	return !is_link && takes_name("*", rest);
}

/* Returns whether the rest of a pattern without braces matches the rest of the path. */
static bool
matches(const Path *path, const char *pattern, const char *rest)
{
	const char *next_part = after_name(pattern);
	const char *next_name = after_name(rest);

	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	if (strncmp(pattern, "./", 2) == 0)
		return matches(path, next_part, rest);
	if (strcmp(pattern, "**") == 0 || strncmp(pattern, "**/", 3) == 0)
		return matches(path, next_part != NULL ? next_part : "*", rest) ||
			   (next_name != NULL && is_entered(path, rest) && matches(path, pattern, next_name));
	if ((next_part == NULL) != (next_name == NULL) || !takes_name(pattern, rest))
		return false;
	return next_part == NULL || matches(path, next_part, next_name);
}

/* Returns whether any of a pattern's expansions matches a path. */
static bool
is_found(const char *pattern, Path path)
{
	List *choices = sf_expand_braces(pattern, true);
	bool found = false;
	ListCell *cell;

	foreach (cell, choices)
		found = found || (is_absolute_path((char *) lfirst(cell)) == is_absolute_path(path.text) &&
						  matches(&path, lfirst(cell), path.text));
	list_free_deep(choices);
	return found;
}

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
		if (is_found(pattern, (Path){sample_path(destination, i, SOME_PARTITION, name), NULL}))
			return;
	refuse(pattern, sample_path(destination, least, "name=value", destination->name), depth > 0);
}

/* Raises an error unless the pattern matches this very file. */
void
sf_check_matches(const char *pattern, const SfNewFile *file)
{
	char *path = sf_new_file_path(file);

	if (!is_found(pattern, (Path){path, &file->destination->root}))
		refuse(pattern, path, false);
	pfree(path);
}
