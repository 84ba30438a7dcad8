/*
 * links.c
 *		Keeping the symbolic links that wildcards match within the pattern's fixed folder.
 *
 * RESOLVE_BENEATH would refuse an absolute link that stays inside, and not every kernel has it. So
 * a path is resolved first, and its real form is then opened one name at a time with O_NOFOLLOW. A
 * link that is swapped in between the two makes the open fail.
 */
#include "postgres.h"

#include <fcntl.h>
#include <limits.h>

#include "miscadmin.h"
#include "storage/fd.h"

#include "common/printable.h"
#include "common/server_options.h"
#include "store/braces.h"
#include "store/descriptor.h"
#include "store/links.h"

/* A path, of which the first bytes may have links and the others must have none. */
typedef struct Route
{
	char path[PATH_MAX];
	int fixed_len;
} Route;

/*
 * Returns how much of a path a pattern spells out, in whole names, before any of some special
 * characters. Returns -1 if the path lies elsewhere.
 */
static int
fixed_length(const char *pattern, const char *special, const char *path)
{
	const char *p = path;
	bool differs = false;
	int len = 0;

	while (*pattern != '\0' && strchr(special, *pattern) == NULL)
	{
		if (*pattern != '/')
		{
			pattern += *pattern == '\\' && pattern[1] != '\0';
			differs |= *p != *pattern++;
			p += !differs;
			continue;
		}
		if (differs || *p != '/')
			return -1;
		pattern += strspn(pattern, "/");
		p += strspn(p, "/");
		len = (int) (p - path);
		if (*p == '\0')
			return len;
	}
	if (*pattern != '\0')
		return len;
	return differs || *p != '\0' ? -1 : (int) (p - path);
}

/* Finds the real form of a path, and returns whether that is in the folder of its first bytes. */
static bool
resolve_within(const char *path, int fixed_len, Route *route)
{
	char folder[PATH_MAX];
	char real[PATH_MAX];

	if (path[fixed_len] == '\0')
	{
		route->fixed_len = fixed_len;
		strlcpy(route->path, path, PATH_MAX);
		return true;
	}
	strlcpy(folder, path, fixed_len + 1);
	if (realpath(fixed_len > 0 ? folder : ".", real) == NULL || realpath(path, route->path) == NULL)
		return false;
	route->fixed_len = (int) strlen(real);
	errno = EXDEV;
	return strcmp(real, "/") == 0 || path_is_prefix_of_path(real, route->path);
}

/*
 * Finds a route to a path that keeps within a fixed folder. Otherwise it returns false, and errno
 * is EXDEV if a link leads outside. A path that is beneath no fixed folder has no such limit.
 */
static bool
find_route(List *patterns, const char *path, Route *route)
{
	bool found = false;
	int failure = 0;

	if (strlen(path) >= PATH_MAX)
	{
		errno = ENAMETOOLONG;
		return false;
	}
	for (int i = 0; i < list_length(patterns) && !found; i++)
	{
		List *choices = sf_expand_braces(list_nth(patterns, i), false);

		for (int j = 0; j < list_length(choices) && !found; j++)
		{
			int fixed_len = fixed_length(list_nth(choices, j), SF_WILDCARDS, path);

			CHECK_FOR_INTERRUPTS();
			if (fixed_len >= 0 && !(found = resolve_within(path, fixed_len, route)))
				failure = errno;
		}
		list_free_deep(choices);
	}
	errno = failure;
	return found || (failure == 0 && resolve_within(path, (int) strlen(path), route));
}

/* Opens a path, and follows links only in its first bytes. Any other gives ELOOP or ENOTDIR. */
static int
open_without_links(const char *path, int fixed_len, int flags)
{
	const char *start = path;
	const char *name = path + fixed_len + strspn(path + fixed_len, "/");
	int fd = -1;

	if (*name == '\0' || strlen(path) >= PATH_MAX)
		return BasicOpenFile(path, flags);
	do
	{
		const char *end = name + strcspn(name, "/");
		char step[PATH_MAX];
		int parent = fd;
		int how;

		strlcpy(step, start, end - start + 1);
		start = name = end + strspn(end, "/");
		how = (*name == '\0' ? flags : O_PATH | O_DIRECTORY | O_CLOEXEC) | O_NOFOLLOW;
		fd = parent < 0 ? BasicOpenFile(step, how) : openat(parent, step, how);
		sf_close_quietly(parent);
	} while (fd >= 0 && *name != '\0');
	return fd;
}

/* Works like BasicOpenFile, but fails with EXDEV if a link leads out of the patterns, if any. */
int
sf_open_match(List *patterns, const char *path, int flags)
{
	int fixed_len = patterns != NIL ? fixed_length(linitial(patterns), SF_WILDCARDS "{", path) : -1;
	Route route;
	int fd;

	if (fixed_len < 0)
		return BasicOpenFile(path, flags);

	/* Most paths have no link past the first wildcard or brace, and need no more than this. */
	fd = open_without_links(path, fixed_len, flags);
	if (fd >= 0 || (errno != ELOOP && errno != ENOTDIR))
		return fd;
	return find_route(patterns, path, &route)
			   ? open_without_links(route.path, route.fixed_len, flags)
			   : -1;
}

/* Returns whether sf_open_match would refuse a path now. A folder is given with its slash. */
bool
sf_link_leads_outside(List *patterns, const char *path)
{
	Route route;

	return patterns != NIL && !find_route(patterns, path, &route) && errno == EXDEV;
}

/* Raises the error for such a path. */
void
sf_refuse_link(const char *path)
{
	ereport(ERROR,
			(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			 errmsg("path \"%s\" leads outside the pattern's folder", sf_printable(path)),
			 errdetail("A symbolic link that a wildcard matches must stay in the folder that "
					   "precedes the wildcard."),
			 errhint("Remove the link. Or set follow_links 'true', if all who can write to the "
					 "folder may read any file of the server.")));
}

/* Returns a copy of a path with its links resolved, or as it is if it leads nowhere. */
char *
sf_real_path(const char *path)
{
	char real[PATH_MAX];

	return pstrdup(realpath(path, real) != NULL ? real : path);
}
