/*
 * option_table.c
 *		The one table of options, and finding a name in it.
 */
#include "postgres.h"

#include "catalog/pg_authid_d.h"
#include "lib/stringinfo.h"
#include "utils/varlena.h"

#include "common/function_options.h"
#include "common/option_table.h"

/* The formats that take an option, a bit for each. */
#define ONLY(format) (1 << SF_FORMAT_##format)
#define ANY_FORMAT (~0)
#define NOT_BINARY (~ONLY(BINARY))
#define NOT_JSON (NOT_BINARY & ~ONLY(JSON))
#define CSV_ONLY ONLY(CSV)
#define DELIMITED (ONLY(CSV) | ONLY(TEXT))
#define WRITABLE (DELIMITED | ONLY(BINARY) | ONLY(JSON))

#define ANY_VALUE SF_ANY_VALUE
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})

/* A place, a field of its struct, and the type of the value. */
#define FIELD(on, target, field, value)                                                            \
	.place = SF_ON_##on, SF_OPTION_##value, offsetof(target, field),                               \
	sizeof(((target *) NULL)->field)
#define TABLE(field, value) FIELD(TABLE, SfOptions, field, value)
#define COLUMN(field, value) FIELD(COLUMN, SfColumnOptions, field, value)
#define BOTH(field, value) FIELD(VALUES, SfValueOptions, field, value)
#define SERVER(field, value) FIELD(SERVER, SfServerOptions, field, value)
#define MAPPING(field, value) FIELD(MAPPING, SfCredentials, field, value)
#define LOAD(field, value) FIELD(LOAD, SfLoadOptions, field, value)
#define EXPORT(field, value) FIELD(EXPORT, SfOwnExportOptions, field, value)
#define INFERENCE(field, value) FIELD(INFERENCE, SfInferenceOptions, field, value)
#define UNREAD(on) .place = SF_ON_##on, SF_OPTION_UNREAD

static const char *const format_names[] = {
#define SF_FORMAT(symbol, name, routines, null_marker) name,
#include "common/format_list.h"
#undef SF_FORMAT
	NULL};

/* NOLINTBEGIN(bugprone-sizeof-expression): some fields are pointers */
const SfOption sf_all_options[] = {
	{"filename", TABLE(filename, STRING), ANY_FORMAT, ANY_VALUE, .role = ROLE_PG_READ_SERVER_FILES},
	{"path", TABLE(path, STRING), ANY_FORMAT, ANY_VALUE},
	{"program", TABLE(program, STRING), ANY_FORMAT, NULL, .role = ROLE_PG_EXECUTE_SERVER_PROGRAM},
	{"write_to", TABLE(write_to, STRING), ANY_FORMAT, ANY_VALUE,
	 .role = ROLE_PG_WRITE_SERVER_FILES},
	{"dropped_names", TABLE(dropped_names, STRINGS), WRITABLE, ANY_VALUE},
	{"dropped_positions", TABLE(dropped_positions, STRINGS), WRITABLE, ANY_VALUE},
	{"archive_members", TABLE(archive_members, STRING), ANY_FORMAT, NULL},
	{"allow_no_files", TABLE(allow_no_files, BOOLEAN), ANY_FORMAT, ANY_VALUE},
	{"shard", TABLE(shard, POSITIVE), ANY_FORMAT, NULL},
	{"shard_count", TABLE(shard_count, POSITIVE), ANY_FORMAT, NULL},
	{"follow_links", TABLE(follow_links, BOOLEAN), ANY_FORMAT, ANY_VALUE},
	{"parallel", TABLE(parallel, BOOLEAN), ANY_FORMAT, ANY_VALUE},
	{"cache", TABLE(cache, BOOLEAN), ANY_FORMAT, ANY_VALUE},
	{"format", TABLE(format, EXACT_WORD), ANY_FORMAT, ANY_VALUE, .words = format_names},
	{"encoding", TABLE(encoding, ENCODING), ANY_FORMAT, ANY_VALUE},
	{"invalid_bytes", TABLE(invalid_bytes, WORD), NOT_BINARY, ANY_VALUE, WORDS("error", "replace")},
	{"delimiter", TABLE(delimiter, STRING), DELIMITED, ANY_VALUE},
	{"quote", TABLE(quote, STRING), CSV_ONLY, ANY_VALUE},
	{"escape", TABLE(escape, STRING), CSV_ONLY, ANY_VALUE},
	{"backslash_escapes", TABLE(backslash_escapes, BOOLEAN), CSV_ONLY, "false"},
	{"formula_text", TABLE(formula_text, BOOLEAN), DELIMITED, "false"},
	{"stray_quotes", TABLE(stray_quotes, WORD), CSV_ONLY, ANY_VALUE,
	 WORDS("keep", "warn", "copy", "error", "literal")},
	{"null", TABLE(null_marker, STRING), NOT_JSON, ANY_VALUE},
	{"default", TABLE(default_marker, STRING), DELIMITED, NULL},
	{"comment", TABLE(comment, STRING), NOT_BINARY, NULL},
	{"log_format", TABLE(log_format, STRING), ONLY(LOG), NULL},
	{"json_root", TABLE(json_root, STRING), ONLY(JSON), NULL},
	{"width_unit", TABLE(width_unit, WORD), ONLY(FIXED), NULL, WORDS("characters", "bytes")},
	{"max_record_size", TABLE(max_record_size, SIZE), ANY_FORMAT, ANY_VALUE},
	{"header", TABLE(header, HEADER), ANY_FORMAT, ANY_VALUE},
	{"repeated_header", TABLE(repeated_header, WORD), NOT_JSON, "keep", WORDS("drop", "keep")},
	{"skip", TABLE(skip, COUNT), NOT_BINARY, "0"},
	{"skip_after_header", TABLE(skip_after_header, COUNT), DELIMITED, "0"},
	{"row_names", TABLE(row_names, BOOLEAN), DELIMITED, "false"},
	{"skip_footer", TABLE(skip_footer, COUNT), NOT_BINARY, "0"},
	{"footer_notes", TABLE(footer_notes, BOOLEAN), DELIMITED, "false"},
	{"footer_labels", TABLE(footer_labels, STRING_OR_STRINGS), DELIMITED, "{}"},
	{"unfinished_line", TABLE(unfinished_line, WORD), NOT_BINARY, ANY_VALUE, WORDS("read", "skip")},
	{"trailing_delimiter", TABLE(trailing_delimiter, BOOLEAN), DELIMITED, "false"},
	{"ignore_trailing_empty", TABLE(ignore_trailing_empty, BOOLEAN), DELIMITED, NULL},
	{"ignore_control_z", TABLE(ignore_control_z, BOOLEAN), DELIMITED, NULL},
	{"skip_empty_rows", TABLE(skip_empty_rows, BOOLEAN), DELIMITED | ONLY(FIXED), "false"},
	{"null_padding", TABLE(null_padding, BOOLEAN), NOT_JSON, ANY_VALUE},
	{"ignore_extra_fields", TABLE(ignore_extra_fields, BOOLEAN), NOT_JSON, ANY_VALUE},
	{"on_error", TABLE(on_error, WORD), ANY_FORMAT, ANY_VALUE, WORDS("stop", "ignore", "set_null")},
	{"log_verbosity", TABLE(log_verbosity, WORD), ANY_FORMAT, ANY_VALUE,
	 WORDS("default", "verbose", "silent")},
	{"reject_limit", TABLE(reject_limit, POSITIVE), ANY_FORMAT, ANY_VALUE},
	{"force_not_null", BOTH(force_not_null, BOOLEAN), ANY_FORMAT, "false"},
	{"force_null", BOTH(force_null, BOOLEAN), ANY_FORMAT, "false"},
	{"null_values", BOTH(null_values, STRINGS), NOT_BINARY, "{}"},
	{"trim", BOTH(trim, BOOLEAN), NOT_BINARY, "false"},
	{"decimal_separator", BOTH(decimal_separator, STRING), NOT_BINARY, ".", .group = SF_NUMBERS},
	{"thousands_separator", BOTH(thousands_separator, STRING), NOT_BINARY, "", .group = SF_NUMBERS},
	{"currency", BOTH(currency, STRING_OR_STRINGS), NOT_BINARY, "{}", .group = SF_NUMBERS},
	{"percent", BOTH(percent, WORD), NOT_BINARY, "none", WORDS("none", "number", "fraction"),
	 .group = SF_NUMBERS},
	{"negative_parentheses", BOTH(negative_parentheses, BOOLEAN), NOT_BINARY, "false",
	 .group = SF_NUMBERS},
	{"trailing_minus", BOTH(trailing_minus, BOOLEAN), NOT_BINARY, "false", .group = SF_NUMBERS},
	{"unicode_minus", BOTH(unicode_minus, BOOLEAN), NOT_BINARY, NULL, .group = SF_NUMBERS},
	{"true_values", BOTH(true_values, STRING_OR_STRINGS), NOT_BINARY, "{}", .group = SF_BOOLEANS},
	{"false_values", BOTH(false_values, STRING_OR_STRINGS), NOT_BINARY, "{}", .group = SF_BOOLEANS},
	{"date_format", BOTH(date_format, STRING), NOT_BINARY, NULL, .group = SF_DATES},
	{"timestamp_format", BOTH(timestamp_format, STRING), NOT_BINARY, NULL, .group = SF_TIMESTAMPS},
	{"timezone", BOTH(timezone, STRING), NOT_BINARY, ANY_VALUE, .group = SF_ZONED},
	{"header_name", COLUMN(header_name, STRING), ANY_FORMAT, ANY_VALUE},
	{"optional", COLUMN(optional, BOOLEAN), ANY_FORMAT, ANY_VALUE},
	{"missing_value", COLUMN(missing_value, STRING), WRITABLE, ANY_VALUE},
	{"added", COLUMN(added, BOOLEAN), WRITABLE, ANY_VALUE},
	{"written_name", COLUMN(written_name, STRING), WRITABLE, ANY_VALUE},
	{"json_path", COLUMN(json_path, STRING), ONLY(JSON), NULL},
	{"position", COLUMN(position, POSITIVE), ONLY(FIXED), NULL},
	{"width", COLUMN(width, POSITIVE), ONLY(FIXED), NULL},
	{"implied_decimals", COLUMN(implied_decimals, COUNT), ONLY(FIXED), NULL},
	{"metadata", COLUMN(source, WORD), ANY_FORMAT, ANY_VALUE,
	 WORDS("", "filename", "line_number", "partition", "modified", "size", "member")},

	{"directory", SERVER(directory, STRING), .role = ROLE_PG_READ_SERVER_FILES},
	{"cache", SERVER(cache, BOOLEAN)},
	{"endpoint", SERVER(endpoint, STRING), .role = ROLE_PG_READ_SERVER_FILES},
	{"region", SERVER(region, STRING), .role = ROLE_PG_READ_SERVER_FILES},
	{"ca_file", SERVER(ca_file, STRING), .role = ROLE_PG_READ_SERVER_FILES},
	{"credential_command", SERVER(credential_command, STRING),
	 .role = ROLE_PG_EXECUTE_SERVER_PROGRAM},

	{"access_key_id", MAPPING(access_key_id, STRING)},
	{"secret_access_key", MAPPING(secret_access_key, STRING)},
	{"session_token", MAPPING(session_token, STRING)},

	{"key", LOAD(key, STRING_OR_STRINGS)},
	{"statement", LOAD(statement, STRING)},
	{"on_error", LOAD(keeps_rejects, WORD), WORDS("stop", "reject")},
	{"on_change", LOAD(on_change, WORD), WORDS("error", "skip", "reload", "replace")},
	{"on_new_field", LOAD(on_new_field, WORD), WORDS("error", "ignore", "add")},
	{"on_file_error", LOAD(skips_files, WORD), WORDS("stop", "skip")},
	{"dry_run", LOAD(dry_run, BOOLEAN)},
	{"ledger", LOAD(ledger, STRING)},
	{"rejects", LOAD(rejects, STRING)},
	{"max_files", LOAD(max_files, COUNT)},
	{"reject_limit", LOAD(reject_limit, COUNT)},
	{"settle_time", UNREAD(LOAD)},
	{"share", LOAD(share, BOOLEAN)},

	/* The server's COPY reads those that it has. */
	{"format", EXPORT(format, EXACT_WORD), .words = format_names},
	{"delimiter", UNREAD(EXPORT)},
	{"null", UNREAD(EXPORT)},
	{"header", UNREAD(EXPORT)},
	{"quote", UNREAD(EXPORT)},
	{"escape", UNREAD(EXPORT)},
	{"force_quote", UNREAD(EXPORT)},
	{"encoding", UNREAD(EXPORT)},
	{"server", EXPORT(server, STRING)},
	{"escape_formulas", EXPORT(escape_formulas, BOOLEAN)},
	{"byte_order_mark", EXPORT(byte_order_mark, BOOLEAN)},

	/* Inference takes a table's options too. */
	{"sample_rows", INFERENCE(sample_rows, POSITIVE)},
	{"all_text", INFERENCE(all_text, BOOLEAN)},
	{"flatten", INFERENCE(flatten, BOOLEAN)},
	{"types", INFERENCE(types, STRING)},
	{"add_filename", UNREAD(INFERENCE)},
	{"add_line_number", UNREAD(INFERENCE)},
	{0}};
/* NOLINTEND(bugprone-sizeof-expression) */

/* Returns the value of the option format that stands for a format. */
const char *
sf_format_name(SfFormatKind format)
{
	return format_names[format];
}

/* A hint at what was meant by a name that a table or a column does not take, or NULL. */
static const char *
suggest_option(const char *name, SfOptionPlace place)
{
	const char *nearest = NULL;
	int len = (int) strlen(name);
	int least = Min(len / 2, 4) + 1;

	for (const SfOption *option = sf_all_options; option->name != NULL && len < NAMEDATALEN;
		 option++)
	{
		int distance =
			varstr_levenshtein(name, len, option->name, (int) strlen(option->name), 1, 1, 1, true);

		if (distance == 0 && (option->place & SF_ON_VALUES))
			return psprintf("It is an option of a %s.", place == SF_ON_TABLE ? "column" : "table");
		if (distance < least && (option->place & place))
		{
			nearest = option->name;
			least = distance;
		}
	}
	return nearest ? psprintf("Perhaps you meant the option \"%s\".", nearest) : NULL;
}

/* A hint that names all the options of a place that has only a few. */
static const char *
list_options(SfOptionPlace place)
{
	const char *subject = place == SF_ON_SERVER    ? "A server"
						  : place == SF_ON_MAPPING ? "A user mapping"
						  : place == SF_ON_LOAD    ? "A load"
						  : place == SF_ON_EXPORT  ? "An export"
												   : "Inference";
	StringInfo others = makeStringInfo();
	const char *last = NULL;

	for (const SfOption *option = sf_all_options; option->name != NULL; option++)
	{
		if (option->place != place)
			continue;
		if (last != NULL)
			appendStringInfo(others, "%s%s", others->len > 0 ? ", " : "", last);
		last = option->name;
	}
	return psprintf("%s takes %s and %s.", subject, others->data, last);
}

/* Returns the option of this name that a place takes. If there is none, NULL or an error. */
const SfOption *
sf_find_option(const char *name, SfOptionPlace place, bool missing_ok)
{
	const char *hint;

	for (const SfOption *option = sf_all_options; option->name != NULL; option++)
		if ((option->place & place) && strcmp(option->name, name) == 0)
			return option;
	if (missing_ok)
		return NULL;
	hint = place & SF_ON_VALUES ? suggest_option(name, place) : list_options(place);
	ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME), errmsg("invalid option \"%s\"", name),
					hint ? errhint("%s", hint) : 0));
}
