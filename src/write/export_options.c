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

#include "common/json_options.h"
#include "common/option_values.h"
#include "write/export_options.h"

/* Returns whether COPY TO has an option of this name. */
static bool
is_copy_option(const char *name)
{
	static const char *const names[] = {"format", "delimiter", "null",        "header",
										"quote",  "escape",    "force_quote", "encoding"};

	for (size_t i = 0; i < lengthof(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

/* Turns force_quote's "*" or array of names into what COPY's grammar makes of them. */
static DefElem *
force_quote_for_copy(DefElem *option)
{
	const char *value = defGetString(option);
	List *names = NIL;
	ListCell *cell;

	if (strcmp(value, "*") == 0)
		return makeDefElem(option->defname, (Node *) makeNode(A_Star), -1);
	if (value[0] != '{')
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("option \"force_quote\" must be \"*\" or an array of column names")));
	foreach (cell, sf_option_strings(option))
		names = lappend(names, makeString(lfirst(cell)));
	return names != NIL ? makeDefElem(option->defname, (Node *) names, -1) : NULL;
}

/* Stores the options that are ours, and returns those for COPY. */
static List *
take_own_options(List *given, SfExportOptions *options)
{
	List *for_copy = NIL;
	ListCell *cell;

	foreach (cell, given)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (strcmp(option->defname, "escape_formulas") == 0)
			options->write.escape_formulas = defGetBoolean(option);
		else if (strcmp(option->defname, "byte_order_mark") == 0)
			options->write.byte_order_mark = defGetBoolean(option);
		else if (!is_copy_option(option->defname))
			ereport(ERROR,
					(errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
					 errmsg("invalid option \"%s\"", option->defname),
					 errhint("An export takes format, delimiter, null, header, quote, escape, "
							 "force_quote, encoding, escape_formulas and byte_order_mark.")));
		else if (strcmp(option->defname, "format") == 0)
		{
			options->write.format = sf_options_parse(list_make1(option))->format;
			options->format_given = true;
		}
		else if (strcmp(option->defname, "force_quote") != 0 ||
				 (option = force_quote_for_copy(option)) != NULL)
			for_copy = lappend(for_copy, option);
	}
	return for_copy;
}

/* Has the server check COPY's options and fill in their defaults. */
static void
take_copy_options(List *list, SfExportOptions *options)
{
	SfWriteOptions *write = &options->write;
	Node *format = (Node *) makeString(pstrdup(sf_format_name(write->format)));
	CopyFormatOptions copy = {0};

	ProcessCopyOptions(NULL, &copy, false, lcons(makeDefElem("format", format, -1), list));
	write->delimiter = copy.delim[0];
	write->null_marker = copy.null_print;
	write->header = copy.header_line != COPY_HEADER_FALSE;
	if (write->format == SF_FORMAT_CSV)
	{
		write->quote = copy.quote[0];
		write->escape = copy.escape[0];
	}
	if (copy.file_encoding >= 0)
		write->encoding = copy.file_encoding;
	else if (!write->byte_order_mark)
		write->encoding = pg_get_client_encoding();
	options->force_quote_all = copy.force_quote_all;
	options->force_quote = copy.force_quote;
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
	if (write->byte_order_mark && write->encoding != PG_UTF8)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"byte_order_mark\" requires encoding 'UTF8'")));
}

/* Checks the options, and fills in their defaults. */
SfExportOptions
sf_export_options(Jsonb *json)
{
	SfExportOptions options = {.write = {.format = SF_FORMAT_TEXT, .encoding = PG_UTF8}};
	List *for_copy = take_own_options(sf_options_from_json(json), &options);

	if (sf_write_format(options.write.format) != &sf_write_json)
		take_copy_options(for_copy, &options);
	else if (for_copy != NIL)
		refuse_for_format(linitial_node(DefElem, for_copy)->defname, options.write.format);
	check_spreadsheet_options(&options.write);
	return options;
}
