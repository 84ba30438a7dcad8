/*
 * files.c
 *		What the paths and descriptions of files tell, in any store.
 */
#include "postgres.h"

#include <fnmatch.h>
#include <locale.h>
#include <xxhash.h>

#include "catalog/pg_type_d.h"
#include "mb/pg_wchar.h"
#include "utils/json.h"
#include "utils/timestamp.h"

#include "store/files.h"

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

/* Returns what follows a path's last slash. */
const char *
sf_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash != NULL ? slash + 1 : path;
}

/* Returns a copy of a file's description, with its own path. */
SfFile *
sf_copy_file(SfFile file)
{
	SfFile *copy = palloc(sizeof(SfFile));

	*copy = file;
	copy->path = pstrdup(file.path);
	return copy;
}

/* Orders files by the bytes of their paths. */
int
sf_compare_paths(const ListCell *a, const ListCell *b)
{
	return strcmp(((SfFile *) lfirst(a))->path, ((SfFile *) lfirst(b))->path);
}

/* Frees a sorted list, and returns the first of each run of equal elements. */
List *
sf_distinct(List *sorted, list_sort_comparator compare)
{
	List *result = NIL;
	ListCell *cell;

	foreach (cell, sorted)
		if (result == NIL || compare(list_last_cell(result), cell) != 0)
			result = lappend(result, lfirst(cell));
	list_free(sorted);
	return result;
}

/* Puts a list of SfFile in the order of their paths, with each path once. */
List *
sf_sort_files(List *files)
{
	list_sort(files, sf_compare_paths);
	return sf_distinct(files, sf_compare_paths);
}

/* Returns a regular file's mtime as a timestamp. */
TimestampTz
sf_file_modified(const SfFile *file)
{
	return time_t_to_timestamptz(0) + file->mtime / 1000;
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

/* Returns a hash of the paths and versions of a list of files. */
uint64
sf_hash_files(List *files, uint64 hash)
{
	ListCell *cell;

	foreach (cell, files)
	{
		const SfFile *file = lfirst(cell);

		hash = XXH3_64bits_withSeed(file->path, strlen(file->path), hash);
		hash = XXH3_64bits_withSeed(&file->version, sizeof(SfVersion), hash);
	}
	return hash;
}

/* Decodes %XX in place, and returns the new length. */
size_t
sf_decode_percent(char *string)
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

/*
 * The value of the innermost key=value folder in a path as it is spelled, or NULL if it has none.
 */
static char *
find_partition(const char *path, const char *key)
{
	char *value = NULL;

	for (const char *slash; (slash = strchr(path, '/')) != NULL; path = slash + 1)
	{
		char *name = pnstrdup(path, slash - path);
		char *equals = strchr(name, '=');

		if (equals == NULL)
			continue;
		*equals = '\0';
		sf_decode_percent(name);
		if (pg_strcasecmp(name, key) == 0)
			value = equals + 1;
	}
	return value;
}

/* What that value stands for, or NULL. Its bytes are not verified. */
char *
sf_partition_value(const char *path, const char *key, size_t *len)
{
	char *value = find_partition(path, key);

	if (value == NULL || strcmp(value, SF_NULL_PARTITION) == 0)
		return NULL;
	*len = sf_decode_percent(value);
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
	if (column->missing_value != NULL && find_partition(file->path, column->header_name) == NULL)
		text = column->missing_value;
	else if (column->source == SF_SOURCE_PARTITION)
		return sf_partition_value(file->path, column->header_name, len);
	else if (column->source == SF_SOURCE_FILENAME)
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
