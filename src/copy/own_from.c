/*
 * own_from.c
 *		COPY FROM with simd_fdw's options.
 *
 * The input is described as a foreign table would be, in an SfGuess: by the statement's options and
 * the table's columns, or else by inference. That becomes the schema of a scan. Whatever can be
 * checked without the data is checked before the client is asked for it.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/copy.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "rewrite/rewriteHandler.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/rls.h"

#include "common/compat.h"
#include "copy/client.h"
#include "copy/statement.h"
#include "infer/infer.h"

/* Returns the columns that a list names, or without one all that can be filled. */
static List *
columns_of(Relation rel, List *names)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, CopyGetAttnums(RelationGetDescr(rel), rel, names))
		columns = lappend(columns, TupleDescAttr(RelationGetDescr(rel), lfirst_int(cell) - 1));
	return columns;
}

/* The executor checks this too, and is audited; but by then the client has sent its data. */
static void
check_insert_privilege(Relation rel, List *columns)
{
	Oid relid = RelationGetRelid(rel);
	bool may_insert = columns != NIL;
	ListCell *cell;

	foreach (cell, columns)
		may_insert &= pg_attribute_aclcheck(relid, ((Form_pg_attribute) lfirst(cell))->attnum,
											GetUserId(), ACL_INSERT) == ACLCHECK_OK;
	if (!may_insert && pg_class_aclcheck(relid, GetUserId(), ACL_INSERT) != ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(rel->rd_rel->relkind),
					   RelationGetRelationName(rel));
}

/* Opens the table, makes COPY's checks, and returns the columns to fill. */
static List *
open_table(SfCopy *copy)
{
	List *columns;

	sf_copy_open_table(copy);
	columns = columns_of(copy->rel, copy->stmt->attlist);
	check_insert_privilege(copy->rel, columns);
	if (check_enable_rls(RelationGetRelid(copy->rel), InvalidOid, false) == RLS_ENABLED)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("COPY FROM not supported with row-level security"),
						errhint("Use INSERT statements instead.")));
	if (!copy->rel->rd_islocaltemp)
		PreventCommandIfReadOnly("COPY FROM");
	if (copy->stmt->whereClause != NULL && !sf_copy_analyze_where(copy))
		ereport(ERROR, (errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
						errmsg("WHERE cannot use a generated column, a system column or the whole "
							   "row")));
	return columns;
}

/* Checks that the statement's table can be made, and returns its name with the schema. */
static RangeVar *
name_new_table(const CopyStmt *stmt)
{
	RangeVar *name = copyObject(stmt->relation);
	Oid existing;
	Oid schema;

	PreventCommandIfReadOnly("COPY FROM");
	if (stmt->attlist != NIL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("CREATE_TABLE cannot be used with a list of columns")));
	schema = RangeVarGetAndCheckCreationNamespace(name, NoLock, &existing);
	if (OidIsValid(existing))
		ereport(ERROR, (errcode(ERRCODE_DUPLICATE_TABLE),
						errmsg("relation \"%s\" already exists", name->relname),
						errhint("To add rows to it, leave out CREATE_TABLE.")));
	name->schemaname = get_namespace_name_or_temp(schema);
	return name;
}

/* Makes and opens the table of a guess, in a statement that event triggers and hooks see. */
static void
create_table(SfCopy *copy, RangeVar *name, SfGuess *guess)
{
	CopyStmt *qualified = copyObjectImpl(copy->stmt);
	StringInfo sql = makeStringInfo();
	List *columns;

	appendStringInfo(sql, "CREATE TABLE %s (",
					 quote_qualified_identifier(name->schemaname, name->relname));
	for (int i = 0; i < list_length(guess->columns); i++)
	{
		const SfGuessedColumn *column = list_nth(guess->columns, i);

		appendStringInfo(sql, "%s%s %s", i > 0 ? ", " : "", quote_identifier(column->name),
						 column->type);
	}
	appendStringInfoChar(sql, ')');
	SPI_connect();
	if (SPI_execute(sql->data, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not run: %s", sql->data);
	SPI_finish();

	qualified->relation = name;
	copy->stmt = qualified;
	for (int i = 0; i < list_length(guess->columns); i++)
		qualified->attlist =
			lappend(qualified->attlist,
					makeString(((SfGuessedColumn *) list_nth(guess->columns, i))->name));
	columns = open_table(copy);
	for (int i = 0; i < list_length(guess->columns); i++)
		((SfGuessedColumn *) list_nth(guess->columns, i))->target = list_nth(columns, i);
}

/* Describes the input as having the table's columns. */
static void
take_targets(SfGuess *guess)
{
	ListCell *cell;

	foreach (cell, guess->targets)
	{
		SfGuessedColumn *column = palloc0(sizeof(SfGuessedColumn));

		column->target = lfirst(cell);
		column->name = NameStr(column->target->attname);
		guess->columns = lappend(guess->columns, column);
	}
}

/* Infers how the pinned source is written, and tells the user. */
static void
infer(SfGuess *guess, const char *table)
{
	SfFile file = guess->root.pinned->file;
	StringInfo of_columns = makeStringInfo();
	ListCell *cell;

	guess->files = list_make1(&file);
	sf_complete_guess(guess, table, file.path);
	guess->files = NIL;
	guess->options = sf_with_option(guess->options, "filename", NULL);

	foreach (cell, guess->columns)
	{
		const SfGuessedColumn *column = lfirst(cell);

		if (column->options != NIL && (column->target != NULL || guess->targets == NIL))
			appendStringInfo(of_columns, "%sColumn \"%s\" has %s.", of_columns->len > 0 ? "\n" : "",
							 column->target ? NameStr(column->target->attname) : column->name,
							 sf_write_options(column->options, ", "));
	}
	ereport(NOTICE,
			(errmsg("%s: the input is read with %s", table, sf_write_options(guess->options, ", ")),
			 of_columns->len > 0 ? errdetail_internal("%s", of_columns->data) : 0));
}

/* Sets a Boolean option on the columns that the statement lists for it. */
static void
set_on_columns(SfGuess *guess, Relation rel, const char *option, List *names)
{
	List *targets = names != NIL ? columns_of(rel, names) : NIL;
	ListCell *cell;

	foreach (cell, guess->columns)
	{
		SfGuessedColumn *column = lfirst(cell);

		if (list_member_ptr(targets, column->target))
			column->options = sf_with_option(column->options, option, "true");
	}
}

/* Adds a column to a schema. A field that fills none of the table's is text, and is never read. */
static void
add_column(SfSchema *schema, SfOptions *options, Relation rel, const SfGuessedColumn *guessed)
{
	Form_pg_attribute target = guessed->target;
	int index = options->ncolumns;
	SfColumnOptions *column = sf_options_add_column(options, guessed->name, guessed->options);

	column->type = target != NULL ? target->atttypid : TEXTOID;
	TupleDescInitEntry(schema->descriptor, (AttrNumber) (index + 1), guessed->name, column->type,
					   target != NULL ? target->atttypmod : -1, 0);
	if (target == NULL)
		return;
	TupleDescInitEntryCollation(schema->descriptor, (AttrNumber) (index + 1), target->attcollation);
	if (options->default_marker != NULL)
		schema->defaults[index] = (Expr *) build_column_default(rel, target->attnum);
	column->has_default = schema->defaults[index] != NULL;
}

/* Inserts the rows of the input that a guess describes. */
static uint64
insert_rows(const SfCopy *copy, const SfGuess *guess)
{
	int ncolumns = list_length(guess->columns);
	SfOptions *options = sf_options_parse(guess->options);
	SfSchema schema = {.name = RelationGetRelationName(copy->rel),
					   .descriptor = CreateTemplateTupleDesc(ncolumns),
					   .options = options,
					   .defaults = palloc0(sizeof(Expr *) * ncolumns),
					   .relid = RelationGetRelid(copy->rel),
					   .copy_type = sf_copy_progress_type(copy->stmt)};
	List *targets = NIL;
	ListCell *cell;

	options->root = guess->root;
	if (!options->encoding_given && guess->usual_encoding != PG_SQL_ASCII)
		options->encoding = guess->usual_encoding;
	foreach (cell, guess->columns)
	{
		add_column(&schema, options, copy->rel, lfirst(cell));
		targets = lappend(targets, ((SfGuessedColumn *) lfirst(cell))->target);
	}
	TupleDescFinalize(schema.descriptor);
	return sf_copy_insert(copy, &schema, targets);
}

/* Opens the statement's file, program or client. The source's file has a path, for messages. */
static SfSource *
open_input(const CopyStmt *stmt, int ncolumns)
{
	static const SfRoot anywhere = {.is_authorized = true};
	const SfStore *store = stmt->is_program ? &sf_program_store : &sf_local_store;
	SfSource *source = stmt->filename != NULL ? store->open(&anywhere, stmt->filename, true)
											  : sf_client_source_open(ncolumns);

	if (source->file.path == NULL)
		source->file.path = stmt->is_program ? "PROGRAM" : pstrdup(source->name);
	source->is_pinned = sf_source_is_regular(source);
	return source;
}

/* Runs the statement, and returns the number of rows. It leaves the table open. */
uint64
sf_own_copy_from(SfCopy *copy, const SfOwnOptions *own)
{
	const CopyStmt *stmt = copy->stmt;
	SfGuess guess = sf_start_guess((SfRoot){0}, own->given);
	RangeVar *new_table = own->creates_table ? name_new_table(stmt) : NULL;
	SfSource *source;
	uint64 nrows;

	guess.targets = new_table == NULL ? open_table(copy) : NIL;
	guess.needs_all_targets = stmt->attlist != NIL;
	guess.is_for_load = true;
	guess.usual_encoding = stmt->filename == NULL ? pg_get_client_encoding() : PG_SQL_ASCII;
	sf_options_parse(own->is_inferred && !sf_is_given(&guess, "format")
						 ? sf_with_option(guess.given, "format", "csv")
						 : guess.given);

	source = open_input(stmt, list_length(guess.targets));
	if (own->is_inferred && !sf_source_is_regular(source))
		source = sf_source_spool(source);
	guess.root.pinned = source;
	if (!own->is_inferred)
		take_targets(&guess);
	else if (new_table != NULL || (source->file.size > 0 && guess.targets != NIL))
	{
		infer(&guess, stmt->relation->relname);
		guess.usual_encoding = PG_SQL_ASCII;
	}
	else
	{
		guess.options = NIL;
		take_targets(&guess);
	}
	if (new_table != NULL)
		create_table(copy, new_table, &guess);
	set_on_columns(&guess, copy->rel, "force_null", own->force_null);
	set_on_columns(&guess, copy->rel, "force_not_null", own->force_not_null);
	nrows = insert_rows(copy, &guess);

	/* The rows may end before the bytes, but a client or a program must be heard out. */
	if (!own->is_inferred && (stmt->filename == NULL || stmt->is_program))
		sf_stream_skip(&source->stream, SF_NO_LIMIT);
	sf_source_finish(source);
	return nrows;
}
