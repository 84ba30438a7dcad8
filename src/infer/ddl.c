/*
 * ddl.c
 *		Writing a guess as CREATE FOREIGN TABLE.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "infer/infer.h"

/* Writes options with a separator between them. Their names have been checked by now. */
char *
sf_write_options(List *options, const char *separator)
{
	StringInfo out = makeStringInfo();
	ListCell *cell;

	foreach (cell, options)
		appendStringInfo(
			out, "%s%s", foreach_current_index(cell) > 0 ? separator : "",
			sf_write_option(lfirst_node(DefElem, cell)->defname, defGetString(lfirst(cell))));
	return out->data;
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
		if (column->options != NIL)
			appendStringInfo(&out, " OPTIONS (%s)", sf_write_options(column->options, ", "));
	}
	appendStringInfo(&out, "\n) SERVER %s OPTIONS (\n    %s\n);", quote_identifier(server),
					 sf_write_options(guess->options, ",\n    "));
	return out.data;
}
