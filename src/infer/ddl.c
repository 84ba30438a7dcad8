/*
 * ddl.c
 *		Writing a guess as CREATE FOREIGN TABLE.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "sniff/guess.h"

/* Is it a character that should not be printed as it is? */
static bool
is_control(char c)
{
	return (unsigned char) c < ' ' || c == 0x7f;
}

/* Appends a literal that shows its control characters, whatever standard_conforming_strings is. */
static void
append_literal(StringInfo out, const char *value)
{
	bool escapes = false;

	for (const char *p = value; *p != '\0'; p++)
		escapes |= is_control(*p) || *p == '\\';
	appendStringInfoString(out, escapes ? "E'" : "'");
	for (const char *p = value; *p != '\0'; p++)
	{
		if (*p == '\t' || *p == '\n')
			appendStringInfoString(out, *p == '\t' ? "\\t" : "\\n");
		else if (is_control(*p))
			appendStringInfo(out, "\\x%02x", *p);
		else if (*p == '\'' || *p == '\\')
			appendStringInfo(out, "%c%c", *p, *p);
		else
			appendStringInfoChar(out, *p);
	}
	appendStringInfoChar(out, '\'');
}

/* Appends options with a separator between them. Their names have been checked by now. */
static void
append_options(StringInfo out, List *options, const char *separator)
{
	ListCell *cell;

	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		appendStringInfo(out, "%s%s ", foreach_current_index(cell) > 0 ? separator : "",
						 option->defname);
		append_literal(out, defGetString(option));
	}
}

/* The statement. The table's name is already quoted. */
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
