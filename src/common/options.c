/*
 * options.c
 *		Makes the options of a table and its columns, and validates those of any object.
 */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_user_mapping.h"
#include "foreign/foreign.h"
#include "nodes/makefuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "common/option_rules.h"
#include "common/option_values.h"
#include "common/options.h"
#include "common/url.h"
#include "common/value_options.h"

#define DEFAULT_MAX_RECORD_SIZE (64 * 1024 * 1024)

/* Reads a column's options over what it has so far, and checks those that need no table. */
static void
read_column(List *given, SfColumnOptions *column)
{
	sf_read_options(given, SF_ON_COLUMN, column);
	column->value.trim_given |= sf_option_is_given(given, "trim");
	sf_check_value_options(&column->value);
	sf_check_field_place(column);
}

/* Could a table with these options, which are valid, have the format of this name? */
bool
sf_options_allow_format(List *table_options, const char *format)
{
	SfOptions options = {0};
	ListCell *cell;

	sf_read_options(list_make1(makeDefElem("format", (Node *) makeString(pstrdup(format)), -1)),
					SF_ON_TABLE, &options);
	foreach (cell, table_options)
		if (!(sf_find_option(lfirst_node(DefElem, cell)->defname, SF_ON_TABLE, false)->formats &
			  1 << options.format))
			return false;
	return true;
}

/* Checks dropped_positions, and returns the fields that it stands for. */
static Bitmapset *
find_dropped_fields(const SfOptions *options)
{
	Bitmapset *fields = NULL;
	ListCell *cell;

	foreach (cell, options->dropped_positions)
	{
		int64 position = sf_option_count(
			makeDefElem("dropped_positions", (Node *) makeString(lfirst(cell)), -1), 1);

		SF_REQUIRE(position <= PG_INT16_MAX, INVALID_PARAMETER_VALUE,
				   "dropped_positions cannot be more than %d", PG_INT16_MAX);
		fields = bms_add_member(fields, (int) position - 1);
	}
	return sf_finds_by_name(options) ? NULL : fields;
}

/* A table's options, from a list of DefElem. It has no columns yet, and need not have a source. */
SfOptions *
sf_options_parse(List *table_options)
{
	SfOptions *options = palloc0(sizeof(SfOptions));

	options->given = table_options;
	options->parallel = true;
	options->encoding = -1;
	options->max_record_size = DEFAULT_MAX_RECORD_SIZE;
	sf_read_options(table_options, SF_ON_TABLE, options);
	options->value.trim_given = sf_option_is_given(table_options, "trim");
	options->skip_empty_rows_given = sf_option_is_given(table_options, "skip_empty_rows");
	options->footer_labels_given = sf_option_is_given(table_options, "footer_labels");
	sf_check_value_options(&options->value);
	sf_settle_table_options(options);
	options->dropped_fields = find_dropped_fields(options);
	if (options->path != NULL)
		options->filename = options->path;
	if (options->write_to != NULL && !sf_option_is_given(table_options, "allow_no_files"))
		options->allow_no_files = true;
	if (options->write_to != NULL)
		options->repeated_header = SF_REPEATED_KEEP;
	return options;
}

/* Can it be told whether a file lacks a column? */
static bool
may_be_lacking(const SfOptions *options, const SfColumnOptions *column)
{
	if (options->write_to != NULL || column->added)
		return column->source == SF_SOURCE_FIELD || column->source == SF_SOURCE_PARTITION;
	return column->source == SF_SOURCE_FIELD && options->header == SF_HEADER_NAMES;
}

/* Adds a column. The result is good until the next is added. */
SfColumnOptions *
sf_options_add_column(SfOptions *options, const char *name, List *column_options)
{
	SfColumnOptions own = {0};
	SfColumnOptions column = {.given = column_options, .name = pstrdup(name)};
	int count = options->ncolumns;

	/* A path or a line number is not spelled as the file's fields are. */
	read_column(column_options, &own);
	if (own.source == SF_SOURCE_FIELD)
		column.value = options->value;
	column.value.ignores_settings |= options->write_to != NULL;
	column.header_name = own.written_name != NULL ? own.written_name : column.name;
	read_column(column_options, &column);
	column.header_names = own.header_name == NULL ? list_make1(column.header_name)
												  : sf_header_names(column.header_name);
	if (own.source == SF_SOURCE_FIELD)
		sf_check_formats(column_options, SF_ON_COLUMN, options->format, &column.value);
	SF_REQUIRE(
		column.missing_value == NULL || may_be_lacking(options, &column), FEATURE_NOT_SUPPORTED,
		"option \"missing_value\" requires a column that header 'names' finds, and \"%s\" is none",
		name);
	column.optional |= column.missing_value != NULL;

	if (count == 0)
		options->columns = palloc(sizeof(SfColumnOptions));
	else if ((count & (count - 1)) == 0)
		options->columns = repalloc(options->columns, sizeof(SfColumnOptions) * count * 2);
	options->columns[options->ncolumns++] = column;
	return &options->columns[count];
}

/* Adds a relation's attribute as a column. */
static void
add_attribute(SfOptions *options, Relation relation, Form_pg_attribute attribute)
{
	List *list = attribute->attisdropped
					 ? NIL
					 : GetForeignColumnOptions(RelationGetRelid(relation), attribute->attnum);
	SfColumnOptions *column = sf_options_add_column(options, NameStr(attribute->attname), list);

	column->type = attribute->atttypid;
	column->not_null = attribute->attnotnull;
	column->optional |= column->added && !column->not_null;
	if (attribute->attisdropped || attribute->attgenerated)
	{
		SF_REQUIRE((!column->value.force_null || options->value.force_null) &&
					   (!column->value.force_not_null || options->value.force_not_null),
				   INVALID_COLUMN_REFERENCE, "column \"%s\" is a generated column", column->name);
		column->source = SF_SOURCE_NOTHING;
	}
	else if (options->default_marker != NULL)
		column->has_default = build_column_default(relation, attribute->attnum) != NULL;
}

/* A table must say what it reads. */
static void
require_source(const SfOptions *options)
{
	SF_REQUIRE(options->filename != NULL || options->program != NULL,
			   FDW_DYNAMIC_PARAMETER_VALUE_NEEDED,
			   "either filename or program is required for simd_fdw foreign tables");
}

/* Returns whether a table that does not set the option cache takes it from its server. */
static bool
inherits_cache(const ForeignTable *table)
{
	SfServerOptions server = {0};

	if (!sf_option_is_given(table->options, "cache"))
		sf_read_options(GetForeignServer(table->serverid)->options, SF_ON_SERVER, &server);
	return server.cache;
}

/* The options of a foreign table and all its attributes. */
SfOptions *
sf_options_of_table(Relation relation)
{
	ForeignTable *table = GetForeignTable(RelationGetRelid(relation));
	SfOptions *options = sf_options_parse(table->options);
	TupleDesc descriptor = RelationGetDescr(relation);

	require_source(options);
	options->table = RelationGetRelid(relation);
	options->cache |= inherits_cache(table);
	options->root =
		sf_root_of_table(table->serverid, relation->rd_rel->relowner, options->path != NULL);
	options->filename = sf_take_query(&options->root, options->filename);
	sf_limit_links(&options->root, options);
	for (int i = 0; i < descriptor->natts; i++)
		add_attribute(options, relation, TupleDescAttr(descriptor, i));
	return options;
}

/* The same, with the user mapping of a view's owner. InvalidOid stands for the current user. */
SfOptions *
sf_options_for_user(Relation relation, Oid user)
{
	SfOptions *options = sf_options_of_table(relation);

	if (OidIsValid(user))
		options->root.user = user;
	return options;
}

/* Checks the right to set those of an object's options that reach outside the database. */
static void
require_roles(List *given, SfOptionPlace place, const char *object)
{
	ListCell *cell;

	foreach (cell, given)
	{
		const SfOption *option = sf_find_option(lfirst_node(DefElem, cell)->defname, place, true);

		if (option != NULL && OidIsValid(option->role))
			sf_require_role(option->role, psprintf("set the \"%s\" option of a simd_fdw %s",
												   option->name, object));
	}
}

/* Checks the options given to an object of this catalog. */
void
sf_options_validate(List *options, Oid catalog)
{
	if (catalog == ForeignTableRelationId)
	{
		require_roles(options, SF_ON_TABLE, "foreign table");
		require_source(sf_options_parse(options));
	}
	else if (catalog == AttributeRelationId)
		read_column(options, &(SfColumnOptions){0});
	else if (catalog == ForeignServerRelationId)
	{
		SfServerOptions server = {0};

		require_roles(options, SF_ON_SERVER, "server");
		sf_read_options(options, SF_ON_SERVER, &server);
		sf_check_server_options(&server);
	}
	else if (catalog == UserMappingRelationId)
	{
		SfCredentials credentials = {0};

		sf_read_options(options, SF_ON_MAPPING, &credentials);
		sf_check_credentials(&credentials);
	}
	else if (options != NIL)
		ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
						errmsg("invalid option \"%s\"", linitial_node(DefElem, options)->defname),
						errhint("The wrapper itself takes no options.")));
}
