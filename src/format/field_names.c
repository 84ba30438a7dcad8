/*
 * field_names.c
 *		The names that a file gives its fields, and which of them a table takes.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "common/printable.h"
#include "format/delimited.h"
#include "format/field_names.h"
#include "format/header_fields.h"
#include "format/json_columns.h"

typedef struct Visit
{
	SfReader *reader;
	SfFieldVisitor visitor;
	void *argument;
	StringInfoData name;
} Visit;

/* Returns whether a table's files have a header of names, or keys. */
bool
sf_names_its_fields(const SfOptions *options)
{
	return options->format == SF_FORMAT_JSON ||
		   (sf_format_of(options)->delimited && options->header_has_names);
}

static void
visit_name(Visit *visit, const char *name, size_t len, int column)
{
	resetStringInfo(&visit->name);
	sf_append_printable(&visit->name, name, len);
	visit->visitor(visit->argument, visit->name.data, column);
}

static void
visit_header(Visit *visit)
{
	SfReader *reader = visit->reader;
	SfHeader header;

	if (reader->finished || reader->window->split.nrecords == 0)
		return;
	header = sf_read_names(reader);
	for (uint32 field = 0; field < header.count; field++)
	{
		CHECK_FOR_INTERRUPTS();
		visit_name(visit, header.names[field].text, header.names[field].len,
				   sf_column_of_field(reader, field));
	}
}

/* Returns the first column that takes a key of the record, or something below it; or -1. */
static int
column_of_key(const SfJsonColumns *columns, int ncolumns, int node)
{
	for (int i = 0; i < ncolumns; i++)
	{
		int own = columns->columns[i].node;

		while (own > SF_JSON_ROOT && columns->tree->nodes[own].key.parent != SF_JSON_ROOT)
			own = columns->tree->nodes[own].key.parent;
		if (own == SF_JSON_ROOT ||
			(node != SF_JSON_NO_NODE &&
			 (own == node || list_member_int(columns->columns[i].other_nodes, node))))
			return i;
	}
	return -1;
}

/* Visits the keys of a valid record. */
static void
visit_record(Visit *visit, const SfJsonColumns *columns, const char *p, const char *end,
			 StringInfo key)
{
	const SfJsonEncoder *encoder = columns->tree->encoder;
	SfJsonItem item = {.end = sf_json_skip_spaces(p, end)};
	bool is_object = item.end < end && *item.end == '{';

	while (is_object && sf_next_json_item(&item, true, end))
	{
		const char *start = item.key;

		p = item.key_end;
		resetStringInfo(key);
		enlargeStringInfo(key, (int) (p - start) + SF_PADDING);
		if (sf_json_check_escapes(encoder, start + 1, p - 1) == SF_JSON_ESCAPES_GOOD)
			key->len = (int) (sf_json_unescape(encoder, start + 1, p - 1, key->data) - key->data);
		else
			appendBinaryStringInfo(key, start + 1, (int) (p - start) - 2);
		visit_name(visit, key->data, key->len,
				   column_of_key(columns, visit->reader->options->ncolumns,
								 sf_json_find(columns->tree, SF_JSON_ROOT, key->data, key->len)));
	}
}

static void
visit_keys(Visit *visit)
{
	SfReader *reader = visit->reader;
	SfJsonColumns columns = sf_json_columns_create(reader, true);
	StringInfo key = makeStringInfo();

	while (sf_reader_next(reader))
		for (int row = 0; row < reader->nrows; row++)
		{
			size_t len;
			const char *record = sf_reader_record(reader, (SfRow) row, &len);

			CHECK_FOR_INTERRUPTS();
			visit_record(visit, &columns, record, record + len, key);
		}
}

/*
 * Hands a visitor each name in the header of a file, or of each member of a zip; or each key of
 * each JSON record. This uses up a new reader, whose options must have no skip_after_header.
 */
void
sf_visit_field_names(SfReader *reader, const char *path, SfFieldVisitor visitor, void *argument)
{
	static const SfFormat header_only = {.delimited = true, .begin = sf_begin_delimited_header};
	Visit visit = {.reader = reader, .visitor = visitor, .argument = argument};

	initStringInfo(&visit.name);
	reader->checks_all = true;
	if (reader->format->delimited)
		reader->format = &header_only;
	sf_reader_open(reader, path);
	if (reader->format != &header_only)
		visit_keys(&visit);
	else
		for (visit_header(&visit); sf_input_next_member(reader->input); visit_header(&visit))
			sf_reader_begin(reader);
	sf_reader_close(reader);
}
