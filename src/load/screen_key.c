/*
 * screen_key.c
 *		Looks a row's unique and foreign keys up in their indexes, for the screen.
 */
#include "postgres.h"

#include <xxhash.h>

#include "access/genam.h"
#include "access/nbtree.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/index.h"
#include "catalog/pg_am.h"
#include "catalog/pg_constraint.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "common/compat.h"
#include "load/screen_key.h"

struct SfKey
{
	EState *estate;
	Relation table; /* the one that the index is on */
	Relation index;
	IndexInfo *info;      /* for a foreign key, its columns are those of the referencing table */
	ExprState *predicate; /* of a partial index */
	IndexScanDesc scan;
	TupleTableSlot *found;
	ScanKeyData conditions[INDEX_MAX_KEYS];

	/* Keys mostly ascend, and one that lies beyond the index's last needs no search. */
	bool is_empty;
	bool has_last;
	Datum last; /* its first column */

	bool is_formed;
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
};

typedef struct KeySlot
{
	uint64 hash;
	char status;
} KeySlot;

#define SH_PREFIX key_set
#define SH_ELEMENT_TYPE KeySlot
#define SH_KEY_TYPE uint64
#define SH_KEY hash
#define SH_HASH_KEY(table, key) ((uint32) (key))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* Returns whether an expression gives now what it will give when the row is inserted. */
bool
sf_is_predictable(Node *expression, const Bitmapset *unknown)
{
	Bitmapset *columns = NULL;

	pull_varattnos(expression, 1, &columns);
	return !bms_overlap(columns, unknown) && !contain_volatile_functions(expression);
}

/* Returns whether an index is a usable unique B-tree whose key can be formed of known columns. */
static bool
is_usable(Relation index, const IndexInfo *info, const Bitmapset *unknown)
{
	for (int i = 0; i < info->ii_NumIndexAttrs; i++)
		if (info->ii_IndexAttrNumbers[i] != 0 &&
			bms_is_member(info->ii_IndexAttrNumbers[i] - FirstLowInvalidHeapAttributeNumber,
						  unknown))
			return false;
	return index->rd_rel->relkind == RELKIND_INDEX && index->rd_rel->relam == BTREE_AM_OID &&
		   index->rd_index->indisunique && index->rd_index->indisvalid &&
		   sf_is_predictable((Node *) info->ii_Expressions, unknown) &&
		   sf_is_predictable((Node *) info->ii_Predicate, unknown);
}

/* Opens an index and its table. The key has no conditions yet. */
static SfKey *
open_key(Oid indexid, EState *estate)
{
	SfKey *key = palloc0(sizeof(SfKey));

	key->estate = estate;
	key->table = table_open(IndexGetRelation(indexid, false), AccessShareLock);
	key->index = index_open(indexid, AccessShareLock);
	key->info = BuildIndexInfo(key->index);
	return key;
}

static void
close_key(SfKey *key)
{
	if (key->scan != NULL)
		index_endscan(key->scan);
	index_close(key->index, NoLock);
	table_close(key->table, NoLock);
}

void
sf_close_keys(List *keys)
{
	ListCell *cell;

	foreach (cell, keys)
		close_key(lfirst(cell));
}

/* Sets how a column of the index is compared with a value of some type. */
static void
set_condition(SfKey *key, int column, Oid equality, Oid value_type)
{
	ScanKeyEntryInitialize(&key->conditions[column], 0, (AttrNumber) (column + 1),
						   BTEqualStrategyNumber, value_type, key->index->rd_indcollation[column],
						   get_opcode(equality), (Datum) 0);
}

/* Makes a key ready for searches, once its conditions are set. */
static SfKey *
begin_searching(SfKey *key)
{
	key->found = table_slot_create(key->table, &key->estate->es_tupleTable);
	key->scan = sf_index_beginscan(key->table, key->index, key->estate->es_snapshot,
								   key->info->ii_NumIndexKeyAttrs);
	return key;
}

/* Notes the greatest first column of a unique index, if it is a plain column in ascending order. */
static void
find_last(SfKey *key)
{
	IndexScanDesc scan = sf_index_beginscan(key->table, key->index, key->estate->es_snapshot, 0);
	AttrNumber column = key->info->ii_IndexAttrNumbers[0];

	index_rescan(scan, NULL, 0, NULL, 0);
	key->is_empty = !index_getnext_slot(scan, BackwardScanDirection, key->found);
	if (!key->is_empty && column > 0 && key->index->rd_indoption[0] == 0 &&
		!slot_attisnull(key->found, column))
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(key->table), column - 1);
		bool is_null;

		key->last = datumCopy(slot_getattr(key->found, column, &is_null), attribute->attbyval,
							  attribute->attlen);
		key->has_last = true;
	}
	index_endscan(scan);
}

/* Opens the unique keys of a table. */
List *
sf_open_unique_keys(Relation table, const Bitmapset *unknown, EState *estate)
{
	List *indexes = RelationGetIndexList(table);
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, indexes)
	{
		SfKey *key = open_key(lfirst_oid(cell), estate);

		if (!is_usable(key->index, key->info, unknown))
		{
			close_key(key);
			continue;
		}
		for (int i = 0; i < key->info->ii_NumIndexKeyAttrs; i++)
		{
			Oid type = key->index->rd_opcintype[i];

			set_condition(
				key, i,
				get_opfamily_member(key->index->rd_opfamily[i], type, type, BTEqualStrategyNumber),
				type);
		}
		key->predicate = ExecPrepareQual(key->info->ii_Predicate, estate);
		find_last(begin_searching(key));
		keys = lappend(keys, key);
	}
	return keys;
}

/*
 * Makes a key take its values from the referencing columns of a foreign key. Returns false if one
 * of them would need a cast.
 */
static bool
use_referencing_columns(SfKey *key, Relation table, const ForeignKeyCacheInfo *constraint)
{
	IndexInfo *info = key->info;

	info->ii_NumIndexAttrs = info->ii_NumIndexKeyAttrs;
	for (int column = 0; column < info->ii_NumIndexKeyAttrs; column++)
	{
		int i = 0;
		Oid left;
		Oid right;

		while (i < constraint->nkeys && constraint->confkey[i] != info->ii_IndexAttrNumbers[column])
			i++;
		if (i == constraint->nkeys)
			return false;
		op_input_types(constraint->conpfeqop[i], &left, &right);
		if (!IsBinaryCoercible(
				TupleDescAttr(RelationGetDescr(table), constraint->conkey[i] - 1)->atttypid, right))
			return false;
		set_condition(key, column, constraint->conpfeqop[i], right);
		info->ii_IndexAttrNumbers[column] = constraint->conkey[i];
	}
	return true;
}

/* Returns the unique index that a foreign key relies on. */
static Oid
referenced_index(Oid constraint)
{
	HeapTuple tuple = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));
	Oid index;

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for constraint %u", constraint);
	index = ((Form_pg_constraint) GETSTRUCT(tuple))->conindid;
	ReleaseSysCache(tuple);
	return index;
}

/*
 * Opens the foreign keys of a table. Those that refer to the table itself may be met by rows of the
 * same batch, and those that refer to a partitioned table have no one index, so both are left out.
 */
List *
sf_open_foreign_keys(Relation table, const Bitmapset *unknown, EState *estate)
{
	List *constraints = copyObjectImpl(RelationGetFKeyList(table));
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, constraints)
	{
		const ForeignKeyCacheInfo *constraint = lfirst(cell);
		SfKey *key;

		if (!sf_foreign_key_is_enforced(constraint) ||
			constraint->confrelid == RelationGetRelid(table) ||
			get_rel_relispartition(constraint->confrelid))
			continue;
		key = open_key(referenced_index(constraint->conoid), estate);
		if (use_referencing_columns(key, table, constraint) &&
			is_usable(key->index, key->info, unknown))
			keys = lappend(keys, begin_searching(key));
		else
			close_key(key);
	}
	return keys;
}

/*
 * Takes a key's values from a row, which must be the scan tuple of the per-tuple context. Returns
 * false if the constraint does not apply to the row.
 */
bool
sf_form_key(SfKey *key, TupleTableSlot *row)
{
	key->is_formed = ExecQual(key->predicate, GetPerTupleExprContext(key->estate));
	if (key->is_formed)
	{
		FormIndexDatum(key->info, row, key->estate, key->values, key->nulls);
		key->is_formed = memchr(key->nulls, true, key->info->ii_NumIndexKeyAttrs) == NULL;
	}
	return key->is_formed;
}

/* Returns whether a key sorts after all that the index has. */
static bool
is_beyond_last(SfKey *key)
{
	return key->is_empty ||
		   (key->has_last && DatumGetInt32(FunctionCall2Coll(
								 index_getprocinfo(key->index, 1, BTORDER_PROC),
								 key->index->rd_indcollation[0], key->values[0], key->last)) > 0);
}

/* Returns whether a visible row has the key. The scan keeps memory from one search to the next. */
bool
sf_key_exists(SfKey *key)
{
	int count = key->info->ii_NumIndexKeyAttrs;
	MemoryContext outer;
	bool exists;

	if (is_beyond_last(key))
		return false;
	for (int i = 0; i < count; i++)
		key->conditions[i].sk_argument = key->values[i];
	outer = MemoryContextSwitchTo(key->estate->es_query_cxt);
	index_rescan(key->scan, key->conditions, count, NULL, 0);
	exists = index_getnext_slot(key->scan, ForwardScanDirection, key->found);
	MemoryContextSwitchTo(outer);
	return exists;
}

/* Returns the row that sf_key_exists has just found. */
TupleTableSlot *
sf_found_row(const SfKey *key)
{
	return key->found;
}

/* Gives the error that inserting a unique key which exists would raise. detail may become NULL. */
void
sf_describe_duplicate(SfKey *key, MemoryContext context, char **message, char **detail)
{
	const char *values = BuildIndexValueDescription(key->index, key->values, key->nulls);
	MemoryContext outer = MemoryContextSwitchTo(context);

	*message = psprintf("duplicate key value violates unique constraint \"%s\"",
						RelationGetRelationName(key->index));
	*detail = values != NULL ? psprintf("Key %s already exists.", values) : NULL;
	MemoryContextSwitchTo(outer);
}

/* Hashes a key's bytes. Equal values that are spelled differently, as 1.0 and 1.00, are missed. */
static uint64
hash_key(const SfKey *key)
{
	uint64 hash = RelationGetRelid(key->index);

	for (int i = 0; i < key->info->ii_NumIndexKeyAttrs; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(key->index), i);
		Datum value = key->values[i];

		hash = attribute->attbyval
				   ? XXH3_64bits_withSeed(&value, sizeof(value), hash)
				   : XXH3_64bits_withSeed(DatumGetPointer(value),
										  datumGetSize(value, false, attribute->attlen), hash);
	}
	return hash;
}

SfKeySet *
sf_key_set_create(MemoryContext context)
{
	return key_set_create(context, 256, NULL);
}

bool
sf_key_set_has(SfKeySet *set, const SfKey *key)
{
	return key_set_lookup(set, hash_key(key)) != NULL;
}

/* Adds a key, unless its constraint does not apply to the row. */
void
sf_key_set_add(SfKeySet *set, const SfKey *key)
{
	bool found;

	if (key->is_formed)
		key_set_insert(set, hash_key(key), &found);
}

/* Adds the place of the row that a key has found. Returns false if the set has it already. */
bool
sf_key_set_add_found(SfKeySet *set, const SfKey *key)
{
	bool found;

	key_set_insert(set, XXH3_64bits(&key->found->tts_tid, sizeof(ItemPointerData)), &found);
	return !found;
}
