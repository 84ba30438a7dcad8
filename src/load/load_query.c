/*
 * load_query.c
 *		Writes the statement of a load, or checks the one that the user gave.
 */
#include "postgres.h"

#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "load/load_statement.h"
#include "load/load_target.h"
#include "load/upsert.h"

typedef struct QueryCheck
{
	const SfLoad *load;
	int nsources;
} QueryCheck;

/* Returns the columns of the source whose names are those of columns that the target stores. */
static Bitmapset *
common_columns(const SfLoad *load)
{
	Oid target = RelationGetRelid(load->target);
	bool may_insert_all = pg_class_aclcheck(target, GetUserId(), ACL_INSERT) == ACLCHECK_OK;
	Bitmapset *columns = NULL;

	for (int i = 0; i < load->source_options->ncolumns; i++)
	{
		const SfColumnOptions *column = &load->source_options->columns[i];
		AttrNumber number = get_attnum(target, column->name);

		if (column->source == SF_SOURCE_NOTHING || number <= 0 || get_attgenerated(target, number))
			continue;

		/* The executor checks this too, but rows are screened before it runs. */
		if (!may_insert_all &&
			pg_attribute_aclcheck(target, number, GetUserId(), ACL_INSERT) != ACLCHECK_OK)
			aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_TABLE, RelationGetRelationName(load->target));
		columns = bms_add_member(columns, i);
	}
	if (columns == NULL)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("\"%s\" and \"%s\" have no column name in common",
							   RelationGetRelationName(load->source),
							   RelationGetRelationName(load->target)),
						errhint("Rename the columns, or give the option \"statement\".")));
	return columns;
}

/* Returns the first column of the source that has a field's values and is not loaded, or NULL. */
static const char *
first_left_out(const SfLoad *load)
{
	for (int i = 0; i < load->source_options->ncolumns; i++)
	{
		const SfColumnOptions *column = &load->source_options->columns[i];

		if (column->source == SF_SOURCE_FIELD &&
			get_attnum(RelationGetRelid(load->target), column->name) == InvalidAttrNumber)
			return column->name;
	}
	return NULL;
}

/* Returns the first column of the target that gets neither a value nor a default, or NULL. */
static const char *
first_left_null(const SfLoad *load)
{
	TupleDesc descriptor = RelationGetDescr(load->target);

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (!column->attisdropped && !column->atthasdef && column->attidentity == '\0' &&
			get_typdefault(column->atttypid) == NULL &&
			get_attnum(RelationGetRelid(load->source), NameStr(column->attname)) ==
				InvalidAttrNumber)
			return NameStr(column->attname);
	}
	return NULL;
}

/* Tells of columns that may be one under two names. Once a file is loaded, it is too late. */
void
sf_notice_unmatched_columns(const SfLoad *load)
{
	const char *left_out = load->options.statement == NULL ? first_left_out(load) : NULL;
	const char *left_null = left_out != NULL ? first_left_null(load) : NULL;

	if (left_null != NULL)
		ereport(
			NOTICE,
			(errmsg("column \"%s\" of \"%s\" is left out, and column \"%s\" of \"%s\" is left NULL",
					left_out, RelationGetRelationName(load->source), left_null,
					RelationGetRelationName(load->target)),
			 errhint("Columns are matched by name. If these are the same, rename one or give "
					 "the option \"statement\", and empty the target and its ledger.")));
}

/* Returns the quoted names of some of the source's columns, each after a prefix. */
char *
sf_list_columns(const SfLoad *load, const Bitmapset *columns, const char *prefix)
{
	StringInfo list = makeStringInfo();

	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
		appendStringInfo(list, "%s%s%s", list->len > 0 ? ", " : "", prefix,
						 quote_identifier(load->source_options->columns[i].name));
	return list->data;
}

/* Writes the insert of some of the source's columns. As in COPY, a file may set an identity. */
static char *
write_insert(const SfLoad *load, const Bitmapset *columns)
{
	return psprintf(
		"INSERT INTO %1$s AS t (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM ONLY %3$s",
		sf_qualified_name(load->target), sf_list_columns(load, columns, ""),
		sf_qualified_name(load->source));
}

/* Raises the error for a statement that a load cannot use. */
static void
refuse(const char *message, const char *detail)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", message),
					errdetail("%s", detail)));
}

/* Checks one query level, and counts its references to the source. */
static void
check_level(QueryCheck *check, const Query *query)
{
	Oid source = RelationGetRelid(check->load->source);
	ListCell *cell;

	foreach (cell, query->rtable)
	{
		const RangeTblEntry *entry = lfirst_node(RangeTblEntry, cell);

		if (entry->rtekind != RTE_RELATION || entry->relid != source)
			continue;
		check->nsources++;
		if (entry->inh && find_inheritance_children(source, NoLock) != NIL)
			refuse("statement must name the source with ONLY",
				   "The ledger does not cover the tables that inherit from it.");
	}
	foreach (cell, query->mergeActionList)
		if (sf_is_not_matched_by_source(lfirst_node(MergeAction, cell)))
			refuse("statement cannot have WHEN NOT MATCHED BY SOURCE",
				   "It sees only new records, so every row that was loaded before would count as "
				   "not matched.");
	if (query->resultRelation > 0 &&
		rt_fetch(query->resultRelation, query->rtable)->relkind == RELKIND_FOREIGN_TABLE)
		refuse("statement cannot write to a foreign table",
			   "The rows must be stored in the same transaction as the ledger.");
}

/* A tree walker that checks each query level, those of views too. */
static bool
check_levels(Node *node, void *check)
{
	if (node == NULL)
		return false;
	if (!IsA(node, Query))
		return expression_tree_walker(node, check_levels, check);
	check_level(check, (Query *) node);
	return query_tree_walker((Query *) node, check_levels, check, 0);
}

/* Parses a statement, and raises an error unless it brings the source's rows to the target. */
static Query *
analyze_statement(const SfLoad *load, const char *sql)
{
	static const Oid types[] = {SF_UPSERT_PARAMETER_TYPES};
	List *parsed = pg_parse_query(sql);
	const Node *first = list_length(parsed) == 1 ? linitial_node(RawStmt, parsed)->stmt : NULL;
	QueryCheck check = {.load = load};
	List *queries;
	Query *query;

	if (first == NULL || !(IsA(first, InsertStmt) || IsA(first, MergeStmt)))
		refuse("statement must be one INSERT or MERGE",
			   "It is run for the new records of each file.");
	queries = pg_analyze_and_rewrite_fixedparams(
		linitial(parsed), sql, types, load->options.key != NIL ? lengthof(types) : 0, NULL);
	if (list_length(queries) != 1 || linitial_node(Query, queries)->querySource != QSRC_ORIGINAL)
		refuse("cannot load into a table that has rules for INSERT",
			   "A rule could read the source a second time, or not at all.");
	query = linitial_node(Query, queries);
	if (rt_fetch(query->resultRelation, query->rtable)->relid != RelationGetRelid(load->target))
		refuse(psprintf("statement must write to \"%s\"", RelationGetRelationName(load->target)),
			   "The ledger tells what that table has received.");
	check_levels((Node *) query, &check);
	if (check.nsources != 1)
		refuse(psprintf("statement must name \"%s\" exactly once",
						RelationGetRelationName(load->source)),
			   "That reference stands for the new records.");
	return query;
}

/* An error context callback that shows an error's position in the statement, not in the call. */
static void
point_into_statement(void *sql)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(sql);
	}
}

/* Returns the column of the source that has the file's name, if the target has it too; or -1. */
static int
find_filename_column(const SfLoad *load)
{
	for (int i = 0; i < load->source_options->ncolumns; i++)
	{
		const SfColumnOptions *column = &load->source_options->columns[i];

		if (column->source == SF_SOURCE_FILENAME &&
			get_attnum(RelationGetRelid(load->target), column->name) > 0)
			return i;
	}
	return -1;
}

/* Makes the statement of a call. It is planned only if there turns out to be something to load. */
SfLoadStatement *
sf_statement_prepare(const SfLoad *load)
{
	SfLoadStatement *statement = palloc0(sizeof(SfLoadStatement));
	ErrorContextCallback callback = {error_context_stack, point_into_statement, NULL};

	statement->sql = load->options.statement;
	statement->filename_column = find_filename_column(load);
	if (statement->sql == NULL)
	{
		statement->columns = common_columns(load);
		statement->sql = write_insert(load, statement->columns);
	}
	else
		for (int i = 0; i < load->source_options->ncolumns; i++)
			if (load->source_options->columns[i].source != SF_SOURCE_NOTHING)
				statement->columns = bms_add_member(statement->columns, i);
	if (load->options.key != NIL && sf_can_upsert_apart(load))
	{
		statement->plain = palloc0(sizeof(SfLoadStatement));
		statement->plain->sql = statement->sql;
		statement->plain->query = analyze_statement(load, statement->sql);
	}
	if (load->options.key != NIL)
		sf_make_upsert(load, statement);
	callback.arg = unconstify(char *, statement->sql);
	error_context_stack = &callback;
	statement->query = analyze_statement(load, statement->sql);
	error_context_stack = callback.previous;
	return statement;
}
