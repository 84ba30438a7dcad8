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
#include "load/screen.h"

struct SfKey
{
	EState *estate;
	bool is_foreign;
	IndexInfo *info;      /* for a foreign key, its columns are those of the referencing table */
	ExprState *predicate; /* of a partial index */
	IndexScanDesc scan;
	TupleTableSlot *found;
	ScanKeyData conditions[INDEX_MAX_KEYS];

	/* Keys mostly ascend, and one that lies beyond the index's last needs no search. */
	bool is_empty;
	bool has_last;
	Datum last; /* its first column */

	/* Of the latest row. */
	bool applies;
	uint64 hash;
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
};

typedef struct Claim
{
	uint64 hash;
	char status;
} Claim;

#define SH_PREFIX claims
#define SH_ELEMENT_TYPE Claim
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
		   sf_is_predictable((Node *) list_make2(info->ii_Expressions, info->ii_Predicate),
							 unknown);
}

/*
 * Makes a column of an index take its value from the referencing column of a foreign key. Returns
 * the type that it is compared as, or InvalidOid if it would need a cast.
 */
static Oid
use_referencing_column(AttrNumber *column, Relation table, const ForeignKeyCacheInfo *foreign)
{
	for (int i = 0; i < foreign->nkeys; i++)
		if (foreign->confkey[i] == *column)
		{
			Oid own = TupleDescAttr(RelationGetDescr(table), foreign->conkey[i] - 1)->atttypid;
			Oid left;
			Oid right;

			op_input_types(foreign->conpfeqop[i], &left, &right);
			*column = foreign->conkey[i];
			return IsBinaryCoercible(own, right) ? right : InvalidOid;
		}
	return InvalidOid;
}

/* Sets how a table's row is compared with each column of an index. Returns false if it is not. */
static bool
set_conditions(SfKey *key, Relation index, Relation table, const ForeignKeyCacheInfo *foreign)
{
	for (int i = 0; i < key->info->ii_NumIndexKeyAttrs; i++)
	{
		Oid own = index->rd_opcintype[i];
		Oid given = foreign == NULL ? own
									: use_referencing_column(&key->info->ii_IndexAttrNumbers[i],
															 table, foreign);
		Oid equality =
			get_opfamily_member(index->rd_opfamily[i], own, given, BTEqualStrategyNumber);

		if (!OidIsValid(equality))
			return false;
		ScanKeyEntryInitialize(&key->conditions[i], 0, (AttrNumber) (i + 1), BTEqualStrategyNumber,
							   given, index->rd_indcollation[i], get_opcode(equality), (Datum) 0);
	}
	return true;
}

/* Notes the greatest first column of a unique index, if it is a plain column in ascending order. */
static void
find_last(SfKey *key, Relation table, Relation index)
{
	IndexScanDesc scan = sf_index_beginscan(table, index, key->estate->es_snapshot, 0);
	AttrNumber column = key->info->ii_IndexAttrNumbers[0];

	index_rescan(scan, NULL, 0, NULL, 0);
	key->is_empty = !index_getnext_slot(scan, BackwardScanDirection, key->found);
	key->has_last = !key->is_empty && column > 0 && index->rd_indoption[0] == 0 &&
					!slot_attisnull(key->found, column);
	if (key->has_last)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(table), column - 1);
		bool is_null;

		key->last = datumCopy(slot_getattr(key->found, column, &is_null), attribute->attbyval,
							  attribute->attlen);
	}
	index_endscan(scan);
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

/* Adds to a list the key by which a table's rows are looked up in an index, if they can be. */
static List *
add_key(List *keys, Oid indexid, Relation table, const ForeignKeyCacheInfo *foreign,
		const Bitmapset *unknown, EState *estate)
{
	Relation indexed = table_open(IndexGetRelation(indexid, false), AccessShareLock);
	Relation index = index_open(indexid, AccessShareLock);
	SfKey *key = palloc(sizeof(SfKey));

	*key = (SfKey){.estate = estate, .is_foreign = foreign != NULL, .info = BuildIndexInfo(index)};
	key->info->ii_NumIndexAttrs = key->info->ii_NumIndexKeyAttrs;
	if (!set_conditions(key, index, table, foreign) || !is_usable(index, key->info, unknown))
	{
		index_close(index, NoLock);
		table_close(indexed, NoLock);
		return keys;
	}
	key->predicate = ExecPrepareQual(key->info->ii_Predicate, estate);
	key->found = table_slot_create(indexed, &estate->es_tupleTable);
	key->scan =
		sf_index_beginscan(indexed, index, estate->es_snapshot, key->info->ii_NumIndexAttrs);
	if (foreign == NULL)
		find_last(key, indexed, index);
	return lappend(keys, key);
}

List *
sf_open_unique_keys(Relation table, const Bitmapset *unknown, EState *estate)
{
	List *indexes = RelationGetIndexList(table);
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, indexes)
		keys = add_key(keys, lfirst_oid(cell), table, NULL, unknown, estate);
	return keys;
}

/*
 * Foreign keys that refer to the table itself may be met by rows of the same batch, and those that
 * refer to a partitioned table have no one index, so both are left out.
 */
List *
sf_open_foreign_keys(Relation table, const Bitmapset *unknown, EState *estate)
{
	List *constraints = copyObjectImpl(RelationGetFKeyList(table));
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, constraints)
	{
		const ForeignKeyCacheInfo *foreign = lfirst(cell);

		if (sf_foreign_key_is_enforced(foreign) && foreign->confrelid != RelationGetRelid(table) &&
			!get_rel_relispartition(foreign->confrelid))
			keys =
				add_key(keys, referenced_index(foreign->conoid), table, foreign, unknown, estate);
	}
	return keys;
}

void
sf_close_keys(List *keys)
{
	ListCell *cell;

	foreach (cell, keys)
	{
		IndexScanDesc scan = ((SfKey *) lfirst(cell))->scan;
		Relation index = scan->indexRelation;
		Relation table = scan->heapRelation;

		index_endscan(scan);
		index_close(index, NoLock);
		table_close(table, NoLock);
	}
}

/* Takes a key's values from the row. Returns false if the constraint does not apply to it. */
static bool
form_key(SfKey *key)
{
	ExprContext *econtext = GetPerTupleExprContext(key->estate);

	if (!ExecQual(key->predicate, econtext))
		return false;
	FormIndexDatum(key->info, econtext->ecxt_scantuple, key->estate, key->values, key->nulls);
	return memchr(key->nulls, true, key->info->ii_NumIndexAttrs) == NULL;
}

/* Returns whether a visible row has the key. The scan keeps memory from one search to the next. */
static bool
key_exists(SfKey *key)
{
	Relation index = key->scan->indexRelation;
	MemoryContext outer;
	bool exists;

	if (key->is_empty ||
		(key->has_last && DatumGetInt32(FunctionCall2Coll(index_getprocinfo(index, 1, BTORDER_PROC),
														  index->rd_indcollation[0], key->values[0],
														  key->last)) > 0))
		return false;
	for (int i = 0; i < key->info->ii_NumIndexAttrs; i++)
		key->conditions[i].sk_argument = key->values[i];
	outer = MemoryContextSwitchTo(key->estate->es_query_cxt);
	index_rescan(key->scan, key->conditions, key->info->ii_NumIndexAttrs, NULL, 0);
	exists = index_getnext_slot(key->scan, ForwardScanDirection, key->found);
	MemoryContextSwitchTo(outer);
	return exists;
}

/* Hashes a key's bytes. Equal values that are spelled differently, as 1.0 and 1.00, are missed. */
static uint64
hash_key(const SfKey *key)
{
	uint64 hash = RelationGetRelid(key->scan->indexRelation);

	for (int i = 0; i < key->info->ii_NumIndexAttrs; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(key->scan->indexRelation), i);
		Datum value = key->values[i];

		hash = attribute->attbyval
				   ? XXH3_64bits_withSeed(&value, sizeof(value), hash)
				   : XXH3_64bits_withSeed(DatumGetPointer(value),
										  datumGetSize(value, false, attribute->attlen), hash);
	}
	return hash;
}

SfClaims *
sf_claims_create(MemoryContext context)
{
	return claims_create(context, 256, NULL);
}

/* Tells a row that is known to be a duplicate of what, in the memory of the claims. */
static void
note_duplicate(SfKey *key, const SfClaims *claims, SfBufferedRow *row)
{
	char *shown = BuildIndexValueDescription(key->scan->indexRelation, key->values, key->nulls);

	row->duplicate_index = RelationGetRelid(key->scan->indexRelation);
	row->duplicate_key = MemoryContextStrdup(claims->ctx, shown != NULL ? shown : "");
}

/* Tests a row's keys, and claims the unique ones if it is good. */
SfPrediction
sf_test_keys(List *keys, SfClaims *claims, SfBufferedRow *row)
{
	ListCell *cell;
	bool found;

	foreach (cell, keys)
	{
		SfKey *key = lfirst(cell);

		if (!(key->applies = form_key(key)))
			continue;
		found = key_exists(key);
		if (key->is_foreign && !found)
			return SF_ROW_BAD;
		if (key->is_foreign)
			continue;
		if (found && row->prediction == SF_ROW_DUPLICATE)
			note_duplicate(key, claims, row);
		if (found || claims_lookup(claims, key->hash = hash_key(key)) != NULL)
			return SF_ROW_DUPLICATE;
	}
	foreach (cell, keys)
	{
		const SfKey *key = lfirst(cell);

		if (key->applies && !key->is_foreign)
			claims_insert(claims, key->hash, &found);
	}
	return SF_ROW_GOOD;
}

/* Looks a row up by a unique key, and compares some columns with the row that is there. */
SfKeyLookup
sf_look_up_key(SfKey *key, SfClaims *claims, const Bitmapset *compared)
{
	const TupleTableSlot *row = GetPerTupleExprContext(key->estate)->ecxt_scantuple;
	TupleTableSlot *found = key->found;
	bool is_claimed;

	if (!form_key(key))
		return SF_KEY_UNKNOWN;
	if (!key_exists(key))
		return SF_KEY_NEW;

	/* An earlier row, whose key may be spelled otherwise, could change what has been found. */
	claims_insert(claims, XXH3_64bits(&found->tts_tid, sizeof(ItemPointerData)), &is_claimed);
	if (is_claimed)
		return SF_KEY_UNKNOWN;
	slot_getallattrs(found);
	for (int i = -1; (i = bms_next_member(compared, i)) >= 0;)
	{
		Form_pg_attribute column = TupleDescAttr(found->tts_tupleDescriptor, i);

		if (row->tts_isnull[i] != found->tts_isnull[i] ||
			(!row->tts_isnull[i] && !datum_image_eq(row->tts_values[i], found->tts_values[i],
													column->attbyval, column->attlen)))
			return SF_KEY_UNKNOWN;
	}
	return SF_KEY_UNCHANGED;
}
