/*
 * local_list.c
 *		From a file name or a pattern to the local files that it stands for.
 *
 * glob(3) has no **, cannot be interrupted, and cannot be confined to a directory.
 */
#include "postgres.h"

#include <limits.h>

#include "miscadmin.h"

#include "common/printable.h"
#include "store/braces.h"
#include "store/files.h"
#include "store/hidden_names.h"
#include "store/links.h"
#include "store/local.h"
#include "store/visibility.h"

typedef struct Search
{
	const SfRoot *root;
	bool report_errors;
	List *matches;
	int links; /* how many the path of the current folder has */
	bool has_met_link;
	bool has_met_written_file;
	List *aborted; /* from sf_settle_commits */
} Search;

/* A file, and the way in which it was found. */
typedef struct Match
{
	SfFile file; /* first, because the result points to it */
	int links;   /* how many symbolic links its path has */
	bool leads_outside;
	const char *real_path; /* tells hard links apart; empty for a file that has none */
} Match;

static void walk(Search *search, const char *folder, const char *pattern);

/* Adds a file to the result. */
static void
add_match(Search *search, const char *path, const struct stat *status, bool is_link)
{
	Match *match = palloc(sizeof(Match));

	*match =
		(Match){.file = sf_file_from_stat(pstrdup(path), status),
				.links = search->links + is_link,
				.leads_outside = is_link && sf_link_leads_outside(search->root->patterns, path),
				.real_path = status->st_nlink > 1 ? NULL : ""};
	search->matches = lappend(search->matches, match);
	search->has_met_link |= match->links > 0;
}

/* A path that is not there is no match, but one that we may not see could hide rows. */
static void
check_absent(const Search *search, const char *path)
{
	bool denied = errno == EACCES;

	if (!search->report_errors || errno == ENOENT || errno == ENOTDIR || errno == ELOOP)
		return;
	sf_refuse_if_outside(search->root, path);
	if (errno == ENAMETOOLONG)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("pattern leads to a name or a path that is too long"),
						errdetail("It starts with \"%s\".", sf_excerpt(path, strlen(path)))));
	ereport(ERROR,
			(errcode_for_file_access(),
			 errmsg("could not look into \"%s\": %m", sf_printable(path)),
			 denied ? errhint("Let the server's operating-system user read it, or narrow the "
							  "pattern. Wildcards pass over names that start with \".\" or \"_\".")
					: 0));
}

/* The top folder of a file system often has a lost+found that only root may read. */
static bool
is_closed_lost_and_found(const Search *search, const char *folder, const char *name)
{
	return strcmp(name, "lost+found") == 0 &&
		   !sf_root_can_read(search->root, psprintf("%s%s", folder, name)) && errno == EACCES;
}

/* Returns the names in a folder, which is given with its closing slash or as "". */
static List *
list_folder(const Search *search, const char *folder)
{
	const char *path = folder[0] != '\0' ? folder : ".";
	List *names;
	ListCell *cell;

	if (!sf_root_list(search->root, path, &names))
		check_absent(search, path);
	foreach (cell, names)
		if (is_closed_lost_and_found(search, folder, lfirst(cell)))
			return list_delete_cell(names, cell);
	return names;
}

/* Works like sf_root_stat, and also tells whether the path's last name is a symbolic link. */
static int
stat_name(const SfRoot *root, const char *path, struct stat *status, bool *is_link)
{
	bool exists = sf_root_lstat(root, path, status) == 0;

	*is_link = exists && S_ISLNK(status->st_mode);
	return exists && !*is_link ? 0 : sf_root_stat(root, path, status);
}

/* Matches the rest of a pattern in a folder, which is given without its closing slash. */
static void
enter(Search *search, const char *path, const char *rest)
{
	char *folder = psprintf("%s/", path);
	struct stat status;
	bool is_link;

	if (stat_name(search->root, path, &status, &is_link) == 0 && is_link &&
		S_ISDIR(status.st_mode) && sf_link_leads_outside(search->root->patterns, folder))
	{
		if (search->report_errors)
			sf_refuse_link(path);
	}
	else
	{
		search->links += is_link;
		walk(search, folder, rest + strspn(rest, "/"));
		search->links -= is_link;
	}
	pfree(folder);
}

/* Goes on from a name in a folder; rest is what follows its slash in the pattern, or NULL. */
static void
visit(Search *search, const char *folder, const char *name, const char *rest)
{
	char *path = psprintf("%s%s", folder, name);
	struct stat status;
	bool is_link;

	CHECK_FOR_INTERRUPTS();
	if (!search->has_met_written_file && sf_has_unique_part(name))
	{
		search->aborted = sf_settle_commits();
		search->has_met_written_file = true;
	}
	if (rest != NULL && strlen(path) < PATH_MAX)
		enter(search, path, rest);
	else if (stat_name(search->root, path, &status, &is_link) != 0)
		check_absent(search, path);
	else if (S_ISREG(status.st_mode))
		add_match(search, path, &status, is_link);
	pfree(path);
}

/* Matches a pattern in a folder and in every real folder below it. */
static void
walk_tree(Search *search, const char *folder, const char *pattern)
{
	List *names = list_folder(search, folder);
	ListCell *cell;

	/* A second ** in a row would only find the same files again. */
	while (strncmp(pattern, "**/", 3) == 0)
		pattern += 2 + strspn(pattern + 2, "/");
	walk(search, folder, pattern);
	foreach (cell, names)
	{
		char *path = psprintf("%s%s", folder, (char *) lfirst(cell));
		struct stat status;

		CHECK_FOR_INTERRUPTS();
		if (!sf_name_matches("*", lfirst(cell)))
			continue;
		if (sf_root_lstat(search->root, path, &status) != 0)
			check_absent(search, path);
		else if (S_ISDIR(status.st_mode))
			walk_tree(search, psprintf("%s/", path), pattern);
		pfree(path);
	}
	list_free_deep(names);
}

/* Matches a pattern without braces in a folder. */
static void
walk(Search *search, const char *folder, const char *pattern)
{
	const char *slash = strchr(pattern, '/');
	const char *rest = slash != NULL ? slash + 1 : NULL;
	char *part = pnstrdup(pattern, strcspn(pattern, "/"));

	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	if (strcmp(part, "**") == 0)
		walk_tree(search, folder, rest != NULL ? rest + strspn(rest, "/") : "*");
	else if (strpbrk(part, "*?[\\") == NULL)
		visit(search, folder, part, rest);
	else
	{
		List *names = list_folder(search, folder);
		ListCell *cell;

		foreach (cell, names)
			if (sf_name_matches(part, lfirst(cell)))
				visit(search, folder, lfirst(cell), rest);
		list_free_deep(names);
	}
	pfree(part);
}

/* Orders matches so that those which lead to the same file are equal. */
static int
compare_targets(const ListCell *a, const ListCell *b)
{
	const Match *x = lfirst(a);
	const Match *y = lfirst(b);
	int order = sf_compare_identities(&x->file, &y->file);

	return order != 0 ? order : strcmp(x->real_path, y->real_path);
}

/* Does the same, and puts the most direct way to a file first. */
static int
compare_ways(const ListCell *a, const ListCell *b)
{
	int order = compare_targets(a, b);

	if (order == 0)
		order = ((Match *) lfirst(a))->links - ((Match *) lfirst(b))->links;
	return order != 0 ? order : sf_compare_paths(a, b);
}

/* Keeps one name of each file that symbolic links give several, and refuses those that lead out. */
static void
settle_links(Search *search)
{
	List *matches = search->matches;
	ListCell *cell;

	foreach (cell, matches)
	{
		Match *match = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (match->real_path == NULL)
			match->real_path = sf_real_path(sf_full_path(search->root, match->file.path));
	}
	list_sort(matches, compare_ways);
	matches = sf_distinct(matches, compare_targets);

	search->matches = NIL;
	foreach (cell, matches)
	{
		Match *match = lfirst(cell);

		if (!match->leads_outside)
			search->matches = lappend(search->matches, match);
		else if (search->report_errors)
			sf_refuse_link(match->file.path);
	}
}

/* Leaves out the files of transactions that the query does not see. */
static void
drop_invisible(Search *search)
{
	List *invisible = sf_invisible_files(search->aborted);
	int kept = 0;
	ListCell *cell;

	foreach (cell, search->matches)
	{
		SfFile *file = lfirst(cell);

		if (!sf_is_invisible(invisible, file->path, file->identity.number))
			lfirst(list_nth_cell(search->matches, kept++)) = file;
	}
	search->matches = list_truncate(search->matches, kept);
}

/* Adds the one file of a name that is no pattern, present or not. */
static void
add_named_file(Search *search, const char *filename)
{
	struct stat status;

	if (sf_root_stat(search->root, filename, &status) != 0)
	{
		if (search->report_errors)
			sf_refuse_if_outside(search->root, filename);
		status = (struct stat){0};
	}

	/* Anyone who can write to a folder can make a link there that is called *.csv. */
	add_match(search, filename, &status, sf_link_leads_outside(search->root->patterns, filename));
}

/* SfStore.list. */
List *
sf_local_list(const SfRoot *root, const char *filename, bool report_errors)
{
	Search search = {.root = root, .report_errors = report_errors};
	List *choices = NIL;
	ListCell *cell;

	if (sf_is_pattern(root, filename))
		choices = sf_expand_braces(filename, report_errors);
	else
		add_named_file(&search, filename);
	foreach (cell, choices)
		walk(&search, "", lfirst(cell));
	list_free_deep(choices);

	if (search.has_met_link)
		settle_links(&search);
	if (search.has_met_written_file)
		drop_invisible(&search);
	return sf_sort_files(search.matches);
}
