/*
 * files.c
 *		From the filename option to the files it stands for.
 *
 * glob(3) has no **, cannot be interrupted, and does not know the server's limit on descriptors.
 */
#include "postgres.h"

#include <fnmatch.h>
#include <locale.h>
#include <sys/stat.h>

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/fd.h"

#include "common/printable.h"
#include "input/files.h"

typedef struct Search
{
	List *files;
	bool report_errors;
} Search;

static void walk(Search *search, const char *folder, const char *pattern);

/* Is it to be expanded? A file with that very name wins. */
bool
sf_is_pattern(const char *filename)
{
	struct stat status;

	return strpbrk(filename, "*?[{") != NULL && lstat(filename, &status) != 0;
}

/* Adds a file to the result. */
static void
add_file(Search *search, const char *path, int64 size)
{
	SfFile *file = palloc(sizeof(SfFile));

	file->path = pstrdup(path);
	file->size = size;
	search->files = lappend(search->files, file);
}

/* A path that is not there is no match, but one that we may not see could hide rows. */
static void
check_absent(const Search *search, const char *path)
{
	if (search->report_errors && errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not look into \"%s\": %m", sf_printable(path))));
}

/* The names in a folder, given with its closing slash or as "". Only one is ever open. */
static List *
list_folder(const Search *search, const char *folder)
{
	const char *path = folder[0] != '\0' ? folder : ".";
	DIR *handle = AllocateDir(path);
	List *names = NIL;
	struct dirent *entry;

	if (handle == NULL)
	{
		check_absent(search, path);
		return NIL;
	}
	while ((entry = ReadDirExtended(handle, path, search->report_errors ? ERROR : DEBUG1)) != NULL)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			names = lappend(names, pstrdup(entry->d_name));
	FreeDir(handle);
	return names;
}

/* The locale in which a name has the right characters, whatever the database's is; or zero. */
static locale_t
locale_of(const char *name)
{
	static locale_t locales[2];
	bool utf8 = GetDatabaseEncoding() == PG_UTF8 && pg_verifymbstr(name, (int) strlen(name), true);

	if (locales[utf8] == (locale_t) 0)
		locales[utf8] = newlocale(LC_CTYPE_MASK, utf8 ? "C.UTF-8" : "C", (locale_t) 0);
	return locales[utf8];
}

/* Does a name match one part of a pattern? Hidden names need their first letter spelled out. */
static bool
matches(const char *part, const char *name)
{
	locale_t outer;
	bool found;

	if ((name[0] == '.' || name[0] == '_') && part[0] != name[0])
		return false;
	outer = uselocale(locale_of(name));
	found = fnmatch(part, name, 0) == 0;
	uselocale(outer);
	return found;
}

/* Goes on from a name in a folder; rest is what follows its slash in the pattern, or NULL. */
static void
visit(Search *search, const char *folder, const char *name, const char *rest)
{
	char *path = psprintf("%s%s%s", folder, name, rest != NULL ? "/" : "");
	struct stat status;

	CHECK_FOR_INTERRUPTS();
	if (rest != NULL)
		walk(search, path, rest + strspn(rest, "/"));
	else if (stat(path, &status) != 0)
		check_absent(search, path);
	else if (S_ISREG(status.st_mode))
		add_file(search, path, status.st_size);
	pfree(path);
}

/* Matches a pattern in a folder and in every real folder below it. */
static void
walk_tree(Search *search, const char *folder, const char *pattern)
{
	List *names = list_folder(search, folder);
	ListCell *cell;

	walk(search, folder, pattern);
	foreach (cell, names)
	{
		char *path = psprintf("%s%s", folder, (char *) lfirst(cell));
		struct stat status;

		CHECK_FOR_INTERRUPTS();
		if (!matches("*", lfirst(cell)))
			continue;
		if (lstat(path, &status) != 0)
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
			if (matches(part, lfirst(cell)))
				visit(search, folder, lfirst(cell), rest);
		list_free_deep(names);
	}
	pfree(part);
}

/* The first of the stop bytes from p on that is not escaped or within inner braces, or NULL. */
static const char *
find_unnested(const char *p, const char *stops)
{
	for (int depth = 0; *p != '\0'; p++)
	{
		if (depth <= 0 && strchr(stops, *p) != NULL)
			return p;
		depth += (*p == '{') - (*p == '}');
		p += *p == '\\' && p[1] != '\0';
	}
	return NULL;
}

/* Matches each of the patterns that braces spell. */
static void
expand_braces(Search *search, const char *pattern)
{
	const char *open = find_unnested(pattern, "{");
	const char *close = open != NULL ? find_unnested(open + 1, "}") : NULL;

	check_stack_depth();
	if (close == NULL)
	{
		walk(search, "", pattern);
		return;
	}
	for (const char *start = open + 1; start <= close;)
	{
		const char *end = find_unnested(start, ",}");
		char *choice = psprintf("%.*s%.*s%s", (int) (open - pattern), pattern, (int) (end - start),
								start, close + 1);

		expand_braces(search, choice);
		pfree(choice);
		start = end + 1;
	}
}

/* Orders files by the bytes of their paths. */
static int
compare_paths(const ListCell *a, const ListCell *b)
{
	return strcmp(((SfFile *) lfirst(a))->path, ((SfFile *) lfirst(b))->path);
}

/* The SfFiles for a filename, in order. A name that is no pattern gives one, present or not. */
List *
sf_list_files(const char *filename, bool report_errors)
{
	Search search = {.report_errors = report_errors};
	List *distinct = NIL;
	struct stat status;
	ListCell *cell;

	if (!sf_is_pattern(filename))
	{
		bool regular = stat(filename, &status) == 0 && S_ISREG(status.st_mode);

		add_file(&search, filename, regular ? status.st_size : -1);
		return search.files;
	}

	expand_braces(&search, filename);
	list_sort(search.files, compare_paths);
	foreach (cell, search.files)
		if (distinct == NIL || compare_paths(list_last_cell(distinct), cell) != 0)
			distinct = lappend(distinct, lfirst(cell));
	return distinct;
}

/* The size of the regular files in a list. */
int64
sf_total_size(List *files)
{
	int64 total = 0;
	ListCell *cell;

	foreach (cell, files)
		total += Max(((SfFile *) lfirst(cell))->size, 0);
	return total;
}

/* A path that does not depend on the data directory. */
const char *
sf_full_path(const char *path)
{
	return is_absolute_path(path) ? path : psprintf("%s/%s", DataDir, path);
}

/* Decodes %XX in place, and returns the new length. */
static size_t
decode_percent(char *string)
{
	size_t len = 0;

	for (const char *p = string; *p != '\0'; p++)
	{
		if (*p == '%' && isxdigit((unsigned char) p[1]) && isxdigit((unsigned char) p[2]))
		{
			string[len++] = (char) strtol((char[]){p[1], p[2], '\0'}, NULL, 16);
			p += 2;
		}
		else
			string[len++] = *p;
	}
	string[len] = '\0';
	return len;
}

/* The value of the innermost key=value folder in a path, or NULL. Its bytes are not verified. */
char *
sf_partition_value(const char *path, const char *key, size_t *len)
{
	char *value = NULL;

	for (const char *slash; (slash = strchr(path, '/')) != NULL; path = slash + 1)
	{
		char *name = pnstrdup(path, slash - path);
		char *equals = strchr(name, '=');

		if (equals == NULL)
			continue;
		*equals = '\0';
		decode_percent(name);
		if (pg_strcasecmp(name, key) == 0)
			value = equals + 1;
	}
	if (value == NULL || strcmp(value, "__HIVE_DEFAULT_PARTITION__") == 0)
		return NULL;
	*len = decode_percent(value);
	return value;
}
