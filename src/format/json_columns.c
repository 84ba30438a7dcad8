/*
 * json_columns.c
 *		Which value of a JSON record each column takes, and in what form.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "format/json_columns.h"
#include "format/recode.h"

/* SfJsonEncoder's encode. The argument is an SfRecoder, or NULL to write UTF-8. */
static int
encode_character(void *argument, uint32 code_point, char *out)
{
	unsigned char utf8[MAX_MULTIBYTE_CHAR_LEN];
	int len = pg_utf_mblen(unicode_to_utf8(code_point, utf8));

	if (argument != NULL)
		return sf_recode_character(argument, (char *) utf8, len, out);
	memcpy(out, utf8, len);
	return len;
}

/* An encoder that writes the server encoding, in the current memory context. */
SfJsonEncoder *
sf_json_encoder_create(const SfOptions *options)
{
	SfJsonEncoder *encoder = palloc0(sizeof(SfJsonEncoder));
	int encoding = GetDatabaseEncoding();

	encoder->encode = encode_character;
	if (encoding != PG_UTF8 && encoding != PG_SQL_ASCII)
	{
		encoder->argument = palloc(sizeof(SfRecoder));
		sf_recoder_init(encoder->argument, PG_UTF8, encoding, CurrentMemoryContext);
	}
	if (options->invalid_bytes == SF_INVALID_REPLACE)
		encoder->replacement = encoding == PG_UTF8 ? "\xef\xbf\xbd" : "?";
	return encoder;
}

/* Is it json or jsonb, or a domain over one of them? */
static bool
is_json_type(Oid type)
{
	type = getBaseType(type);
	return type == JSONOID || type == JSONBOID;
}

/* Chooses the form of a column's fields by its type. */
static void
choose_target(SfJsonColumn *column, Oid type, const SfJsonEncoder *encoder)
{
	Oid element = OidIsValid(type) ? get_base_element_type(type) : InvalidOid;

	column->style.encoder = encoder;
	if (OidIsValid(element))
	{
		int16 len;
		bool by_value;
		char alignment;
		Oid parameter;
		Oid function;

		get_type_io_data(element, IOFunc_input, &len, &by_value, &alignment,
						 &column->style.delimiter, &parameter, &function);
		column->style.json_elements = is_json_type(element);
		column->target = SF_TARGET_ARRAY;
	}
	else if (OidIsValid(type) && is_json_type(type))
		column->target = SF_TARGET_JSON;
}

/* Adds the keys of a valid json_path to the tree, and returns the last one's node. */
static int
add_path(SfJsonTree *tree, const char *path)
{
	SfJsonStep *steps = palloc(sizeof(SfJsonStep) * strlen(path));
	int nsteps = sf_json_parse_path(path, steps);
	int node = SF_JSON_ROOT;

	for (int i = 0; i < nsteps; i++)
	{
		char *key = palloc(steps[i].len);
		uint32 len = 0;

		for (uint32 at = 0; at < steps[i].len; at++)
		{
			at += steps[i].quoted && steps[i].key[at] == '\\';
			key[len++] = steps[i].key[at];
		}
		node = sf_json_tree_add(tree, node, key, len);
	}
	pfree(steps);
	return node;
}

/* The path of a key below another path, as add_path reads it. */
char *
sf_extend_json_path(const char *path, const char *key)
{
	StringInfoData result;

	if (*key != '\0' && strpbrk(key, ".[]\"* ") == NULL)
		return psprintf("%s.%s", path, key);
	initStringInfo(&result);
	appendStringInfo(&result, "%s.\"", path);
	for (; *key != '\0'; key++)
		appendStringInfo(&result, *key == '"' || *key == '\\' ? "\\%c" : "%c", *key);
	appendStringInfoChar(&result, '"');
	return result.data;
}

/* Adds a column's path, or else each of its names, to the tree. */
static void
add_column(SfJsonTree *tree, const SfColumnOptions *options, SfJsonColumn *column)
{
	List *nodes = NIL;
	ListCell *cell;

	if (options->json_path != NULL)
		nodes = list_make1_int(add_path(tree, options->json_path));
	else
		foreach (cell, options->header_names)
			nodes = lappend_int(
				nodes, sf_json_tree_add(tree, SF_JSON_ROOT, lfirst(cell), strlen(lfirst(cell))));

	foreach (cell, nodes)
		tree->nodes[lfirst_int(cell)].is_read = true;
	column->node = linitial_int(nodes);
	column->other_nodes = list_delete_first(nodes);
	choose_target(column, options->type, tree->encoder);
}

/* A tree of just the root. */
static SfJsonTree *
create_tree(const SfOptions *options, size_t nnodes, size_t longest)
{
	return sf_json_tree_init(palloc0(sf_json_tree_size(nnodes, longest) + SF_PADDING), nnodes,
							 longest, sf_json_encoder_create(options));
}

/* The tree of json_root. */
static SfJsonTree *
create_root_tree(const SfOptions *options)
{
	int nsteps = sf_json_parse_path(options->json_root, NULL);
	SfJsonTree *tree = create_tree(options, nsteps + 1, strlen(options->json_root));

	add_path(tree, options->json_root);
	return tree;
}

/* A tree with room for the keys of all columns. */
static SfJsonTree *
create_column_tree(const SfOptions *options)
{
	size_t nnodes = 1;
	size_t longest = 0;

	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];
		const char *path = column->json_path;

		nnodes += path ? sf_json_parse_path(path, NULL) : list_length(column->header_names);
		longest = Max(longest, strlen(path ? path : column->header_name));
	}
	return create_tree(options, nnodes, longest);
}

/* Prepares all columns, or those that the caller uses, in the current memory context. */
SfJsonColumns
sf_json_columns_create(const SfReader *reader, bool all)
{
	const SfOptions *options = reader->options;
	SfJsonColumns result = {.tree = create_column_tree(options),
							.root = options->json_root != NULL ? create_root_tree(options) : NULL,
							.names = SF_NEW_SCRATCH,
							.columns = palloc0(sizeof(SfJsonColumn) * options->ncolumns)};

	/* Inference, which has no columns yet, is shown every array. */
	result.has_subscripts = options->ncolumns == 0;
	for (int i = 0; i < options->ncolumns; i++)
	{
		const SfColumnOptions *column = &options->columns[i];

		result.columns[i].node = SF_JSON_NO_NODE;
		if (column->source != SF_SOURCE_FIELD)
			continue;
		result.takes_record |= column->json_path != NULL && strcmp(column->json_path, "$") == 0;
		result.has_subscripts |=
			column->json_path != NULL && strncmp(column->json_path, "$[", 2) == 0;
		if (all || !reader->unused[i])
			add_column(result.tree, column, &result.columns[i]);
	}
	return result;
}

/* The end of the valid string at p, or NULL if there is none. */
static const char *
name_end(const char *p, const char *end)
{
	SfJsonScan scan = {0};

	return p < end && *p == '"' && sf_json_scan_value(&scan, p, end - p) == SF_JSON_ENDED &&
				   sf_json_escapes_are_valid(p + 1, p + scan.len - 1)
			   ? p + scan.len
			   : NULL;
}

/*
 * Takes a file's first record for the names of the elements of the others, if it is an array of
 * strings that has the key of some column. Returns whether it is.
 */
bool
sf_json_take_names(const SfReader *reader, SfJsonColumns *wanted, const char *text, size_t len)
{
	const char *end = text + len;
	const char *p = text;
	size_t nodes_size = sizeof(int) * (len / strlen("\"\","));
	bool has_column = false;
	size_t count = 0;
	int *nodes;

	if (*text != '[' || wanted->has_subscripts || len > (size_t) reader->options->max_record_size ||
		len > MaxAllocSize / 4)
		return false;
	if (wanted->all_keys == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(wanted->names.context);

		wanted->all_keys = sf_json_columns_create(reader, true).tree;
		MemoryContextSwitchTo(outer);
	}
	wanted->names_len = 0;
	nodes = (int *) sf_scratch_reserve(&wanted->names, nodes_size + len);
	do
	{
		const char *name = sf_json_skip_spaces(p + 1, end);

		if ((p = name_end(name, end)) == NULL)
			return false;
		has_column |= sf_json_find_escaped(wanted->all_keys, SF_JSON_ROOT, name + 1,
										   p - name - 2) != SF_JSON_NO_NODE;
		nodes[count++] = sf_json_find_escaped(wanted->tree, SF_JSON_ROOT, name + 1, p - name - 2);
		p = sf_json_skip_spaces(p, end);
	} while (p < end && *p == ',');

	if (!has_column || p + 1 != end || *p != ']')
		return false;
	wanted->names_text = memcpy(wanted->names.data + nodes_size, text, len);
	wanted->names_len = len;
	wanted->elements = (SfJsonElements){nodes, count};
	return true;
}
