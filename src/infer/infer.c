/*
 * infer.c
 *		From a path to a table's definition: simd_fdw_infer and simd_fdw_create.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/defrem.h"
#include "executor/spi.h"
#include "foreign/foreign.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "common/json_options.h"
#include "common/option_values.h"
#include "common/printable.h"
#include "infer/infer.h"
#include "store/files.h"
#include "common/function_options.h"
#include "store/source.h"

#define DEFAULT_SERVER "simd_files"

PG_FUNCTION_INFO_V1(simd_fdw_infer);
PG_FUNCTION_INFO_V1(simd_fdw_create);

/* Names the file in errors and notices. */
static void
add_context(void *argument)
{
	errcontext("inferring a table from %s", sf_name_file(argument));
}

/* Returns a function's options as DefElems. That of types, which is an object, has it as text. */
static List *
options_from_json(Jsonb *json)
{
	Datum key = CStringGetTextDatum("types");
	JsonbValue *types =
		JB_ROOT_IS_OBJECT(json)
			? getKeyJsonValueFromContainer(&json->root, "types", strlen("types"), NULL)
			: NULL;

	if (types == NULL)
		return sf_options_from_json(json);
	json = DatumGetJsonbP(DirectFunctionCall2(jsonb_delete, JsonbPGetDatum(json), key));
	return sf_with_option(sf_options_from_json(json), "types",
						  JsonbToCString(NULL, &JsonbValueToJsonb(types)->root, 0));
}

/* Reads the option types. */
static List *
parse_types(const char *text)
{
	Jsonb *json = DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(text)));

	if (!JB_ROOT_IS_OBJECT(json))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"types\" must be a JSON object"),
						errhint("For example: {\"zip\": \"text\"}.")));
	return sf_options_from_json(json);
}

/* Starts a guess with the caller's options, all but inference's own being the table's. */
SfGuess
sf_start_guess(SfRoot root, List *options)
{
	SfGuess guess = {.root = root};
	SfInferenceOptions own = {0};
	ListCell *cell;

	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		const char *name = option->defname;

		if (strcmp(name, "filename") == 0 || strcmp(name, "program") == 0 ||
			strcmp(name, "path") == 0)
			ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
							errmsg("option \"%s\" cannot be given to inference", name),
							errdetail("The table reads the path that is examined.")));
		if (sf_find_option(name, SF_ON_INFERENCE, true) == NULL)
			guess.given = sf_with_option(guess.given, name, defGetString(option));
		else if (strncmp(name, "add_", strlen("add_")) != 0)
			sf_read_options(list_make1(option), SF_ON_INFERENCE, &own);
		else if (defGetBoolean(option))
			guess.metadata = lappend(guess.metadata, pstrdup(name + strlen("add_")));
	}
	guess.sample_rows = own.sample_rows;
	guess.all_text = own.all_text;
	guess.flatten = own.flatten;
	guess.types = own.types != NULL ? parse_types(own.types) : NIL;
	if (sf_is_given(&guess, "log_format") && !sf_is_given(&guess, "format"))
		guess.given = sf_with_option(guess.given, "format", "log");
	if (sf_is_given(&guess, "json_root") && !sf_is_given(&guess, "format"))
		guess.given = sf_with_option(guess.given, "format", "json");
	guess.options = guess.given;
	return guess;
}

/* Returns a guess's root, with the limit on links that a table on a pattern would have. */
SfRoot
sf_root_for_pattern(const SfGuess *guess, const char *pattern)
{
	List *source = sf_with_option(
		NIL, "follow_links",
		guess->root.directory != NULL ? NULL : sf_option_in(guess->given, "follow_links"));
	SfRoot root = guess->root;

	sf_limit_links(&root, sf_options_parse(sf_with_option(
							  source, root.directory != NULL ? "path" : "filename", pattern)));
	return root;
}

/*
 * Lists the files. They are read more than once, so a pipe will not do, and a URL that is a stream
 * is fetched. Returns that copy, or NULL.
 */
static SfSource *
find_files(SfGuess *guess, const char *path)
{
	SfSource *copy = NULL;
	SfFile *first;

	guess->root = sf_root_for_pattern(guess, path);
	guess->files = sf_list_files(&guess->root, path, true);
	if (guess->files == NIL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("no file matches \"%s\"", sf_printable(path))));
	first = linitial(guess->files);
	if (first->type == SF_FILE_STREAM && sf_is_remote(&guess->root, path))
	{
		guess->root.pinned = copy = sf_source_spool(sf_source_open_file(&guess->root, first->path));
		guess->files = list_make1(first = &copy->file);
	}
	if (first->size < 0 && sf_file_exists(*first))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a regular file", sf_printable(path)),
						first->type == SF_FILE_FOLDER
							? errhint("Give a pattern such as \"%s/*.csv\", or use IMPORT FOREIGN "
									  "SCHEMA for a table a file.",
									  sf_printable(path))
							: 0));
	return copy;
}

/* Works out a guess that has its files, and sends its notices. */
void
sf_complete_guess(SfGuess *guess, const char *table, const char *path)
{
	ErrorContextCallback callback = {error_context_stack, add_context, guess};
	ListCell *cell;

	guess->path = path;
	error_context_stack = &callback;
	sf_sniff(guess, path);
	error_context_stack = callback.previous;

	foreach (cell, guess->notices)
		ereport(NOTICE, (errmsg("%s: %s", table, ((SfNotice *) lfirst(cell))->message),
						 errhint("%s", ((SfNotice *) lfirst(cell))->hint)));
}

/* Returns CREATE FOREIGN TABLE for a file or pattern. The table's name is already quoted. */
char *
sf_infer(SfGuess guess, const char *table, const char *server, const char *path)
{
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw inference", ALLOCSET_DEFAULT_SIZES));
	SfSource *copy;
	char *ddl;

	guess.path = sf_take_query(&guess.root, path);
	copy = find_files(&guess, guess.path);
	sf_complete_guess(&guess, table, guess.path);
	if (copy != NULL)
		sf_source_close(copy);
	if (guess.root.query != NULL)
		guess.options = lcons(makeDefElem("filename", (Node *) makeString(pstrdup(path)), -1),
							  sf_with_option(guess.options, "filename", NULL));
	ddl = MemoryContextStrdup(outer, sf_write_ddl(&guess, table, server));
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return ddl;
}

/* Returns the table that the first argument names, as SQL would read it. */
static RangeVar *
named_table(FunctionCallInfo fcinfo)
{
	return makeRangeVarFromNameList(textToQualifiedNameList(PG_GETARG_TEXT_PP(0)));
}

/* Returns where a server's paths are resolved, if the user may choose one there. */
static SfRoot
root_of(const char *server)
{
	const char *action = "infer a table from a file";

	/* A statement can be shown for the default server even if that has been dropped. */
	Oid id = get_foreign_server_oid(server, strcmp(server, DEFAULT_SERVER) == 0);

	if (OidIsValid(id))
		return sf_root_of_server(id, action);
	sf_require_file_privilege(action);
	return (SfRoot){0};
}

/* Returns the statement for either function's arguments. */
static char *
infer_from_arguments(FunctionCallInfo fcinfo)
{
	const RangeVar *table = named_table(fcinfo);
	char *name = quote_qualified_identifier(table->schemaname, table->relname);
	List *options = options_from_json(PG_GETARG_JSONB_P(2));
	const char *server = sf_option_in(options, "server");

	server = server != NULL ? server : DEFAULT_SERVER;
	if (table->catalogname != NULL)
		name = psprintf("%s.%s", quote_identifier(table->catalogname), name);
	return sf_infer(sf_start_guess(root_of(server), sf_with_option(options, "server", NULL)), name,
					server, text_to_cstring(PG_GETARG_TEXT_PP(1)));
}

/* Returns the statement. */
Datum
simd_fdw_infer(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(infer_from_arguments(fcinfo)));
}

/* Runs a statement. If it holds a secret, an error loses the context that would quote it. */
static void
run_statement(const char *ddl, bool has_secret)
{
	MemoryContext context = CurrentMemoryContext;

	SPI_connect();
	PG_TRY();
	{
		if (SPI_execute(ddl, false, 0) != SPI_OK_UTILITY)
			elog(ERROR, "could not run: %s", has_secret ? "CREATE FOREIGN TABLE" : ddl);
	}
	PG_CATCH();
	{
		ErrorData *error;

		if (!has_secret)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		error->context = error->internalquery = NULL;
		error->internalpos = 0;
		ReThrowError(error);
	}
	PG_END_TRY();
	SPI_finish();
}

/* Runs the statement as the caller, and returns the table. */
Datum
simd_fdw_create(PG_FUNCTION_ARGS)
{
	const char *ddl = infer_from_arguments(fcinfo);
	RangeVar *table = named_table(fcinfo);
	Oid schema = RangeVarGetCreationNamespace(table);
	const char *path = text_to_cstring(PG_GETARG_TEXT_PP(1));

	run_statement(ddl, sf_scheme_of(path) != SF_NO_SCHEME && strchr(path, '?') != NULL);
	PG_RETURN_OID(get_relname_relid(table->relname, schema));
}
