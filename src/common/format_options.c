/*
 * format_options.c
 *		The defaults and rules of the options that belong to JSON, logs and fixed width.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "common/format_options.h"
#include "common/option_values.h"
#include "core/json_tree.h"
#include "core/log_layout.h"

#define MAX_IMPLIED_DECIMALS 100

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

/* Checks a table's options, whose other defaults are filled in, and fills in those of a format. */
void
sf_settle_format_options(SfOptions *options, List *given)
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
	if (is_json && (options->header != SF_HEADER_SKIP || options->header_count > 0))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("option \"header\" cannot be used with format 'json'")));
	if (!has_names && options->header != SF_HEADER_SKIP)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("header 'match' and 'names' require format 'csv' or 'text'")));

	/* The standard prescribes UTF-8, whatever the database uses. */
	if (is_json && !options->encoding_given)
		options->encoding = PG_UTF8;
	if (options->format == SF_FORMAT_FIXED && !sf_option_is_given(given, "trim"))
		options->value.trim = true;
	options->value.ignores_settings = is_json;

	/* Such a table can only name the default point, and its money is written as lc_monetary says.
	 */
	if (options->write_to != NULL)
		options->value.decimal_separator = NULL;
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
	if (column->implied_decimals > MAX_IMPLIED_DECIMALS)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("implied_decimals cannot be more than %d", MAX_IMPLIED_DECIMALS)));

	/* The separator that is put into such a number must not pass for one of thousands. */
	value->has_implied_point = column->implied_decimals > 0;
	if (value->has_implied_point && value->decimal_separator == NULL &&
		value->thousands_separator != NULL && strcmp(value->thousands_separator, ".") == 0)
		value->decimal_separator = ",";
}
