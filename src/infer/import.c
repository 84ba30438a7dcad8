/*
 * import.c
 *		IMPORT FOREIGN SCHEMA: a table for each data file in a folder.
 */
#include "postgres.h"

#include <sys/stat.h>
#include <unistd.h>

#include "foreign/fdwapi.h"
#include "mb/pg_wchar.h"
#include "storage/fd.h"
#include "utils/builtins.h"

#include "common/printable.h"
#include "infer/import.h"
#include "sniff/names.h"
#include "sniff/sample.h"

static const char *const compressed_endings[] = {".gz", ".zst", ".zstd", ".lz4", NULL};
static const char *const data_endings[] = {".csv", ".tsv", ".psv",  ".tab", ".tbl",
										   ".txt", ".dat", ".copy", NULL};

/* Cuts one of some endings off a name, and returns whether it had any. */
static bool
cut_ending(char *name, const char *const *endings)
{
	char *dot = strrchr(name, '.');

	for (; dot != NULL && *endings != NULL; endings++)
		if (pg_strcasecmp(dot, *endings) == 0)
		{
			*dot = '\0';
			return true;
		}
	return false;
}

/* Orders C strings by their bytes. */
static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

/* The names in a folder, in order, less those that a wildcard would skip. */
static List *
list_names(const char *folder)
{
	DIR *handle = AllocateDir(folder);
	List *names = NIL;
	struct dirent *entry;

	if (handle == NULL)
		ereport(ERROR,
				(errcode_for_file_access(), errmsg("could not open directory \"%s\": %m", folder),
				 strlen(folder) + MAX_MULTIBYTE_CHAR_LEN >= NAMEDATALEN
					 ? errhint("A schema's name is cut at %d bytes. Give a longer path as "
							   "the option directory.",
							   NAMEDATALEN - 1)
					 : 0));
	while ((entry = ReadDir(handle, folder)) != NULL)
		if (entry->d_name[0] != '.' && entry->d_name[0] != '_')
			names = lappend(names, pstrdup(entry->d_name));
	FreeDir(handle);
	list_sort(names, compare_names);
	return names;
}

/* Says why a file gets no table. */
static void
pass_over(const char *path, const char *reason)
{
	ereport(NOTICE, (errmsg("passing over \"%s\": %s", sf_printable(path), reason)));
}

/* Says so and returns true if a file is a workbook, an archive or the like. */
static bool
pass_over_kind(const char *path)
{
	const SfFileKind *kind = sf_kind_of_file(path);

	if (kind != NULL)
		pass_over(path, psprintf("it is %s", kind->name));
	return kind != NULL;
}

/* The name of a file's table, or NULL if its name gives it none. With tell, it says why. */
static char *
name_table(const char *path, const char *name, List *taken, bool tell)
{
	char *stem = pstrdup(name);
	bool compressed = cut_ending(stem, compressed_endings);
	bool valid = pg_verifymbstr(name, (int) strlen(name), true);

	if (valid && cut_ending(stem, data_endings))
		return sf_make_name(stem, "data", taken);
	if (tell && !valid)
		pass_over(path, "its name is not valid in the database's encoding");
	else if (tell && (compressed || access(path, R_OK) != 0 || !pass_over_kind(path)))
		pass_over(path, "its name does not end like a data file's");
	return NULL;
}

/* Adds the command for a data file, unless it is empty or is not text after all. */
static List *
import_file(List *commands, const ImportForeignSchemaStmt *statement, const char *table,
			const char *path)
{
	List *options = sf_with_option(statement->options, "directory", NULL);

	if (sf_is_blank_file(path))
		pass_over(path, "it is empty");
	else if (!pass_over_kind(path))
		return lappend(commands,
					   sf_infer(quote_identifier(table), statement->server_name, path, options));
	return commands;
}

/* The server would pass over a table of LIMIT TO that is not there in silence. */
static void
warn_of_missing(const ImportForeignSchemaStmt *statement, List *tables)
{
	ListCell *cell;

	foreach (cell, statement->table_list)
		if (!sf_is_taken(lfirst_node(RangeVar, cell)->relname, tables))
			ereport(WARNING, (errmsg("no data file gives the table name \"%s\"",
									 lfirst_node(RangeVar, cell)->relname)));
}

/* FdwRoutine.ImportForeignSchema. A table's name does not depend on which are left out. */
List *
sf_import_schema(ImportForeignSchemaStmt *statement, Oid server)
{
	const char *given = sf_option_in(statement->options, "directory");
	const char *folder = given != NULL ? given : statement->remote_schema;
	const char *slash = folder[0] != '\0' && folder[strlen(folder) - 1] == '/' ? "" : "/";
	bool tell = statement->list_type != FDW_IMPORT_SCHEMA_LIMIT_TO;
	List *tables = NIL;
	List *commands = NIL;
	List *names;
	ListCell *cell;

	sf_require_file_privilege("import a folder of files");
	names = list_names(folder);
	foreach (cell, names)
	{
		char *path = psprintf("%s%s%s", folder, slash, (char *) lfirst(cell));
		struct stat status;
		char *table;

		if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
			(table = name_table(path, lfirst(cell), tables, tell)) == NULL)
			continue;
		tables = lappend(tables, table);
		if (IsImportableForeignTable(table, statement))
			commands = import_file(commands, statement, table, path);
	}
	warn_of_missing(statement, tables);
	return commands;
}
