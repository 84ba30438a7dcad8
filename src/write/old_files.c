/*
 * old_files.c
 *		What a column is in the files that were written before it, and the ALTER that says so.
 *
 * The hints are for the changes that column_changes.c could not follow, or did not see.
 */
#include "postgres.h"

#include "access/relation.h"
#include "foreign/foreign.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/option_values.h"
#include "write/old_files.h"
#include "write/printer.h"

/* Spells a value as an INSERT would, so that it reads back in any session. */
char *
sf_spell_missing_value(Datum value, Oid type)
{
	char room[SF_NUMERIC_ROOM];
	SfPrinter printer;
	SfText text;

	sf_printer_init(&printer, type, true);
	text = sf_print(&printer, value, room);
	return pnstrdup(text.data, text.len);
}

static char *
alter_table(Oid table)
{
	return psprintf("ALTER FOREIGN TABLE %s",
					quote_qualified_identifier(get_namespace_name(get_rel_namespace(table)),
											   get_rel_name(table)));
}

/* Returns the option that gives old files a column's default, or that comes nearest to it. */
static char *
option_for_added_column(Relation relation, int index)
{
	Node *value = eval_const_expressions(NULL, build_column_default(relation, index + 1));

	if (value != NULL && IsA(value, CoerceToDomain))
		value = (Node *) ((CoerceToDomain *) value)->arg;
	if (value != NULL && IsA(value, Const) && !((Const *) value)->constisnull)
		return psprintf("missing_value %s",
						quote_literal_cstr(sf_spell_missing_value(((Const *) value)->constvalue,
																  ((Const *) value)->consttype)));
	return TupleDescAttr(RelationGetDescr(relation), index)->attnotnull ? "missing_value '...'"
																		: "optional 'true'";
}

/* Returns the statement that lets files lack some columns of a table that is locked. */
char *
sf_hint_for_added_columns(Oid table, const List *indexes)
{
	Relation relation = relation_open(table, NoLock);
	StringInfo text = makeStringInfo();
	ListCell *cell;

	appendStringInfoString(text, alter_table(table));
	foreach (cell, indexes)
		appendStringInfo(
			text, "%s ALTER COLUMN %s OPTIONS (ADD %s)", foreach_current_index(cell) > 0 ? "," : "",
			quote_identifier(get_attname(table, (AttrNumber) (lfirst_int(cell) + 1), false)),
			option_for_added_column(relation, lfirst_int(cell)));
	relation_close(relation, NoLock);
	return psprintf("%s;", text->data);
}

/* The hint for a header that lacks a column's name. */
static char *
hint_for_name(const SfOptions *options, const SfFault *fault, bool may_show_names)
{
	const SfColumnOptions *column = &options->columns[fault->unmatched];
	StringInfo text = makeStringInfo();

	if (may_show_names && fault->spare_name[0] != '\0' && column->written_name == NULL &&
		!column->added && !sf_option_is_given(column->given, "header_name"))
		appendStringInfo(text,
						 "If the column has been renamed, run: %s ALTER COLUMN %s OPTIONS (ADD "
						 "header_name %s);",
						 alter_table(options->table), quote_identifier(column->name),
						 quote_literal_cstr(sf_array_literal(
							 list_make2(column->name, pstrdup(fault->spare_name)))));
	if (options->header == SF_HEADER_NAMES)
		appendStringInfo(
			text, "%sIf the column is newer than the file, run: %s", text->len > 0 ? "\n" : "",
			sf_hint_for_added_columns(options->table, list_make1_int(fault->unmatched)));
	return text->len > 0 ? text->data : NULL;
}

/* The hint for a file that is read by position, and has only so many fields. */
static char *
hint_for_fewer_fields(const SfReader *reader, int count)
{
	List *lacking = NIL;

	for (int i = 0; i < reader->options->ncolumns; i++)
		if (reader->field_of[i] >= count && !reader->options->columns[i].optional)
			lacking = lappend_int(lacking, i);
	if (lacking == NIL)
		return NULL;
	return psprintf("If the file is older than the last columns, run: %s",
					sf_hint_for_added_columns(reader->options->table, lacking));
}

/* The hint for one that has more. Dropped columns keep their numbers until a dump is restored. */
static char *
hint_for_more_fields(const SfOptions *options)
{
	List *positions = NIL;
	int position = 0;

	for (int i = 0; i < options->ncolumns; i++)
	{
		bool is_dropped = !OidIsValid(options->columns[i].type);

		position += is_dropped || options->columns[i].source == SF_SOURCE_FIELD;
		if (is_dropped)
			positions = lappend(positions, psprintf("%d", position));
	}
	if (positions == NIL || options->dropped_positions != NIL)
		return NULL;
	return psprintf("If the file has the columns that were dropped, run: %s OPTIONS (ADD "
					"dropped_positions '%s');",
					alter_table(options->table), sf_array_literal(positions));
}

/* Returns the hint for a fault that a change of a table's columns would explain, or NULL. */
char *
sf_hint_for_old_file(const SfReader *reader, const SfFault *fault, bool may_show_names)
{
	const SfOptions *options = reader->options;
	bool is_cut_short = reader->format->binary_fields && fault->kind == SF_FAULT_MISSING_DATA;

	if (fault->unmatched >= 0)
		return hint_for_name(options, fault, may_show_names);
	if (sf_finds_by_name(options) || is_cut_short || fault->nfields == 0 ||
		fault->nfields == reader->nfields)
		return NULL;
	return fault->nfields < reader->nfields ? hint_for_fewer_fields(reader, (int) fault->nfields)
											: hint_for_more_fields(options);
}
