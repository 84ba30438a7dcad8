/*
 * target.c
 *		A foreign table that is being inserted into: its records, its folders and its files.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "mb/pg_wchar.h"
#include "utils/rel.h"

#include "write/pattern.h"
#include "write/table_options.h"
#include "write/target.h"

/* What Hive, Spark and our scans take for NULL in a folder's name. */
#define NULL_FOLDER_VALUE "__HIVE_DEFAULT_PARTITION__"

typedef struct SfPartitionKey
{
	int index;
	SfText prefix; /* the encoded key, and an equals sign */
	SfPrinter printer;
} SfPartitionKey;

/*
 * Returns whether a byte stands for itself in a folder's name. A leading dot or underscore would
 * hide the folder, or spell NULL. File systems expect names to be UTF-8.
 */
static bool
is_safe_in_name(char c, bool is_first)
{
	if (IS_HIGHBIT_SET(c))
		return GetDatabaseEncoding() == PG_UTF8;
	return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' ||
		   (!is_first && (c == '.' || c == '_'));
}

/*
 * Appends a key or a value with %XX for unsafe bytes, or enough of it to show that it is too long.
 */
static void
append_encoded(StringInfo out, SfText text)
{
	for (int i = 0; i < Min(text.len, NAME_MAX + 1); i++)
	{
		if (is_safe_in_name(text.data[i], i == 0))
			appendStringInfoCharMacro(out, text.data[i]);
		else
			appendStringInfo(out, "%%%02X", (uint8) text.data[i]);
	}
}

static void
add_partition_key(SfTarget *target, int index)
{
	const SfColumnOptions *column = &target->options->columns[index];
	SfPartitionKey *key = &target->keys[target->destination.depth++];
	StringInfo prefix = makeStringInfo();

	append_encoded(prefix, sf_text_from_string(column->header_name));
	appendStringInfoChar(prefix, '=');
	key->index = index;
	key->prefix = sf_text_from_string(prefix->data);
	sf_printer_init(&key->printer, column->type, true);
}

/*
 * Keeps the places of the dropped columns that come next, as NULLs. Returns the field after them.
 */
static int
add_dropped_fields(const SfOptions *options, SfWrittenColumn *fields, int next)
{
	for (int end = sf_skip_dropped_fields(options, next); next < end; next++)
		fields[next] =
			(SfWrittenColumn){.index = options->ncolumns, .type = TEXTOID, .name = "dropped"};
	return next;
}

/* Sorts the columns into fields, partition keys and those that a scan derives from the file. */
static void
add_columns(SfTarget *target)
{
	const SfOptions *options = target->options;
	SfWriteOptions write = sf_write_options_of(options);
	SfWrittenColumn *fields = palloc(
		sizeof(SfWrittenColumn) * (options->ncolumns + bms_num_members(options->dropped_fields)));
	int nfields = add_dropped_fields(options, fields, 0);

	target->keys = palloc(sizeof(SfPartitionKey) * options->ncolumns);
	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];

		if (column->source == SF_SOURCE_FIELD)
			fields[nfields++] = (SfWrittenColumn){
				.index = i, .type = column->type, .name = sf_written_name(column)};
		else if (column->source == SF_SOURCE_PARTITION)
			add_partition_key(target, i);
		else if (column->source != SF_SOURCE_NOTHING)
			target->derived = lappend_int(target->derived, i);
		nfields = add_dropped_fields(options, fields, nfields);
	}
	if (options->dropped_fields != NULL)
		target->padded_nulls = memset(palloc(options->ncolumns + 1), true, options->ncolumns + 1);
	target->writer = sf_writer_create(&write, fields, nfields);
}

/* Spells out all that decides where a table's rows go and what their bytes are. */
static char *
definition_of(Relation relation, const SfOptions *options)
{
	StringInfo text = makeStringInfo();

	appendStringInfo(text, "%u %s %s", RelationGetRelid(relation), nodeToString(options->given),
					 options->root.directory != NULL ? options->root.directory : "");
	for (int i = 0; i < options->ncolumns; i++)
		appendStringInfo(text, " %u %s %s", options->columns[i].type,
						 nodeToString(makeString(options->columns[i].name)),
						 nodeToString(options->columns[i].given));
	return text->data;
}

/* Checks that a table can be written, and prepares it in the current memory context. */
SfTarget *
sf_target_create(Relation relation, Oid user)
{
	SfTarget *target = palloc0(sizeof(SfTarget));

	target->options = sf_options_for_user(relation, user);
	if (target->options->write_to == NULL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("cannot insert into foreign table \"%s\"",
							   RelationGetRelationName(relation)),
						errhint("Set its option write_to.")));
	sf_check_writable(relation, target->options);
	target->destination = sf_destination_of(target->options);
	target->destination.definition = definition_of(relation, target->options);
	add_columns(target);
	sf_check_may_match(target->options->filename, &target->destination, target->destination.depth);
	return target;
}

/* Appends the name=value folders of a row, each with its slash. It allocates for each row. */
void
sf_target_append_folder(SfTarget *target, TupleTableSlot *slot, StringInfo out)
{
	for (int i = 0; i < target->destination.depth; i++)
	{
		SfPartitionKey *key = &target->keys[i];
		char room[SF_NUMERIC_ROOM];
		int start = out->len;
		bool is_null;
		Datum value = slot_getattr(slot, key->index + 1, &is_null);

		appendBinaryStringInfo(out, key->prefix.data, key->prefix.len);
		if (is_null)
			appendStringInfoString(out, NULL_FOLDER_VALUE);
		else
			append_encoded(out, sf_print(&key->printer, value, room));
		if (out->len - start > NAME_MAX)
			ereport(ERROR,
					(errcode(ERRCODE_NAME_TOO_LONG),
					 errmsg("value of partition column \"%s\" is too long for a folder's name",
							target->options->columns[key->index].name),
					 errdetail("The encoded name and value can have %d bytes.", NAME_MAX)));
		appendStringInfoChar(out, '/');
	}
}

/* Returns the folders of a row whose partition columns are all NULL. */
char *
sf_target_null_folder(const SfTarget *target)
{
	StringInfo folder = makeStringInfo();

	for (int i = 0; i < target->destination.depth; i++)
		appendStringInfo(folder, "%s" NULL_FOLDER_VALUE "/", target->keys[i].prefix.data);
	return folder->data;
}

/* Refuses a value that would be lost, because a scan takes the column from the file itself. */
static void
check_derived_columns(const SfTarget *target, const TupleTableSlot *slot)
{
	ListCell *cell;

	foreach (cell, target->derived)
		if (!slot->tts_isnull[lfirst_int(cell)])
			ereport(ERROR, (errcode(ERRCODE_GENERATED_ALWAYS),
							errmsg("cannot insert a value into metadata column \"%s\"",
								   target->options->columns[lfirst_int(cell)].name),
							errhint("Leave the column out, or give NULL for it.")));
}

/* Refuses a record that a scan would. That measures it in the server encoding. */
static void
check_record_size(const SfTarget *target, const char *record, int len)
{
	const SfWriter *writer = target->writer;
	int limit = target->options->max_record_size;

	if (writer->transcodes && len > limit / MAX_CONVERSION_GROWTH &&
		writer->options.format != SF_FORMAT_BINARY)
	{
		const char *converted = pg_any_to_server(record, len, writer->options.encoding);

		len = converted != record ? (int) strlen(converted) : len;
	}
	if (len > limit)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("record of %d bytes is longer than max_record_size", len),
						errhint("Raise the table's option max_record_size.")));
}

/* Appends a row's record. */
void
sf_target_append_record(SfTarget *target, TupleTableSlot *slot, StringInfo out)
{
	int start = out->len;

	if (target->padded_nulls == NULL)
		sf_writer_add_row(target->writer, slot, out);
	else
	{
		slot_getallattrs(slot);
		memcpy(target->padded_nulls, slot->tts_isnull, target->options->ncolumns);
		sf_writer_add_values(target->writer, slot->tts_values, target->padded_nulls, out);
	}
	check_derived_columns(target, slot);
	check_record_size(target, out->data + start, out->len - start);
}

/* Begins a new file in a folder that sf_target_append_folder has named. */
SfOutput *
sf_target_open_file(SfTarget *target, const char *folder)
{
	SfNewFile *file;

	if (target->kept == NULL)
		target->kept = sf_keep_destination(&target->destination);
	file = sf_new_file(target->kept, folder);
	sf_check_matches(target->options->filename, file);
	return sf_output_open(file, target->writer);
}
