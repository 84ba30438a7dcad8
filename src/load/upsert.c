/*
 * upsert.c
 *		The option key: the upsert, and which rows it is given.
 *
 * The statement is an INSERT ... ON CONFLICT, so triggers, privileges, policies and concurrent
 * writers meet what they would if the user had written it. Where nothing can tell, rows that the
 * screen finds to be new take the batch insert instead, and unchanged ones are not even locked.
 */
#include "postgres.h"

#include "access/genam.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/settings.h"
#include "load/load_target.h"
#include "load/upsert.h"

/* The last row so far with a key. */
typedef struct KeySlot
{
	SfBufferedRow *row;
	uint32 hash;
	char status;
} KeySlot;

/* Returns a hash of the bytes of a row's key. */
static uint32
hash_key(const SfLoad *load, const SfBufferedRow *row)
{
	uint32 hash = 0;

	for (int i = -1; (i = bms_next_member(load->statement->key, i)) >= 0;)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(load->source), i);

		hash =
			hash_combine(hash, datum_image_hash(row->values[i], column->attbyval, column->attlen));
	}
	return hash;
}

static bool
have_same_key(const SfLoad *load, const SfBufferedRow *a, const SfBufferedRow *b)
{
	for (int i = -1; (i = bms_next_member(load->statement->key, i)) >= 0;)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(load->source), i);

		if (!datum_image_eq(a->values[i], b->values[i], column->attbyval, column->attlen))
			return false;
	}
	return true;
}

#define SH_PREFIX last_rows
#define SH_ELEMENT_TYPE KeySlot
#define SH_KEY_TYPE SfBufferedRow *
#define SH_KEY row
#define SH_HASH_KEY(table, key) hash_key((table)->private_data, key)
#define SH_EQUAL(table, a, b) have_same_key((table)->private_data, a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) ((slot)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* Returns whether a part of a row's key is NULL. The index tells if that equals anything. */
static bool
has_null_key(const SfLoad *load, const SfBufferedRow *row)
{
	for (int i = -1; (i = bms_next_member(load->statement->key, i)) >= 0;)
		if (row->nulls[i])
			return true;
	return false;
}

/*
 * Returns, in their order, the rows whose keys do not come again, and links each row to the one
 * before it with its key. Keys that are only equal in the target are left to the server to find.
 */
List *
sf_last_row_of_each_key(const SfLoad *load, List *rows)
{
	last_rows_hash *table =
		last_rows_create(CurrentMemoryContext, list_length(rows), unconstify(SfLoad *, load));
	List *last = NIL;
	ListCell *cell;

	foreach (cell, rows)
	{
		SfBufferedRow *row = lfirst(cell);
		KeySlot *slot;
		bool found;

		CHECK_FOR_INTERRUPTS();
		if (has_null_key(load, row))
			continue;
		slot = last_rows_insert(table, row, &found);
		if (found)
		{
			row->earlier = slot->row;
			row->earlier->is_superseded = true;
			slot->row = row;
		}
	}
	last_rows_destroy(table);
	foreach (cell, rows)
		if (!((SfBufferedRow *) lfirst(cell))->is_superseded)
			last = lappend(last, lfirst(cell));
	return last;
}

/*
 * Returns whether ON CONFLICT can use an index for a set of attribute numbers, and notes its NULLs.
 */
static bool
is_index_of(Oid indexid, const Bitmapset *numbers, bool *nulls_are_equal)
{
	Relation index = index_open(indexid, AccessShareLock);
	Form_pg_index form = index->rd_index;
	bool is_usable = form->indisunique && form->indisvalid && form->indimmediate &&
					 RelationGetIndexPredicate(index) == NIL;
	Bitmapset *own = NULL;

	for (int i = 0; i < form->indnkeyatts; i++)
		own = bms_add_member(own, form->indkey.values[i]);
	is_usable &= bms_equal(own, numbers);
	*nulls_are_equal |= is_usable && form->indnullsnotdistinct;
	index_close(index, AccessShareLock);
	return is_usable;
}

/* Returns whether new and unchanged rows can be dealt with apart from the others, unnoticed. */
bool
sf_can_upsert_apart(const SfLoad *load)
{
	Relation target = load->target;
	Oid relid = RelationGetRelid(target);
	List *indexes = RelationGetIndexList(target);
	int nconstraining = 0;
	ListCell *cell;

	if (!sf_enable_batch_insert || target->rd_rel->relkind != RELKIND_RELATION ||
		target->rd_rel->relispartition || target->rd_rel->relrowsecurity ||
		pg_class_aclmask(relid, GetUserId(), ACL_SELECT | ACL_UPDATE, ACLMASK_ALL) !=
			(ACL_SELECT | ACL_UPDATE))
		return false;

	/* Only a foreign key to or from another table does not mind the order. */
	for (int i = 0; target->trigdesc != NULL && i < target->trigdesc->numtriggers; i++)
		if (!target->trigdesc->triggers[i].tgisinternal ||
			target->trigdesc->triggers[i].tgconstrrelid == relid)
			return false;
	foreach (cell, indexes)
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);

		nconstraining += index->rd_index->indisunique || index->rd_index->indisexclusion;
		index_close(index, AccessShareLock);
	}
	return nconstraining == 1;
}

/* Gives a statement the columns of the source that the option key names, or raises an error. */
static void
find_key(const SfLoad *load, SfLoadStatement *statement)
{
	bool has_index = false;
	Bitmapset *numbers = NULL;
	List *indexes = RelationGetIndexList(load->target);
	ListCell *cell;

	foreach (cell, load->options.key)
	{
		int index = get_attnum(RelationGetRelid(load->source), lfirst(cell)) - 1;

		if (index < 0 || !bms_is_member(index, statement->columns))
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
							errmsg("key column \"%s\" is not loaded from \"%s\" into \"%s\"",
								   (char *) lfirst(cell), RelationGetRelationName(load->source),
								   RelationGetRelationName(load->target)),
							errhint("Both tables must have it. Give several columns as an array: "
									"[\"a\", \"b\"].")));
		statement->key = bms_add_member(statement->key, index);
		numbers = bms_add_member(numbers, get_attnum(RelationGetRelid(load->target), lfirst(cell)));
	}
	foreach (cell, indexes)
		has_index |= is_index_of(lfirst_oid(cell), numbers, &statement->nulls_are_equal);
	if (!has_index)
		ereport(ERROR, (errcode(ERRCODE_INVALID_COLUMN_REFERENCE),
						errmsg("\"%s\" has no unique index on the key (%s)",
							   RelationGetRelationName(load->target),
							   sf_list_columns(load, statement->key, "")),
						errhint("Create one that is neither partial nor deferrable.")));
}

/* Returns the columns that an update sets. The server refuses it for an identity. */
static Bitmapset *
updated_columns(const SfLoad *load, const SfLoadStatement *statement)
{
	Bitmapset *columns = NULL;

	for (int i = -1; (i = bms_next_member(statement->columns, i)) >= 0;)
	{
		AttrNumber number =
			get_attnum(RelationGetRelid(load->target), load->source_options->columns[i].name);

		if (!bms_is_member(i, statement->key) &&
			TupleDescAttr(RelationGetDescr(load->target), number - 1)->attidentity !=
				ATTRIBUTE_IDENTITY_ALWAYS)
			columns = bms_add_member(columns, i);
	}
	return columns;
}

/* Appends the condition that spares the rows of later files; see SF_UPSERT_PARAMETER_TYPES. */
static void
append_guard(StringInfo sql, const char *column)
{
	appendStringInfo(
		sql,
		" AND (%1$s OPERATOR(pg_catalog.=) ANY ($1) OR %1$s OPERATOR(pg_catalog.~>~) $3 AND "
		"pg_catalog.starts_with(%1$s, $2) AND "
		"%1$s OPERATOR(pg_catalog.<>) excluded.%2$s::pg_catalog.text) IS NOT TRUE",
		psprintf("(t.%s::pg_catalog.text COLLATE pg_catalog.\"C\")", quote_identifier(column)),
		quote_identifier(column));
}

/*
 * Adds ON CONFLICT to the insert of a load, whose target is named t. Rows are compared by their
 * bytes, which works for every type and tells 1.0 from 1.00.
 */
void
sf_make_upsert(const SfLoad *load, SfLoadStatement *statement)
{
	static const Oid types[] = {SF_UPSERT_PARAMETER_TYPES};
	StringInfo sql = makeStringInfo();
	Bitmapset *updated;

	find_key(load, statement);
	updated = updated_columns(load, statement);
	appendStringInfo(sql, "%s ON CONFLICT (%s) DO ", statement->sql,
					 sf_list_columns(load, statement->key, ""));
	if (updated == NULL)
		appendStringInfoString(sql, "NOTHING");
	else
		appendStringInfo(
			sql,
			"UPDATE SET (%1$s) = ROW(%2$s) WHERE pg_catalog.record_image_ne(ROW(%3$s), ROW(%2$s))",
			sf_list_columns(load, updated, ""), sf_list_columns(load, updated, "excluded."),
			sf_list_columns(load, updated, "t."));
	if (updated != NULL && statement->filename_column >= 0)
		append_guard(sql, load->source_options->columns[statement->filename_column].name);
	statement->sql = sql->data;

	statement->parameters = makeParamList(lengthof(types));
	for (size_t i = 0; i < lengthof(types); i++)
		statement->parameters->params[i] = (ParamExternData){.isnull = true, .ptype = types[i]};
}
