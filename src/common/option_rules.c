/*
 * option_rules.c
 *		The rules that tie the options of a table and its columns together.
 *
 * Where file_fdw refuses the same thing, the SQLSTATE is the one it gives in PostgreSQL 18.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "nodes/parsenodes.h"
#include "port/pg_bitutils.h"

#include "common/option_rules.h"
#include "common/url.h"
#include "core/json_tree.h"
#include "core/log_layout.h"

#define MAX_IMPLIED_DECIMALS 100

static const char *const default_null_markers[] = {
#define SF_FORMAT(symbol, name, routines, null_marker) null_marker,
#include "common/format_list.h"
#undef SF_FORMAT
};

/* The failing half of SF_REQUIRE. */
void
sf_refuse_options(int sqlstate, const char *message)
{
	ereport(ERROR, (errcode(sqlstate), errmsg("%s", message)));
}

/* Refuses the options that mean nothing in this format. */
void
sf_check_formats(List *list, SfOptionPlace place, SfFormatKind format, const SfValueOptions *value)
{
	ListCell *cell;

	foreach (cell, list)
	{
		const SfOption *option = sf_find_option(lfirst_node(DefElem, cell)->defname, place, false);

		if (option->formats & (1 << format))
			continue;
		SF_REQUIRE(pg_popcount32(option->formats) > 1, FEATURE_NOT_SUPPORTED,
				   "option \"%s\" requires format '%s'", option->name,
				   sf_format_name(pg_rightmost_one_pos32(option->formats)));
		sf_refuse_options(ERRCODE_SYNTAX_ERROR,
						  psprintf("option \"%s\" cannot be used with format '%s'", option->name,
								   sf_format_name(format)));
	}
	SF_REQUIRE(format == SF_FORMAT_CSV || !(value->force_null || value->force_not_null),
			   FEATURE_NOT_SUPPORTED, "option \"%s\" requires format 'csv'",
			   value->force_null ? "force_null" : "force_not_null");
}

/* Does a string hold a CR or an LF? */
static bool
has_line_break(const char *string)
{
	return strpbrk(string, "\r\n") != NULL;
}

/* The rules for the delimiter, the quote and the escape. */
static void
check_punctuation(const SfOptions *options)
{
	const char *delimiter = options->delimiter;

	SF_REQUIRE(delimiter[0] != '\0' && strlen(delimiter) <= SF_MAX_DELIMITER, FEATURE_NOT_SUPPORTED,
			   "delimiter must be 1 to %d bytes long", SF_MAX_DELIMITER);
	SF_REQUIRE(!has_line_break(delimiter), INVALID_PARAMETER_VALUE,
			   "delimiter cannot contain a newline or carriage return");
	SF_REQUIRE(options->format != SF_FORMAT_TEXT ||
				   (strchr(delimiter, '\\') == NULL &&
					strchr(".abcdefghijklmnopqrstuvwxyz0123456789", delimiter[0]) == NULL),
			   INVALID_PARAMETER_VALUE, "delimiter cannot be \"%s\" in format 'text'", delimiter);
	SF_REQUIRE(strlen(options->quote) <= 1, FEATURE_NOT_SUPPORTED,
			   "quote must be a single one-byte character, or empty for no quoting");
	SF_REQUIRE(strpbrk(delimiter, options->quote) == NULL, INVALID_PARAMETER_VALUE,
			   "delimiter cannot contain the quote");
	SF_REQUIRE(options->quote[0] != '\0' || options->escape[0] == '\0', FEATURE_NOT_SUPPORTED,
			   "escape requires a quote");
	SF_REQUIRE(options->quote[0] == '\0' || strlen(options->escape) == 1, FEATURE_NOT_SUPPORTED,
			   "escape must be a single one-byte character");
	SF_REQUIRE(!options->backslash_escapes || (strcmp(options->escape, options->quote) == 0 &&
											   options->stray_quotes != SF_STRAY_LITERAL),
			   FEATURE_NOT_SUPPORTED,
			   "backslash_escapes cannot be used with escape or with stray_quotes 'literal'");
	SF_REQUIRE(
		!options->backslash_escapes ||
			(strchr(delimiter, '\\') == NULL && strpbrk(options->quote, "\\\r\n") == NULL),
		INVALID_PARAMETER_VALUE,
		"with backslash_escapes, the delimiter and the quote cannot be a backslash or a line "
		"break");
}

/* A marker is compared with a raw field, so it must be able to stand in one. */
static void
check_marker(const SfOptions *options, const char *name, const char *marker, int sqlstate)
{
	SF_REQUIRE(!has_line_break(marker), INVALID_PARAMETER_VALUE,
			   "option \"%s\" cannot contain a newline or carriage return", name);
	if (strstr(marker, options->delimiter) != NULL)
		sf_refuse_options(sqlstate, psprintf("option \"%s\" cannot contain the delimiter", name));
	if (strpbrk(marker, options->quote) != NULL)
		sf_refuse_options(sqlstate, psprintf("option \"%s\" cannot contain the quote", name));
}

/* The rules between a table's options. */
static void
check_table(const SfOptions *options)
{
	bool binary = options->format == SF_FORMAT_BINARY;

	sf_check_url(options->filename, "filename");
	check_punctuation(options);
	check_marker(options, "null", options->null_marker, ERRCODE_INVALID_PARAMETER_VALUE);
	if (options->default_marker != NULL)
	{
		check_marker(options, "default", options->default_marker, ERRCODE_FEATURE_NOT_SUPPORTED);
		SF_REQUIRE(strcmp(options->default_marker, options->null_marker) != 0,
				   FEATURE_NOT_SUPPORTED, "options \"null\" and \"default\" cannot be the same");
	}
	SF_REQUIRE(options->comment == NULL ||
				   (options->comment[0] != '\0' && !has_line_break(options->comment)),
			   INVALID_PARAMETER_VALUE, "comment cannot be empty or contain a line break");
	SF_REQUIRE(!binary || options->header_count == 0, FEATURE_NOT_SUPPORTED,
			   "option \"header\" cannot be used with format 'binary'");
	SF_REQUIRE(!binary || options->on_error == SF_ON_ERROR_STOP, SYNTAX_ERROR,
			   "format 'binary' allows only on_error 'stop'");
	SF_REQUIRE(options->reject_limit == 0 || options->on_error == SF_ON_ERROR_IGNORE,
			   INVALID_PARAMETER_VALUE, "reject_limit requires on_error 'ignore'");
	SF_REQUIRE(options->filename == NULL || options->program == NULL, SYNTAX_ERROR,
			   "options \"filename\" and \"program\" cannot both be given");
	SF_REQUIRE(options->path == NULL || (options->filename == NULL && options->program == NULL),
			   SYNTAX_ERROR, "option \"path\" cannot be given with \"filename\" or \"program\"");
	SF_REQUIRE(options->path == NULL || !options->follow_links, SYNTAX_ERROR,
			   "option \"follow_links\" cannot be used on a server with a directory");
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

/* Raises an error unless a value of log_format is a known name or a template. */
static void
check_log_format(const char *log_format)
{
	SfLogLayout *layout = palloc(sizeof(SfLogLayout));
	const char *problem =
		sf_log_names_fields(log_format) ? NULL : sf_log_compile_layout(log_format, layout);

	pfree(layout);
	if (problem != NULL)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid log_format: %s", problem),
			 errhint("Give a name such as combined, syslog, logfmt or w3c, or a template such as "
					 "'$time [$level] ${message...}'.")));
}

/* The rules and defaults that belong to JSON, logs and fixed width. */
static void
settle_format(SfOptions *options)
{
	bool is_json = options->format == SF_FORMAT_JSON;
	bool has_names = options->format == SF_FORMAT_CSV || options->format == SF_FORMAT_TEXT;

	if (options->log_format != NULL)
		check_log_format(options->log_format);
	if (options->json_root != NULL && sf_json_parse_path(options->json_root, NULL) < 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("invalid json_root \"%s\"", options->json_root),
			 errhint(
				 "A path is $ and then keys and subscripts, as in $.data or $.results[0].rows.")));
	SF_REQUIRE(!is_json || (options->header == SF_HEADER_SKIP && options->header_count == 0),
			   FEATURE_NOT_SUPPORTED, "option \"header\" cannot be used with format 'json'");
	SF_REQUIRE(has_names || options->header == SF_HEADER_SKIP, FEATURE_NOT_SUPPORTED,
			   "header 'match' and 'names' require format 'csv' or 'text'");

	/* The standard prescribes UTF-8, whatever the database uses. */
	if (is_json && !options->encoding_given)
		options->encoding = PG_UTF8;
	if (options->format == SF_FORMAT_FIXED && !options->value.trim_given)
		options->value.trim = true;
	options->value.ignores_settings = is_json;

	/* A table that writes can only name the default point, and its money follows lc_monetary. */
	if (options->write_to != NULL)
		options->value.decimal_separator = NULL;
}

static void
check_shard(const SfOptions *options)
{
	SF_REQUIRE((options->shard == 0) == (options->shard_count == 0), INVALID_PARAMETER_VALUE,
			   "options \"shard\" and \"shard_count\" must be given together");
	SF_REQUIRE(options->shard <= options->shard_count, INVALID_PARAMETER_VALUE,
			   "shard must be between 1 and shard_count");
	SF_REQUIRE(options->shard == 0 || options->program == NULL, FEATURE_NOT_SUPPORTED,
			   "option \"shard\" cannot be used with \"program\"");
}

/* Checks a table's options, which have just been read, and fills in their defaults. */
void
sf_settle_table_options(SfOptions *options)
{
	sf_check_formats(options->given, SF_ON_TABLE, options->format, &options->value);
	fill_defaults(options);
	check_table(options);
	check_shard(options);
	settle_format(options);
}

/* Checks the options that tell where a column's field is, and fills in what they imply. */
void
sf_check_field_place(SfColumnOptions *column)
{
	SfValueOptions *value = &column->value;

	if (column->json_path != NULL && sf_json_parse_path(column->json_path, NULL) < 0)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("invalid json_path \"%s\"", column->json_path),
				 errhint("A path is $ and then keys and subscripts, as in $.buyer.\"post code\" or "
						 "$.tags[0].")));
	SF_REQUIRE(column->implied_decimals <= MAX_IMPLIED_DECIMALS, INVALID_PARAMETER_VALUE,
			   "implied_decimals cannot be more than %d", MAX_IMPLIED_DECIMALS);

	/* The separator that is put into such a number must not pass for one of thousands. */
	value->has_implied_point = column->implied_decimals > 0;
	if (value->has_implied_point && value->decimal_separator == NULL &&
		value->thousands_separator != NULL && strcmp(value->thousands_separator, ".") == 0)
		value->decimal_separator = ",";
}
