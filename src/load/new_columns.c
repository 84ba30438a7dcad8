/*
 * new_columns.c
 *		on_new_field 'add': adds columns to the source and the target.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/printable.h"
#include "load/load_target.h"
#include "load/new_columns.h"

static SfColumnGuesser guess_columns;

/* Installs the routine that infers columns. This must happen before the first load. */
void
sf_set_column_guesser(SfColumnGuesser routine)
{
	guess_columns = routine;
}

/* Raises an error if a table has a column of some name. A file may not take that over. */
static void
check_name_is_free(Relation table, const SfNewColumn *column, const char *label)
{
	if (get_attnum(RelationGetRelid(table), column->name) != InvalidAttrNumber)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("cannot add a column for field \"%s\"", sf_excerpt(label, strlen(label))),
				 errdetail("\"%s\" already has a column \"%s\".", RelationGetRelationName(table),
						   column->name),
				 errhint("Add the field to the source yourself, with the options optional and "
						 "header_name.")));
}

/* Returns an SfNewColumn for each of some names of a file's fields. The file must be pinned. */
List *
sf_plan_columns(const SfLoad *load, SfFile *file, List *labels)
{
	List *columns = guess_columns(load->source_options, file, labels);

	for (int i = 0; i < list_length(columns); i++)
	{
		const SfNewColumn *column = list_nth(columns, i);

		check_name_is_free(load->source, column, list_nth(labels, i));
		check_name_is_free(load->target, column, list_nth(labels, i));
	}
	if (load->options.dry_run)
		sf_notice_columns(load, columns);
	return columns;
}

/* Returns the start of the statement that adds a column to a table. */
static char *
write_addition(Oid relid, const SfNewColumn *column)
{
	return psprintf("ALTER TABLE %s ADD COLUMN %s %s",
					quote_qualified_identifier(get_namespace_name(get_rel_namespace(relid)),
											   get_rel_name(relid)),
					quote_identifier(column->name), column->type);
}

/* Adds a list of SfNewColumn to two tables that are not open. The earlier files lack the fields. */
void
sf_add_columns(Oid source, Oid target, List *columns)
{
	ListCell *cell;
	ListCell *option;

	foreach (cell, columns)
	{
		const SfNewColumn *column = lfirst(cell);
		StringInfo sql = makeStringInfo();

		appendStringInfo(sql, "%s OPTIONS (optional 'true'", write_addition(source, column));
		foreach (option, column->options)
			appendStringInfo(sql, ", %s %s",
							 quote_identifier(lfirst_node(DefElem, option)->defname),
							 quote_literal_cstr(defGetString(lfirst(option))));
		sf_run_sql(psprintf("%s)", sql->data));
		sf_run_sql(write_addition(target, column));
	}
}

/* Tells of a list of SfNewColumn, once it is certain that they stay. */
void
sf_notice_columns(const SfLoad *load, List *columns)
{
	ListCell *cell;

	foreach (cell, columns)
	{
		const SfNewColumn *column = lfirst(cell);

		ereport(NOTICE, (errmsg(load->options.dry_run ? "column \"%s\" of type %s would be added"
													  : "column \"%s\" of type %s has been added",
								column->name, column->type)));
	}
}
