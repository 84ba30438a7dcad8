/*
 * import.c
 *		IMPORT FOREIGN SCHEMA: a table for each data file in a folder, or folder of partitions.
 */
#include "postgres.h"

#include "foreign/fdwapi.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "common/printable.h"
#include "infer/import.h"
#include "infer/infer.h"
#include "sniff/names.h"
#include "sniff/sample.h"
#include "store/files.h"
#include "store/links.h"
#include "store/series.h"

static const char *const data_endings[] = {".csv",    ".tsv", ".psv",  ".tab",  ".tbl",
										   ".txt",    ".dat", ".copy", ".json", ".jsonl",
										   ".ndjson", ".log", NULL};

typedef struct Import
{
	ImportForeignSchemaStmt *statement;
	SfGuess guess; /* as each table starts with it */
	List *tables;  /* all names so far, whether or not their tables are wanted */
	List *commands;
} Import;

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

/* Returns a data file's name without its endings, or NULL if it is no data file's. */
static char *
stem_of(const char *name)
{
	char *stem = pstrdup(sf_plain_name(name));
	bool is_zip = pg_strcasecmp(name + strlen(stem), ".zip") == 0;

	return cut_ending(stem, data_endings) || is_zip ? stem : NULL;
}

/* Returns the path of something in a folder. */
static char *
join_path(const char *folder, const char *name)
{
	if (strcmp(folder, ".") == 0)
		return pstrdup(name);
	return psprintf("%s%s%s", folder, folder[0] && folder[strlen(folder) - 1] == '/' ? "" : "/",
					name);
}

/* Orders C strings by their bytes, for list_sort. */
static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(lfirst(a), lfirst(b));
}

/* Returns the names in a folder, in order, less those that a wildcard would skip. */
static List *
list_names(const SfRoot *root, const char *folder)
{
	List *all = sf_list_folder(root, folder, true);
	List *names = NIL;

	for (int i = 0; i < list_length(all); i++)
		if (strchr("._", *(char *) list_nth(all, i)) == NULL)
			names = lappend(names, list_nth(all, i));
	list_sort(names, compare_names);
	return names;
}

/* Says why a path gets no table. The hint may be NULL. */
static void
pass_over(const char *path, const char *reason, const char *hint)
{
	ereport(NOTICE, (errmsg("passing over \"%s\": %s", sf_printable(path), reason),
					 hint != NULL ? errhint("%s", hint) : 0));
}

/* Returns what a file is if that gives no table: empty, or a workbook or the like. Else NULL. */
static const char *
why_no_table(const Import *import, const char *path)
{
	SfGuess guess = import->guess;
	const SfFileKind *kind;
	SfInput *input;
	bool is_blank;

	guess.path = path;
	input = sf_open_file(&guess, false);
	kind = sf_kind_of_file(input);
	is_blank = sf_is_blank_file(input);
	sf_discard_input(input);
	if (kind != NULL)
		return psprintf("it is %s", kind->name);
	return is_blank ? "it is empty" : NULL;
}

/* Names the next table, and returns the name if the statement wants that table; else NULL. */
static const char *
name_table(Import *import, const char *stem)
{
	import->tables = lappend(import->tables, sf_make_name(stem, "data", import->tables));
	return IsImportableForeignTable(llast(import->tables), import->statement)
			   ? llast(import->tables)
			   : NULL;
}

/* Adds the command for a file or a pattern. */
static void
add_command(Import *import, const char *table, const char *path)
{
	import->commands = lappend(import->commands, sf_infer(import->guess, quote_identifier(table),
														  import->statement->server_name, path));
}

/* Returns whether the statement takes all tables but some, and so is told of what gives none. */
static bool
wants_all(const Import *import)
{
	return import->statement->list_type != FDW_IMPORT_SCHEMA_LIMIT_TO;
}

/* Adds the table for a data file, unless it is empty or is not text after all. */
static void
import_file(Import *import, const char *path, const char *name)
{
	const char *stem = stem_of(name);
	const char *table = stem != NULL ? name_table(import, stem) : NULL;
	const char *reason = NULL;

	if (stem == NULL && wants_all(import))
	{
		if (sf_plain_name(name) == name &&
			sf_file_exists(sf_look_at(&import->guess.root, path, SF_LOOK_AS_READER)))
			reason = why_no_table(import, path);
		pass_over(path, reason != NULL ? reason : "its name does not end like a data file's", NULL);
	}
	if (table == NULL)
		return;
	reason = why_no_table(import, path);
	if (reason != NULL)
		pass_over(path, reason, NULL);
	else
		add_command(import, table, path);
}

/* Returns the pattern for some wildcards in a folder, whose own path is taken as it is. */
static StringInfo
pattern_in(const char *folder, const char *wildcards)
{
	StringInfo pattern = makeStringInfo();

	for (const char *p = join_path(folder, ""); *p != '\0'; p++)
		appendStringInfo(pattern, "%s%c", strchr("*?[]{}\\", *p) != NULL ? "\\" : "", *p);
	appendStringInfoString(pattern, wildcards);
	return pattern;
}

/* Returns a pattern for the data files below a folder's name=value folders, or NULL for none. */
static char *
partition_pattern(const Import *import, const char *folder)
{
	StringInfo pattern = pattern_in(folder, "*=*/**/*");
	List *endings = NIL;
	List *files;

	files = sf_list_files(&import->guess.root, pattern->data, false);
	for (int i = 0; i < list_length(files); i++)
	{
		char *path = ((SfFile *) list_nth(files, i))->path;
		const char *stem = stem_of(path);

		if (stem != NULL && !sf_is_taken(path + strlen(stem), endings))
			endings = lappend(endings, path + strlen(stem));
	}
	for (int i = 0; i < list_length(endings); i++)
		appendStringInfo(pattern, "%s%s",
						 i > 0                      ? ","
						 : list_length(endings) > 1 ? "{"
													: "",
						 (char *) list_nth(endings, i));
	if (list_length(endings) > 1)
		appendStringInfoChar(pattern, '}');
	return endings != NIL ? pattern->data : NULL;
}

/* Adds one table for all partitions in a folder. Any other folder is passed over. */
static void
import_folder(Import *import, const char *path, const char *name)
{
	const char *pattern = partition_pattern(import, path);
	const char *table = pattern != NULL ? name_table(import, name) : NULL;

	if (table != NULL)
		add_command(import, table, pattern);
	else if (pattern == NULL && wants_all(import))
		pass_over(
			path, "it is a folder with no data files in name=value folders",
			psprintf("For one table of its files, give simd_fdw_create a pattern such as \"%s\".",
					 sf_printable(join_path(path, "**/*.csv"))));
}

/* Returns the last part of a folder's path. */
static char *
base_name(const char *folder)
{
	char *path = pstrdup(folder);

	canonicalize_path(path);
	return last_dir_separator(path) != NULL ? last_dir_separator(path) + 1 : path;
}

/* Adds the tables for all that is in a folder. Its own partitions come last, as one table. */
static void
import_all(Import *import, const char *folder)
{
	const SfRoot *root = &import->guess.root;
	List *names = list_names(root, folder);
	List *patterns = sf_root_for_pattern(&import->guess, pattern_in(folder, "*")->data).patterns;
	List *folders = NIL;
	bool has_partitions = false;

	for (int i = 0; i < list_length(names); i++)
	{
		const char *name = list_nth(names, i);
		char *path = join_path(folder, name);
		SfFile file = sf_look_at(root, path, SF_LOOK_AT_TARGET);

		CHECK_FOR_INTERRUPTS();
		if (!sf_file_exists(file))
			continue;
		if (!pg_verifymbstr(name, (int) strlen(name), true))
			pass_over(path, "its name is not valid in the database's encoding", NULL);
		else if (sf_link_leads_outside(patterns, path))
			pass_over(path, "it is a link that leads outside the folder",
					  "To follow it, give the option follow_links 'true'.");
		else if (file.type == SF_FILE_REGULAR)
			import_file(import, path, name);
		else if (file.type == SF_FILE_FOLDER && strchr(name, '=') != NULL)
			has_partitions = true;
		else if (file.type == SF_FILE_FOLDER)
			folders = lappend(folders, (char *) name);
	}

	/* Files get their names first, so that a folder does not take one from them. */
	for (int i = 0; i < list_length(folders); i++)
		import_folder(import, join_path(folder, list_nth(folders, i)), list_nth(folders, i));
	if (has_partitions)
		import_folder(import, folder, base_name(sf_full_path(root, folder)));
}

/* FdwRoutine.ImportForeignSchema. A table's name does not depend on which are left out. */
List *
sf_import_schema(ImportForeignSchemaStmt *statement, Oid server)
{
	const char *given = sf_option_in(statement->options, "directory");
	Import import = {.statement = statement,
					 .guess =
						 sf_start_guess(sf_root_of_server(server, "import a folder of files"),
										sf_with_option(statement->options, "directory", NULL))};
	ListCell *cell;

	import.guess.types_may_miss = true;
	import_all(&import, given != NULL ? given : statement->remote_schema);

	/* The server would pass over a table of LIMIT TO that is not there in silence. */
	foreach (cell, statement->table_list)
		if (!sf_is_taken(lfirst_node(RangeVar, cell)->relname, import.tables))
			ereport(WARNING, (errmsg("no data file gives the table name \"%s\"",
									 lfirst_node(RangeVar, cell)->relname)));
	return import.commands;
}
