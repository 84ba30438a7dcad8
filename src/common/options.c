/*
 * options.c
 *		The one table of options, and the rules that tie them together.
 *
 * Where file_fdw refuses the same thing, the SQLSTATE is the one it gives in PostgreSQL 18.
 */
#include "postgres.h"

#include "catalog/pg_attribute.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "port/pg_bitutils.h"
#include "rewrite/rewriteHandler.h"
#include "utils/acl.h"
#include "utils/rel.h"
#include "utils/varlena.h"

#include "common/option_rules.h"
#include "common/option_values.h"
#include "common/options.h"
#include "common/value_options.h"
#include "core/split.h"

#define DEFAULT_MAX_RECORD_SIZE (64 * 1024 * 1024)

/* Who takes an option, and so which struct its offset is in. */
typedef enum Scope
{
	ON_TABLE,
	ON_COLUMN,
	ON_BOTH /* SfValueOptions */
} Scope;

typedef enum ValueType
{
	STRING,
	STRINGS,
	STRING_OR_STRINGS,
	BOOLEAN,
	WORD, /* any case */
	EXACT_WORD,
	COUNT,
	POSITIVE,
	SIZE,
	ENCODING,
	HEADER
} ValueType;

/* The formats that take an option, a bit for each. */
#define ONLY(format) (1 << SF_FORMAT_##format)
#define ANY_FORMAT (~0)
#define NOT_BINARY (~ONLY(BINARY))
#define NOT_JSON (NOT_BINARY & ~ONLY(JSON))
#define CSV_ONLY ONLY(CSV)
#define DELIMITED (ONLY(CSV) | ONLY(TEXT))
#define WRITABLE (DELIMITED | ONLY(BINARY) | ONLY(JSON))

typedef struct Option
{
	const char *name;
	Scope scope;
	size_t offset;
	ValueType type;
	int formats;
	const char *const *words; /* in the order of the field's enum */
} Option;

#define TABLE(field) ON_TABLE, offsetof(SfOptions, field)
#define COLUMN(field) ON_COLUMN, offsetof(SfColumnOptions, field)
#define BOTH(field) ON_BOTH, offsetof(SfValueOptions, field)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const format_names[] = {
#define SF_FORMAT(symbol, name, routines, null_marker) name,
#include "common/format_list.h"
#undef SF_FORMAT
	NULL};

static const char *const default_null_markers[] = {
#define SF_FORMAT(symbol, name, routines, null_marker) null_marker,
#include "common/format_list.h"
#undef SF_FORMAT
};

static const Option all_options[] = {
	{"filename", TABLE(filename), STRING, ANY_FORMAT, NULL},
	{"path", TABLE(path), STRING, ANY_FORMAT, NULL},
	{"program", TABLE(program), STRING, ANY_FORMAT, NULL},
	{"write_to", TABLE(write_to), STRING, ANY_FORMAT, NULL},
	{"dropped_names", TABLE(dropped_names), STRINGS, WRITABLE, NULL},
	{"dropped_positions", TABLE(dropped_positions), STRINGS, WRITABLE, NULL},
	{"archive_members", TABLE(archive_members), STRING, ANY_FORMAT, NULL},
	{"allow_no_files", TABLE(allow_no_files), BOOLEAN, ANY_FORMAT, NULL},
	{"follow_links", TABLE(follow_links), BOOLEAN, ANY_FORMAT, NULL},
	{"parallel", TABLE(parallel), BOOLEAN, ANY_FORMAT, NULL},
	{"format", TABLE(format), EXACT_WORD, ANY_FORMAT, format_names},
	{"encoding", TABLE(encoding), ENCODING, ANY_FORMAT, NULL},
	{"invalid_bytes", TABLE(invalid_bytes), WORD, NOT_BINARY, WORDS("error", "replace")},
	{"delimiter", TABLE(delimiter), STRING, DELIMITED, NULL},
	{"quote", TABLE(quote), STRING, CSV_ONLY, NULL},
	{"escape", TABLE(escape), STRING, CSV_ONLY, NULL},
	{"backslash_escapes", TABLE(backslash_escapes), BOOLEAN, CSV_ONLY, NULL},
	{"formula_text", TABLE(formula_text), BOOLEAN, DELIMITED, NULL},
	{"stray_quotes", TABLE(stray_quotes), WORD, CSV_ONLY,
	 WORDS("keep", "warn", "copy", "error", "literal")},
	{"null", TABLE(null_marker), STRING, NOT_JSON, NULL},
	{"default", TABLE(default_marker), STRING, DELIMITED, NULL},
	{"comment", TABLE(comment), STRING, NOT_BINARY, NULL},
	{"log_format", TABLE(log_format), STRING, ONLY(LOG), NULL},
	{"json_root", TABLE(json_root), STRING, ONLY(JSON), NULL},
	{"width_unit", TABLE(width_unit), WORD, ONLY(FIXED), WORDS("characters", "bytes")},
	{"max_record_size", TABLE(max_record_size), SIZE, ANY_FORMAT, NULL},
	{"header", TABLE(header), HEADER, ANY_FORMAT, NULL},
	{"repeated_header", TABLE(repeated_header), WORD, NOT_JSON, WORDS("drop", "keep")},
	{"skip", TABLE(skip), COUNT, NOT_BINARY, NULL},
	{"skip_after_header", TABLE(skip_after_header), COUNT, DELIMITED, NULL},
	{"row_names", TABLE(row_names), BOOLEAN, DELIMITED, NULL},
	{"skip_footer", TABLE(skip_footer), COUNT, NOT_BINARY, NULL},
	{"footer_notes", TABLE(footer_notes), BOOLEAN, DELIMITED, NULL},
	{"footer_labels", TABLE(footer_labels), STRING_OR_STRINGS, DELIMITED, NULL},
	{"unfinished_line", TABLE(unfinished_line), WORD, NOT_BINARY, WORDS("read", "skip")},
	{"trailing_delimiter", TABLE(trailing_delimiter), BOOLEAN, DELIMITED, NULL},
	{"ignore_trailing_empty", TABLE(ignore_trailing_empty), BOOLEAN, DELIMITED, NULL},
	{"ignore_control_z", TABLE(ignore_control_z), BOOLEAN, DELIMITED, NULL},
	{"skip_empty_rows", TABLE(skip_empty_rows), BOOLEAN, DELIMITED, NULL},
	{"null_padding", TABLE(null_padding), BOOLEAN, NOT_JSON, NULL},
	{"ignore_extra_fields", TABLE(ignore_extra_fields), BOOLEAN, NOT_JSON, NULL},
	{"on_error", TABLE(on_error), WORD, ANY_FORMAT, WORDS("stop", "ignore", "set_null")},
	{"log_verbosity", TABLE(log_verbosity), WORD, ANY_FORMAT,
	 WORDS("default", "verbose", "silent")},
	{"reject_limit", TABLE(reject_limit), POSITIVE, ANY_FORMAT, NULL},
	{"force_not_null", BOTH(force_not_null), BOOLEAN, ANY_FORMAT, NULL},
	{"force_null", BOTH(force_null), BOOLEAN, ANY_FORMAT, NULL},
	{"null_values", BOTH(null_values), STRINGS, NOT_BINARY, NULL},
	{"trim", BOTH(trim), BOOLEAN, NOT_BINARY, NULL},
	{"decimal_separator", BOTH(decimal_separator), STRING, NOT_BINARY, NULL},
	{"thousands_separator", BOTH(thousands_separator), STRING, NOT_BINARY, NULL},
	{"currency", BOTH(currency), STRING_OR_STRINGS, NOT_BINARY, NULL},
	{"percent", BOTH(percent), WORD, NOT_BINARY, WORDS("none", "number", "fraction")},
	{"negative_parentheses", BOTH(negative_parentheses), BOOLEAN, NOT_BINARY, NULL},
	{"trailing_minus", BOTH(trailing_minus), BOOLEAN, NOT_BINARY, NULL},
	{"unicode_minus", BOTH(unicode_minus), BOOLEAN, NOT_BINARY, NULL},
	{"true_values", BOTH(true_values), STRING_OR_STRINGS, NOT_BINARY, NULL},
	{"false_values", BOTH(false_values), STRING_OR_STRINGS, NOT_BINARY, NULL},
	{"date_format", BOTH(date_format), STRING, NOT_BINARY, NULL},
	{"timestamp_format", BOTH(timestamp_format), STRING, NOT_BINARY, NULL},
	{"timezone", BOTH(timezone), STRING, NOT_BINARY, NULL},
	{"header_name", COLUMN(header_name), STRING, ANY_FORMAT, NULL},
	{"optional", COLUMN(optional), BOOLEAN, ANY_FORMAT, NULL},
	{"missing_value", COLUMN(missing_value), STRING, WRITABLE, NULL},
	{"added", COLUMN(added), BOOLEAN, WRITABLE, NULL},
	{"written_name", COLUMN(written_name), STRING, WRITABLE, NULL},
	{"json_path", COLUMN(json_path), STRING, ONLY(JSON), NULL},
	{"position", COLUMN(position), POSITIVE, ONLY(FIXED), NULL},
	{"width", COLUMN(width), POSITIVE, ONLY(FIXED), NULL},
	{"implied_decimals", COLUMN(implied_decimals), COUNT, ONLY(FIXED), NULL},
	{"metadata", COLUMN(source), WORD, ANY_FORMAT,
	 WORDS("", "filename", "line_number", "partition", "modified", "size", "member")},
};

/* Returns the value of the option format that stands for a format. */
const char *
sf_format_name(SfFormatKind format)
{
	return format_names[format];
}

/* A hint at what was meant by a name that this scope does not take, or NULL. */
static const char *
hint_for_name(const char *name, Scope scope)
{
	const char *nearest = NULL;
	int least = Min((int) strlen(name) / 2, 4) + 1;

	for (size_t i = 0; i < lengthof(all_options) && strlen(name) < NAMEDATALEN; i++)
	{
		const char *other = all_options[i].name;
		int distance =
			varstr_levenshtein(name, (int) strlen(name), other, (int) strlen(other), 1, 1, 1, true);

		if (distance == 0)
			return psprintf("It is an option of a %s.", scope == ON_TABLE ? "column" : "table");
		if (distance < least && (all_options[i].scope == scope || all_options[i].scope == ON_BOTH))
		{
			nearest = other;
			least = distance;
		}
	}
	return nearest ? psprintf("Perhaps you meant the option \"%s\".", nearest) : NULL;
}

/* The option of this name that a table or a column takes. */
static const Option *
find_option(const char *name, Scope scope)
{
	const char *hint;

	for (size_t i = 0; i < lengthof(all_options); i++)
		if (strcmp(all_options[i].name, name) == 0 &&
			(all_options[i].scope == scope || all_options[i].scope == ON_BOTH))
			return &all_options[i];

	hint = hint_for_name(name, scope);
	ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME), errmsg("invalid option \"%s\"", name),
					hint ? errhint("%s", hint) : 0));
}

/* Reads a value into its field of target. */
static void
store_option(const Option *option, DefElem *given, void *target)
{
	void *field = (char *) target + option->offset;

	switch (option->type)
	{
		case STRING:
			*(char **) field = defGetString(given);
			break;
		case STRINGS:
			*(List **) field = sf_option_strings(given);
			break;
		case STRING_OR_STRINGS:
			*(List **) field = defGetString(given)[0] == '{' ? sf_option_strings(given)
															 : list_make1(defGetString(given));
			break;
		case BOOLEAN:
			*(bool *) field = defGetBoolean(given);
			break;
		case WORD:
		case EXACT_WORD:
			*(int *) field = sf_option_word(given, option->words, option->type == WORD);
			break;
		case COUNT:
		case POSITIVE:
			*(int64 *) field = sf_option_count(given, option->type == POSITIVE);
			break;
		case SIZE:
			*(int *) field = sf_option_size(given);
			break;
		case ENCODING:
			*(int *) field = sf_option_encoding(given);
			break;
		case HEADER:
			sf_option_header(given, target);
			break;
	}
}

/* Reads a table's or a column's options into target and its value options. */
static void
store_options(List *list, Scope scope, void *target, SfValueOptions *value)
{
	ListCell *cell;

	foreach (cell, list)
	{
		DefElem *given = lfirst_node(DefElem, cell);
		const Option *option = find_option(given->defname, scope);

		store_option(option, given, option->scope == ON_BOTH ? value : target);
	}
	value->trim_given |= sf_option_is_given(list, "trim");
	sf_check_value_options(value);
	if (scope == ON_COLUMN)
		sf_check_field_place(target);
}

/* Refuses the options that mean nothing in this format. */
static void
check_formats(List *list, Scope scope, SfFormatKind format, const SfValueOptions *value)
{
	ListCell *cell;

	foreach (cell, list)
	{
		const Option *option = find_option(lfirst_node(DefElem, cell)->defname, scope);

		if (option->formats & (1 << format))
			continue;
		SF_REQUIRE(pg_popcount32(option->formats) > 1, FEATURE_NOT_SUPPORTED,
				   "option \"%s\" requires format '%s'", option->name,
				   format_names[pg_rightmost_one_pos32(option->formats)]);
		sf_refuse_options(ERRCODE_SYNTAX_ERROR,
						  psprintf("option \"%s\" cannot be used with format '%s'", option->name,
								   format_names[format]));
	}
	SF_REQUIRE(format == SF_FORMAT_CSV || !(value->force_null || value->force_not_null),
			   FEATURE_NOT_SUPPORTED, "option \"%s\" requires format 'csv'",
			   value->force_null ? "force_null" : "force_not_null");
}

/* Could a table with these options, which are valid, have the format of this name? */
bool
sf_options_allow_format(List *table_options, const char *format)
{
	int bit = 1 << sf_option_word(makeDefElem("format", (Node *) makeString(pstrdup(format)), -1),
								  format_names, false);
	ListCell *cell;

	foreach (cell, table_options)
		if ((find_option(lfirst_node(DefElem, cell)->defname, ON_TABLE)->formats & bit) == 0)
			return false;
	return true;
}

/* Fills in the defaults that depend on the format or the database. */
static void
fill_defaults(SfOptions *options)
{
	bool csv = options->format == SF_FORMAT_CSV;

	options->delimiter_given = options->delimiter != NULL;
	if (options->delimiter == NULL)
		options->delimiter = csv ? "," : "\t";
	if (options->quote == NULL)
		options->quote = csv ? "\"" : "";
	if (options->escape == NULL)
		options->escape = options->quote;
	if (options->null_marker == NULL)
		options->null_marker =
			pstrdup(options->backslash_escapes ? "\\N" : default_null_markers[options->format]);

	/* A table that writes must be able to spell every value, which only the database's can. */
	options->encoding_given = options->encoding >= 0;
	if (!options->encoding_given)
		options->encoding = options->write_to != NULL || GetDatabaseEncoding() == PG_SQL_ASCII
								? GetDatabaseEncoding()
								: PG_UTF8;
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
	store_options(table_options, ON_TABLE, options, &options->value);
	check_formats(table_options, ON_TABLE, options->format, &options->value);
	options->skip_empty_rows_given = sf_option_is_given(table_options, "skip_empty_rows");
	options->footer_labels_given = sf_option_is_given(table_options, "footer_labels");
	fill_defaults(options);
	sf_check_table_options(options);
	sf_settle_format_options(options, table_options);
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
	store_options(column_options, ON_COLUMN, &own, &own.value);
	if (own.source == SF_SOURCE_FIELD)
		column.value = options->value;
	column.value.ignores_settings |= options->write_to != NULL;
	column.header_name = own.written_name != NULL ? own.written_name : column.name;
	store_options(column_options, ON_COLUMN, &column, &column.value);
	column.header_names = own.header_name == NULL ? list_make1(column.header_name)
												  : sf_header_names(column.header_name);
	if (own.source == SF_SOURCE_FIELD)
		check_formats(column_options, ON_COLUMN, options->format, &column.value);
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

/* The options of a foreign table and all its attributes. */
SfOptions *
sf_options_of_table(Relation relation)
{
	ForeignTable *table = GetForeignTable(RelationGetRelid(relation));
	SfOptions *options = sf_options_parse(table->options);
	TupleDesc descriptor = RelationGetDescr(relation);

	require_source(options);
	options->table = RelationGetRelid(relation);
	options->root =
		sf_root_of_table(table->serverid, relation->rd_rel->relowner, options->path != NULL);
	sf_limit_links(&options->root, options);
	for (int i = 0; i < descriptor->natts; i++)
		add_attribute(options, relation, TupleDescAttr(descriptor, i));
	return options;
}

/* Checks a table's options, and the right to set them. */
static void
validate_table(List *list)
{
	ListCell *cell;

	foreach (cell, list)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;

		if (strcmp(name, "filename") == 0)
			sf_require_file_privilege("set the \"filename\" option of a simd_fdw foreign table");
		if (strcmp(name, "program") == 0)
			sf_require_role(ROLE_PG_EXECUTE_SERVER_PROGRAM,
							"set the \"program\" option of a simd_fdw foreign table");
	}
	require_source(sf_options_parse(list));
}

/* Checks the options given to an object of this catalog. */
void
sf_options_validate(List *options, Oid catalog)
{
	SfColumnOptions column = {0};

	if (catalog == ForeignTableRelationId)
		validate_table(options);
	else if (catalog == AttributeRelationId)
		store_options(options, ON_COLUMN, &column, &column.value);
	else if (catalog == ForeignServerRelationId)
		sf_validate_server_options(options);
	else if (options != NIL)
		ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
						errmsg("invalid option \"%s\"", linitial_node(DefElem, options)->defname),
						errhint("Only servers, foreign tables and their columns take options.")));
}
