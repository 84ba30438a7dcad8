/*
 * infer.c
 *		From a path to a table's definition: simd_fdw_infer and simd_fdw_create.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/defrem.h"
#include "executor/spi.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "common/option_values.h"
#include "common/printable.h"
#include "input/files.h"
#include "sniff/sample.h"
#include "sniff/survey.h"

#define SERVER_NAME "simd_files"

PG_FUNCTION_INFO_V1(simd_fdw_infer);
PG_FUNCTION_INFO_V1(simd_fdw_create);

/* Names the file in errors and notices. */
static void
add_context(void *argument)
{
	errcontext("inferring a table from \"%s\"", sf_printable(((SfGuess *) argument)->path));
}

/* Takes the caller's options, all but inference's own being the table's. */
static void
take_options(SfGuess *guess, List *options)
{
	ListCell *cell;

	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (strcmp(option->defname, "filename") == 0 || strcmp(option->defname, "program") == 0 ||
			strcmp(option->defname, "path") == 0)
			ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
							errmsg("option \"%s\" cannot be given to inference", option->defname),
							errdetail("The table reads the path that is examined.")));
		if (strcmp(option->defname, "sample_rows") == 0)
			guess->sample_rows = sf_option_count(option, 1);
		else
			guess->given = sf_with_option(guess->given, option->defname, defGetString(option));
	}
}

/* Forgets all that was inferred, but for the encoding. */
static void
start_afresh(SfGuess *guess, const char *path)
{
	const char *encoding = sf_option_in(guess->options, "encoding");

	guess->options = sf_with_option(NIL, "filename", path);
	sf_guess_option(guess, "format", "csv");
	guess->options = list_concat(guess->options, guess->given);
	sf_guess_option(guess, "encoding", encoding);
	guess->columns = guess->notices = NIL;
	guess->totals_doubted = false;
	if (sf_options_parse(guess->options)->format == SF_FORMAT_BINARY)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot infer a table in format 'binary'"),
						errdetail("Such a file does not say what types it holds.")));
}

/* Lists the files. They are read more than once, so a pipe will not do. */
static void
find_files(SfGuess *guess, const char *path)
{
	const SfFile *first;
	struct stat status;

	guess->files = sf_list_files(&(SfRoot){0}, path, true);
	if (guess->files == NIL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
						errmsg("no file matches \"%s\"", sf_printable(path))));
	first = linitial(guess->files);
	if (first->size < 0 && stat(first->path, &status) == 0)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a regular file", sf_printable(path)),
						S_ISDIR(status.st_mode)
							? errhint("Give a pattern such as \"%s/*.csv\", or use IMPORT FOREIGN "
									  "SCHEMA for a table a file.",
									  sf_printable(path))
							: 0));
}

/* Raises an error if any file is a workbook, an archive or the like. */
static void
require_text(SfGuess *guess)
{
	ListCell *cell;

	foreach (cell, guess->files)
	{
		const SfFileKind *kind;

		guess->path = ((SfFile *) lfirst(cell))->path;
		kind = sf_kind_of_file(guess->path);
		if (kind != NULL)
			ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
							errmsg("file is %s, not csv or text", kind->name),
							errhint("%s", kind->advice)));
	}
}

/* Guesses the encoding from the first file that has any bytes. */
static void
guess_first_encoding(SfGuess *guess)
{
	ListCell *cell;

	foreach (cell, guess->files)
	{
		guess->path = ((SfFile *) lfirst(cell))->path;
		if (((SfFile *) lfirst(cell))->size != 0)
			break;
	}
	sf_guess_encoding(guess, false);
}

/* No bytes prove an encoding other than Unicode's. */
static void
doubt_encoding(SfGuess *guess)
{
	const char *encoding = sf_option_in(guess->options, "encoding");

	if (!sf_is_given(guess, "encoding") && strncmp(encoding, "UTF", 3) != 0)
		sf_add_notice(guess, psprintf("the text is not UTF-8, and is read as %s", encoding),
				 "If letters come out wrong, set encoding to the right one.");
}

/* Runs the steps until the whole input has been read without a fault. */
static void
work_out(SfGuess *guess, const char *path)
{
	SfRemedy remedy = SF_REMEDY_AFRESH;

	require_text(guess);
	guess_first_encoding(guess);
	for (; remedy != SF_REMEDY_NONE; remedy = sf_survey(guess))
		if (remedy == SF_REMEDY_AFRESH)
		{
			start_afresh(guess, path);
			doubt_encoding(guess);
			sf_guess_layout(guess);
		}
	sf_guess_partitions(guess);
}

/* CREATE FOREIGN TABLE for a file or pattern. The table's name is already quoted. */
char *
sf_infer(const char *table, const char *server, const char *path, List *options)
{
	SfGuess guess = {.path = path};
	ErrorContextCallback callback = {error_context_stack, add_context, &guess};
	MemoryContext outer = CurrentMemoryContext;
	MemoryContext work;
	char *ddl;

	sf_require_file_privilege("infer a table from a file");
	work = AllocSetContextCreate(outer, "simd_fdw inference", ALLOCSET_DEFAULT_SIZES);
	MemoryContextSwitchTo(work);
	take_options(&guess, options);
	start_afresh(&guess, path);
	find_files(&guess, path);

	error_context_stack = &callback;
	work_out(&guess, path);
	error_context_stack = callback.previous;
	sf_raise_notices(&guess, table);

	ddl = MemoryContextStrdup(outer, sf_write_ddl(&guess, table, server));
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(work);
	return ddl;
}

/* A JSON string, number or boolean as an option's value. */
static char *
scalar_text(const char *name, JsonbValue *value)
{
	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	if (value->type == jbvBool)
		return value->val.boolean ? "true" : "false";
	if (value->type != jbvNumeric)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"%s\" must be a string, a number or a boolean", name)));
	return DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
}

/* The same, or a JSON array of those as an array literal. */
static char *
option_text(const char *name, JsonbValue *value)
{
	List *strings = NIL;

	if (value->type != jbvBinary || !JsonContainerIsArray(value->val.binary.data))
		return scalar_text(name, value);
	for (uint32 i = 0; i < JsonContainerSize(value->val.binary.data); i++)
		strings = lappend(
			strings, scalar_text(name, getIthJsonbValueFromContainer(value->val.binary.data, i)));
	return sf_array_literal(strings);
}

/* A JSON object as a list of DefElem. */
static List *
options_from_json(Jsonb *json)
{
	JsonbIterator *iterator = JsonbIteratorInit(&json->root);
	JsonbIteratorToken token;
	JsonbValue value;
	List *options = NIL;
	char *name = NULL;

	if (!JB_ROOT_IS_OBJECT(json))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("options must be a JSON object"),
				 errhint("For example: {\"delimiter\": \";\", \"header\": true}.")));
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			name = scalar_text("", &value);
		else if (token == WJB_VALUE)
			options = sf_with_option(options, name, option_text(name, &value));
	}
	return options;
}

/* The table that the first argument names, as SQL would read it. */
static RangeVar *
named_table(FunctionCallInfo fcinfo)
{
	return makeRangeVarFromNameList(textToQualifiedNameList(PG_GETARG_TEXT_PP(0)));
}

/* The statement for either function's arguments. */
static char *
infer_from_arguments(FunctionCallInfo fcinfo)
{
	const RangeVar *table = named_table(fcinfo);
	char *name = quote_qualified_identifier(table->schemaname, table->relname);

	if (table->catalogname != NULL)
		name = psprintf("%s.%s", quote_identifier(table->catalogname), name);
	return sf_infer(name, SERVER_NAME, text_to_cstring(PG_GETARG_TEXT_PP(1)),
					options_from_json(PG_GETARG_JSONB_P(2)));
}

/* Returns the statement. */
Datum
simd_fdw_infer(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(infer_from_arguments(fcinfo)));
}

/* Runs the statement as the caller, and returns the table. */
Datum
simd_fdw_create(PG_FUNCTION_ARGS)
{
	const char *ddl = infer_from_arguments(fcinfo);
	RangeVar *table = named_table(fcinfo);
	Oid schema = RangeVarGetCreationNamespace(table);

	SPI_connect();
	if (SPI_execute(ddl, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not run: %s", ddl);
	SPI_finish();
	PG_RETURN_OID(get_relname_relid(table->relname, schema));
}
