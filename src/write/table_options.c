/*
 * table_options.c
 *		Whether a table with write_to would read back what is written through it.
 *
 * The table of options says which are allowed, and a new one is not until someone has thought of
 * it. A validator sees the table's options but not its columns, so each INSERT checks again.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "utils/rel.h"

#include "common/binary_encoding.h"
#include "store/hidden_names.h"
#include "write/compress.h"
#include "write/pattern.h"
#include "write/redirection.h"
#include "write/table_options.h"

/* Refuses an option of the table, or of a column if one is named. */
static void
refuse_option(const char *name, const char *column, const char *reason)
{
	ereport(ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 column != NULL ? errmsg("option \"%s\" of column \"%s\" cannot be used with write_to",
									 name, column)
							: errmsg("option \"%s\" cannot be used with write_to", name),
			 errdetail_internal("%s", reason)));
}

/* May an option have this value beside write_to? */
static bool
is_allowed(DefElem *given)
{
	const SfOption *option = sf_find_option(given->defname, SF_ON_VALUES, false);

	if (option->writable == NULL || strcmp(option->writable, SF_ANY_VALUE) == 0)
		return option->writable != NULL;
	return pg_strcasecmp(option->writable, option->type != SF_OPTION_BOOLEAN ? defGetString(given)
										   : defGetBoolean(given)            ? "true"
																			 : "false") == 0;
}

/* Refuses any option that is not allowed. */
static void
check_names(List *options, const char *column)
{
	ListCell *cell;

	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (!is_allowed(option))
			refuse_option(option->defname, column,
						  "Rows that are written might not read back the same.");
	}
}

/*
 * Returns whether a NULL marker of text format would take the delimiter with it, or end the data.
 */
static bool
has_bad_backslash(const char *marker)
{
	for (const char *p = marker; (p = strchr(p, '\\')) != NULL; p += 2)
		if (p[1] == '\0' || p[1] == '.')
			return true;
	return false;
}

/* Refuses the dialects that can be read but not written. */
static void
check_dialect(const SfOptions *options)
{
	if (strlen(options->delimiter) != 1)
		refuse_option("delimiter", NULL, "Only a delimiter of one byte can be written.");
	if (options->format == SF_FORMAT_CSV && strcspn(options->quote, "\r\n") == 0)
		refuse_option("quote", NULL, "The quote cannot be empty or a line break.");
	if (strpbrk(options->escape, "\r\n") != NULL)
		refuse_option("escape", NULL, "The escape cannot be a line break.");
	if (options->format == SF_FORMAT_TEXT && has_bad_backslash(options->null_marker))
		refuse_option("null", NULL, "The marker cannot end in a backslash or hold \\. in text.");
	if (options->header_count > 1)
		refuse_option("header", NULL, "Only a header of one record can be written.");
}

/* Refuses the encodings that cannot be written. */
static void
check_encoding(const SfOptions *options)
{
	if (!options->encoding_given)
		return;
	if (!PG_VALID_ENCODING(options->encoding))
		refuse_option("encoding", NULL, "UTF-16 cannot be written.");
	if (sf_write_format(options->format) == &sf_write_json && options->encoding != PG_UTF8)
		refuse_option("encoding", NULL, "JSON is written in UTF-8.");
}

/* Refuses the value of write_to. */
static void
refuse_write_to(const SfOptions *options, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value for option \"write_to\": \"%s\"", options->write_to),
					errhint("%s", hint)));
}

/* Returns the folder part of write_to, without doubled slashes and "." folders. */
static char *
fixed_folder_of(const SfOptions *options)
{
	StringInfo folder = makeStringInfo();
	const char *part = options->write_to;

	appendStringInfoString(folder, is_absolute_path(part) ? "/" : "");
	for (const char *slash; (slash = strchr(part, '/')) != NULL; part = slash + 1)
	{
		if (strncmp(part, "../", 3) == 0)
			refuse_write_to(options, "The path cannot hold \"..\".");
		if (slash > part && strncmp(part, "./", 2) != 0)
			appendBinaryStringInfo(folder, part, (int) (slash + 1 - part));
	}
	return folder->data;
}

/* Checks write_to, and splits it into the fixed folder and the name. */
SfDestination
sf_destination_of(const SfOptions *options)
{
	const char *slash = strrchr(options->write_to, '/');
	const char *name = slash != NULL ? slash + 1 : options->write_to;
	const char *star = strchr(options->write_to, '*');

	sf_writable_store(&options->root, options->write_to);
	if (options->path == NULL)
		sf_writable_store(&options->root, options->filename);
	if (star == NULL || star < name || strchr(star + 1, '*') != NULL)
		refuse_write_to(options, "Give a path with one *, in the file's name, such as "
								 "/data/sales/part-*.csv.gz.");
	if (strlen(name) + SF_UNIQUE_NAME_LEN + SF_HIDDEN_PREFIX_SIZE > NAME_MAX ||
		strlen(options->write_to) >= MAXPGPATH)
		refuse_write_to(options, "Give a shorter name.");
	if (options->path != NULL && is_absolute_path(options->write_to))
		refuse_write_to(options, "Like path, it must be relative to the server's directory.");
	return (SfDestination){.root = options->root,
						   .folder = fixed_folder_of(options),
						   .name = name,
						   .compressor = sf_compressor_for_name(name)};
}

/* Checks all that can be checked without the columns. */
static void
check_table(const SfOptions *options)
{
	sf_write_format(options->format);
	check_names(options->given, NULL);
	check_dialect(options);
	check_encoding(options);
}

/* The validator's part: checks a table's options if write_to is among them. */
void
sf_validate_write_to(List *table_options)
{
	SfOptions *options = sf_options_parse(table_options);
	SfDestination destination;

	if (options->write_to == NULL)
		return;
	if (options->path != NULL)
		sf_hold_directories();
	check_table(options);
	destination = sf_destination_of(options);
	sf_check_may_match(options->filename, &destination, SF_ANY_DEPTH);
}

/* Returns a field's name in a header or as a key. Of several names, it is the first. */
const char *
sf_written_name(const SfColumnOptions *column)
{
	return list_length(column->header_names) > 1 ? lsecond(column->header_names)
												 : column->header_name;
}

/* Returns whether a scan would look for two columns' values under the same name. */
static bool
share_a_name(const SfOptions *options, const SfColumnOptions *a, const SfColumnOptions *b)
{
	if (a->source != b->source)
		return false;
	if (a->source == SF_SOURCE_PARTITION)
		return pg_strcasecmp(a->header_name, b->header_name) == 0;
	return a->source == SF_SOURCE_FIELD && sf_finds_by_name(options) &&
		   (strcmp(a->header_name, b->header_name) == 0 ||
			strcmp(sf_written_name(a), sf_written_name(b)) == 0);
}

static void
check_column(Relation relation, const SfOptions *options, int index)
{
	const SfColumnOptions *column = &options->columns[index];

	if (TupleDescAttr(RelationGetDescr(relation), index)->attgenerated ==
		ATTRIBUTE_GENERATED_STORED)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("stored generated column \"%s\" cannot be used with write_to",
							   column->name),
						errdetail("It has no field in the files, and would read back as NULL.")));
	if (column->source == SF_SOURCE_NOTHING)
		return;
	check_names(column->given, column->name);
	for (int i = 0; i < index; i++)
		if (share_a_name(options, column, &options->columns[i]))
			refuse_option("header_name", column->name, "Another column goes by the same name.");
}

/* Checks a table with write_to and its columns. */
void
sf_check_writable(Relation relation, const SfOptions *options)
{
	bool has_field = false;

	check_table(options);
	for (int i = 0; i < options->ncolumns; i++)
	{
		check_column(relation, options, i);
		has_field |= options->columns[i].source == SF_SOURCE_FIELD;
	}
	if (!has_field && options->header == SF_HEADER_NAMES)
		refuse_option("header", NULL, "No column takes a field, so there are no names to write.");
}

/* Returns the encoding in which a scan of the table expects its files. */
static int
encoding_of(const SfOptions *options)
{
	if (options->format == SF_FORMAT_BINARY)
		return sf_binary_encoding(options);
	return options->format == SF_FORMAT_JSON ? PG_UTF8 : options->encoding;
}

/* Returns how to write a table that sf_check_writable has passed. */
SfWriteOptions
sf_write_options_of(const SfOptions *options)
{
	SfWriteOptions write = {.format = options->format,
							.delimiter = options->delimiter[0],
							.quote = options->quote[0],
							.escape = options->escape[0],
							.null_marker = options->null_marker,
							.encoding = encoding_of(options),
							.header = options->header_count > 0,
							.must_read_back = true};

	/* Like COPY TO, the writer converts values but not punctuation. */
	if (write.encoding != GetDatabaseEncoding() &&
		IS_HIGHBIT_SET(write.delimiter | write.quote | write.escape))
		refuse_option("encoding", NULL,
					  "With a delimiter, quote or escape that is not ASCII, it must be set to the "
					  "database's encoding.");
	return write;
}
