/*
 * files.c
 *		From a file name or a pattern to the files that it stands for.
 *
 * glob(3) has no **, cannot be interrupted, and cannot be confined to a directory.
 */
#include "postgres.h"

#include <fnmatch.h>
#include <limits.h>
#include <locale.h>

#include "catalog/pg_type_d.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/json.h"
#include "utils/timestamp.h"

#include "common/printable.h"
#include "input/files.h"

/* The limits on braces: how many pairs one expansion passes through, and how many expansions. */
#define MAX_BRACE_DEPTH 100
#define MAX_EXPANSIONS 100000

#define NS_PER_SECOND INT64CONST(1000000000)

typedef struct Search
{
	const SfRoot *root;
	List *files;
	bool report_errors;
	List **expansions; /* if set, patterns without braces go here and are not walked */
} Search;

/* How much work a part of a pattern makes for expand_braces. */
typedef struct BraceCost
{
	double expansions;
	int depth;
} BraceCost;

static void walk(Search *search, const char *folder, const char *pattern);

/* Returns whether a name is to be expanded. It is not if a file has that very name. */
bool
sf_is_pattern(const SfRoot *root, const char *filename)
{
	struct stat status;

	return strpbrk(filename, "*?[{") != NULL && sf_root_lstat(root, filename, &status) != 0;
}

/* Describes a file by what stat said of it. The path is not copied. */
SfFile
sf_file_from_stat(char *path, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return (SfFile){.path = path, .size = -1};
	return (SfFile){.path = path,
					.size = status->st_size,
					.mtime = status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec,
					.ctime = status->st_ctim.tv_sec * NS_PER_SECOND + status->st_ctim.tv_nsec,
					.device = status->st_dev,
					.inode = status->st_ino};
}

/* Returns a regular file's mtime as a timestamp. */
TimestampTz
sf_file_modified(const SfFile *file)
{
	return time_t_to_timestamptz(0) + file->mtime / 1000;
}

/* Adds a file to the result. */
static void
add_file(Search *search, const char *path, const struct stat *status)
{
	SfFile *file = palloc(sizeof(SfFile));

	*file = sf_file_from_stat(pstrdup(path), status);
	search->files = lappend(search->files, file);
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
bool
sf_name_matches(const char *part, const char *name)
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
	if (rest != NULL && strlen(path) < PATH_MAX)
		walk(search, path, rest + strspn(rest, "/"));
	else if (sf_root_stat(search->root, path, &status) != 0)
		check_absent(search, path);
	else if (S_ISREG(status.st_mode))
		add_file(search, path, &status);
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

	CHECK_FOR_INTERRUPTS();
	if (close == NULL)
	{
		if (search->expansions != NULL)
			*search->expansions = lappend(*search->expansions, pstrdup(pattern));
		else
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

/*
 * Measures a pattern from *p to its end or, inside braces, to the next comma or closing brace, and
 * moves *p there. Braces in a row multiply the expansions, and choices add to them.
 */
static BraceCost
measure_braces(const char **p, int level)
{
	BraceCost total = {.expansions = 1};

	while (**p != '\0' && (level == 0 || (**p != ',' && **p != '}')))
	{
		BraceCost group = {0};

		if (**p != '{')
		{
			*p += **p == '\\' && (*p)[1] != '\0' ? 2 : 1;
			continue;
		}
		if (level == MAX_BRACE_DEPTH)
		{
			*p += strlen(*p);
			return (BraceCost){.depth = 1};
		}
		do
		{
			BraceCost choice;

			(*p)++;
			choice = measure_braces(p, level + 1);
			group.expansions += choice.expansions;
			group.depth = Max(group.depth, choice.depth);
		} while (**p == ',');
		*p += **p == '}';
		total.expansions *= group.expansions;
		total.depth += group.depth + 1;
	}
	return total;
}

/*
 * Returns whether a pattern's braces are within the limits, or raises an error if that is wanted.
 */
static bool
check_braces(const char *pattern, bool report_errors)
{
	BraceCost cost = measure_braces(&pattern, 0);

	if (cost.depth > MAX_BRACE_DEPTH && report_errors)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("pattern has more than %d pairs of braces nested or in a row",
							   MAX_BRACE_DEPTH)));
	if (cost.expansions > MAX_EXPANSIONS && report_errors)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("braces in pattern have more than %d expansions", MAX_EXPANSIONS),
						errhint("Use wildcards such as * or [0-9] in place of some braces.")));
	return cost.depth <= MAX_BRACE_DEPTH && cost.expansions <= MAX_EXPANSIONS;
}

/* Returns the patterns without braces that a pattern stands for. */
List *
sf_expand_braces(const char *pattern)
{
	List *expansions = NIL;

	check_braces(pattern, true);
	expand_braces(&(Search){.expansions = &expansions}, pattern);
	return expansions;
}

/* Orders files by the bytes of their paths. */
static int
compare_paths(const ListCell *a, const ListCell *b)
{
	return strcmp(((SfFile *) lfirst(a))->path, ((SfFile *) lfirst(b))->path);
}

/* The SfFiles for a filename, in order. A name that is no pattern gives one, present or not. */
List *
sf_list_files(const SfRoot *root, const char *filename, bool report_errors)
{
	Search search = {.root = root, .report_errors = report_errors};
	List *distinct = NIL;
	struct stat status;
	ListCell *cell;

	if (!sf_is_pattern(root, filename))
	{
		if (sf_root_stat(root, filename, &status) != 0)
		{
			if (report_errors)
				sf_refuse_if_outside(root, filename);
			status.st_mode = 0;
		}
		add_file(&search, filename, &status);
		return search.files;
	}

	if (check_braces(filename, report_errors))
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

/*
 * Returns the text of a metadata column for a file, or NULL. It is text so that the column can have
 * any type. Its bytes are not verified.
 */
const char *
sf_file_metadata(const SfOptions *options, const SfColumnOptions *column, const SfFile *file,
				 size_t *len)
{
	const char *text;

	if (options->program != NULL)
		return NULL;
	if (column->source == SF_SOURCE_PARTITION)
		return sf_partition_value(file->path, column->header_name, len);

	if (column->source == SF_SOURCE_FILENAME)
		text = sf_full_path(&options->root, file->path);
	else if (column->source == SF_SOURCE_SIZE && file->size >= 0)
		text = psprintf("%lld", (long long) file->size);
	else if (column->source == SF_SOURCE_MODIFIED && file->size >= 0)
		text = JsonEncodeDateTime(NULL, TimestampTzGetDatum(sf_file_modified(file)), TIMESTAMPTZOID,
								  NULL);
	else
		return NULL;
	*len = strlen(text);
	return text;
}
