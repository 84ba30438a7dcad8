/*
 * path_match.c
 *		Whether a pattern matches a path, which need not exist.
 *
 * This follows the walk in local_list.c over the names of one path, in place of a folder's.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "store/braces.h"
#include "store/files.h"
#include "store/path_match.h"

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
	bool taken = strcmp(name, SF_SOME_PARTITION) == 0 ? strpbrk(part, "*?[=") != NULL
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
	bool is_link = path->root != NULL && !sf_is_remote(path->root, folder) &&
				   sf_look_at(path->root, folder, SF_LOOK_AT_NAME).type == SF_FILE_LINK;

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

/* Returns whether a pattern without braces matches a path. With a root, links are looked for. */
bool
sf_path_matches(const char *pattern, const char *path, const SfRoot *root)
{
	return is_absolute_path(pattern) == is_absolute_path(path) &&
		   matches(&(Path){path, root}, pattern, path);
}

/* Does the same for any of a pattern's expansions. */
bool
sf_pattern_matches(const char *pattern, const char *path, const SfRoot *root)
{
	List *choices = sf_expand_braces(pattern, true);
	bool found = false;
	ListCell *cell;

	foreach (cell, choices)
		found = found || sf_path_matches(lfirst(cell), path, root);
	list_free_deep(choices);
	return found;
}
