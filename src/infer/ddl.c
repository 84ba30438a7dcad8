/*
 * ddl.c
 *		Writing a guess as CREATE FOREIGN TABLE.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "infer/infer.h"

/* Appends options with a separator between them. Their names have been checked by now. */
static void
append_options(StringInfo out, List *options, const char *separator)
{
	ListCell *cell;

	foreach (cell, options)
		appendStringInfo(out, "%s%s", foreach_current_index(cell) > 0 ? separator : "",
						 sf_write_option(lfirst(cell)));
}

/* Returns the statement. The table's name is already quoted. */
char *
sf_write_ddl(const SfGuess *guess, const char *table, const char *server)
{
	StringInfoData out;
	ListCell *cell;

	initStringInfo(&out);
	appendStringInfo(&out, "CREATE FOREIGN TABLE %s (", table);
	foreach (cell, guess->columns)
	{
		const SfGuessedColumn *column = lfirst(cell);

		appendStringInfo(&out, "%s\n    %s %s", foreach_current_index(cell) > 0 ? "," : "",
						 quote_identifier(column->name), column->type);
		if (column->options == NIL)
			continue;
		appendStringInfoString(&out, " OPTIONS (");
		append_options(&out, column->options, ", ");
		appendStringInfoChar(&out, ')');
	}
	appendStringInfo(&out, "\n) SERVER %s OPTIONS (\n    ", quote_identifier(server));
	append_options(&out, guess->options, ",\n    ");
	appendStringInfoString(&out, "\n);");
	return out.data;
}
