/*
 * index.c
 *		Opens a table's index.
 */
#include "postgres.h"

#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/rel.h"

#include "format/reader.h"
#include "index/index.h"

/* Returns the class of a column's keys, or SF_CLASS_NONE if the index does not summarize it. */
SfTypeClass
sf_index_class_of_column(Relation relation, const SfOptions *options, int column)
{
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), column);
	const SfColumnOptions *own = &options->columns[column];
	bool is_field = own->source == SF_SOURCE_FIELD;

	/* A file's time and size come from its listing, which may be older than the entry. */
	if (own->source == SF_SOURCE_NOTHING || own->source == SF_SOURCE_MODIFIED ||
		own->source == SF_SOURCE_SIZE || (is_field && sf_format_of(options)->binary_fields))
		return SF_CLASS_NONE;
	return sf_type_of(attribute->atttypid)->key_class;
}

/* Returns whether skipping a row could change what a default gives in the rows after it. */
bool
sf_has_volatile_default(Relation relation, const SfOptions *options)
{
	for (int i = 0; i < options->ncolumns; i++)
		if (options->columns[i].has_default &&
			contain_volatile_functions(build_column_default(relation, i + 1)))
			return true;
	return false;
}

/* Returns as much of an index as tests on blocks need, whether or not the table has one. */
SfIndex *
sf_index_describe(Relation relation, const SfOptions *options)
{
	SfIndex *index = palloc(sizeof(SfIndex));

	*index = (SfIndex){.relid = RelationGetRelid(relation),
					   .options = options,
					   .classes = palloc(options->ncolumns * sizeof(SfTypeClass))};
	for (int i = 0; i < options->ncolumns; i++)
		index->classes[i] = sf_index_class_of_column(relation, options, i);
	return index;
}

/* Returns a table's index, or NULL if it has none. A writer passes no snapshot. */
SfIndex *
sf_index_open(Relation relation, const SfOptions *options, Snapshot snapshot)
{
	Bitmapset *lookup_columns;
	SfIndex *index;

	if (options->filename == NULL || options->root.pinned != NULL ||
		!sf_storage_find_index(RelationGetRelid(relation), snapshot, &lookup_columns))
		return NULL;
	index = sf_index_describe(relation, options);
	index->snapshot = snapshot;
	index->lookup_columns = lookup_columns;
	index->definition = sf_hash_definition(relation, options, lookup_columns);
	return index;
}

/* Returns the name under which a file's entry is stored. */
SfFileId
sf_index_file_id(const SfIndex *index, const char *path)
{
	return (SfFileId){index->relid, sf_hash_path(&index->options->root, path)};
}
