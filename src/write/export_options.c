/*
 * export_options.c
 *		The options of simd_fdw_export.
 *
 * The server's own code checks those that COPY TO has, so their rules and errors are COPY's.
 */
#include "postgres.h"

#include "commands/copy.h"
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"

#include "common/function_options.h"
#include "common/option_rules.h"
#include "common/option_values.h"
#include "write/compress.h"
#include "write/export_options.h"

/* Turns force_quote's "*" or array of names into what COPY's grammar makes of them. */
static DefElem *
force_quote_for_copy(DefElem *option)
{
	const char *value = defGetString(option);
	List *names = NIL;
	ListCell *cell;

	if (strcmp(value, "*") == 0)
		return makeDefElem(option->defname, (Node *) makeNode(A_Star), -1);
	SF_REQUIRE(value[0] == '{', INVALID_PARAMETER_VALUE,
			   "option \"force_quote\" must be \"*\" or an array of column names");
	foreach (cell, sf_option_strings(option))
		names = lappend(names, makeString(lfirst(cell)));
	return names != NIL ? makeDefElem(option->defname, (Node *) names, -1) : NULL;
}

/* Stores the options that are ours, and returns those for COPY. */
static List *
take_own_options(List *given, SfExportOptions *options)
{
	SfWriteOptions *write = &options->write;
	SfOwnExportOptions own = {0};
	List *for_copy = NIL;
	ListCell *cell;

	sf_read_options(given, SF_ON_EXPORT, &own);
	options->server = own.server;
	write->format = own.format;
	write->escape_formulas = own.escape_formulas;
	write->byte_order_mark = own.byte_order_mark;
	foreach (cell, given)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (sf_find_option(option->defname, SF_ON_EXPORT, false)->type == SF_OPTION_UNREAD &&
			(strcmp(option->defname, "force_quote") != 0 ||
			 (option = force_quote_for_copy(option)) != NULL))
			for_copy = lappend(for_copy, option);
	}
	return for_copy;
}

/* Adds the options that the server has read to those that have a format and a default encoding. */
void
sf_apply_copy_options(SfExportOptions *options, const CopyFormatOptions *copy)
{
	SfWriteOptions *write = &options->write;

	write->delimiter = copy->delim[0];
	write->null_marker = copy->null_print;
	write->header = copy->header_line != COPY_HEADER_FALSE;
	if (write->format == SF_FORMAT_CSV)
	{
		write->quote = copy->quote[0];
		write->escape = copy->escape[0];
	}

	/* Like COPY TO, format binary takes the option encoding, and then uses the client's. */
	if (copy->file_encoding >= 0)
		write->encoding =
			write->format == SF_FORMAT_BINARY ? pg_get_client_encoding() : copy->file_encoding;
	options->force_quote_all = copy->force_quote_all;
	options->force_quote = copy->force_quote;
}

/* Has the server check COPY's options and fill in their defaults. */
static void
take_copy_options(List *list, SfExportOptions *options)
{
	SfWriteOptions *write = &options->write;
	Node *format = (Node *) makeString(pstrdup(sf_format_name(write->format)));
	CopyFormatOptions copy = {0};

	ProcessCopyOptions(NULL, &copy, false, lcons(makeDefElem("format", format, -1), list));
	if (!write->byte_order_mark)
		write->encoding = sf_options_parse(NIL)->encoding;
	sf_apply_copy_options(options, &copy);
}

/* Refuses an option that means nothing in a format. */
static void
refuse_for_format(const char *name, SfFormatKind format)
{
	ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("option \"%s\" cannot be used with format '%s'", name,
						   sf_format_name(format))));
}

/* The rules for the options that serve spreadsheets. */
static void
check_spreadsheet_options(const SfWriteOptions *write)
{
	if (sf_write_format(write->format) != &sf_write_delimited &&
		(write->escape_formulas || write->byte_order_mark))
		refuse_for_format(write->escape_formulas ? "escape_formulas" : "byte_order_mark",
						  write->format);
	SF_REQUIRE(!write->byte_order_mark || write->encoding == PG_UTF8, INVALID_PARAMETER_VALUE,
			   "option \"byte_order_mark\" requires encoding 'UTF8'");
}

/* Returns the format that a file's name promises, or else COPY's default. */
static SfFormatKind
format_of_name(const char *path)
{
	static const char *const unwritable[] = {
		".arrow",   ".db",      ".htm",    ".html",    ".tar",      ".xml",     ".avro",
		".docx",    ".dta",     ".duckdb", ".feather", ".h5",       ".numbers", ".ods",
		".orc",     ".parquet", ".pdf",    ".pq",      ".sas7bdat", ".sav",     ".sqlite",
		".sqlite3", ".xls",     ".xlsb",   ".xlsm",    ".xlsx"};
	char *name = pstrdup(path);
	const char *ending;

	if (sf_compressor_for_name(name) != NULL)
		*strrchr(name, '.') = '\0';
	if ((ending = strrchr(name, '.')) == NULL)
		return SF_FORMAT_TEXT;
	if (pg_strcasecmp(ending, ".json") == 0 || pg_strcasecmp(ending, ".jsonl") == 0 ||
		pg_strcasecmp(ending, ".ndjson") == 0)
		return SF_FORMAT_JSON;
	if (pg_strcasecmp(ending, ".csv") == 0)
		return SF_FORMAT_CSV;
	for (size_t i = 0; i < lengthof(unwritable); i++)
		if (pg_strcasecmp(ending, unwritable[i]) == 0)
			ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
							errmsg("files that end in \"%s\" cannot be written", ending),
							errhint("End the name in .csv or .jsonl. To write another format under "
									"this name, give the option format.")));
	return SF_FORMAT_TEXT;
}

/* Checks the options of an export to a path, and fills in their defaults. */
SfExportOptions
sf_export_options(List *given, const char *path)
{
	SfExportOptions options = {.write = {.encoding = PG_UTF8}};
	List *for_copy = take_own_options(given, &options);

	if (!sf_option_is_given(given, "format"))
	{
		options.write.format = format_of_name(path);
		if (options.write.format == SF_FORMAT_CSV && !sf_option_is_given(given, "header"))
			for_copy = lappend(for_copy, makeDefElem("header", NULL, -1));
	}
	if (sf_write_format(options.write.format) != &sf_write_json)
		take_copy_options(for_copy, &options);
	else if (for_copy != NIL)
		refuse_for_format(linitial_node(DefElem, for_copy)->defname, options.write.format);
	check_spreadsheet_options(&options.write);

	/* The mark is for spreadsheets, which would run formulas. */
	if (!sf_option_is_given(given, "escape_formulas"))
		options.write.escape_formulas = options.write.byte_order_mark;
	return options;
}

/* Returns the columns that a list names, or else all that COPY would write. rel may be NULL. */
SfWrittenColumn *
sf_exported_columns(const SfExportOptions *options, TupleDesc descriptor, Relation rel, List *names,
					int *count)
{
	List *numbers = CopyGetAttnums(descriptor, rel, names);
	List *quoted =
		options->force_quote != NIL ? CopyGetAttnums(descriptor, rel, options->force_quote) : NIL;
	SfWrittenColumn *columns = palloc(sizeof(SfWrittenColumn) * list_length(numbers));

	*count = list_length(numbers);
	for (int i = 0; i < *count; i++)
	{
		int number = list_nth_int(numbers, i);
		Form_pg_attribute attribute = TupleDescAttr(descriptor, number - 1);

		columns[i] = (SfWrittenColumn){.index = number - 1,
									   .type = attribute->atttypid,
									   .name = pstrdup(NameStr(attribute->attname)),
									   .force_quote = options->force_quote_all ||
													  list_member_int(quoted, number)};
	}
	return columns;
}
