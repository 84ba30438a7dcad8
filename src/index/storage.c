/*
 * storage.c
 *		The two tables of the extension in which all indexes are kept.
 *
 * Whoever writes an index holds a lock on its foreign table that keeps other writers out. Writers
 * therefore read with the latest snapshot, whatever their isolation level, and never conflict.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/indexing.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "common/compat.h"
#include "index/storage.h"

typedef enum Table
{
	INDEXES,
	INDEX_DATA
} Table;

/* The attribute numbers. Both tables start with the foreign table. */
#define ATTR_RELID 1
#define ATTR_LOOKUP_COLUMNS 2
#define ATTR_PATH_HASH 2
#define ATTR_NUMBER 3
#define ATTR_RECORD 4

/* A scan of one of the tables by the leading columns of its primary key. */
typedef struct Search
{
	Relation relation;
	Snapshot snapshot;
	SysScanDesc scan;
	HeapTuple row;
} Search;

/* Looks for a table that belongs to the extension. A user's table of that name does not count. */
static Oid
look_up_table(const char *name)
{
	Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
	Oid table = InvalidOid;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum("simd_fdw"));
	scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1, &key);
	if (HeapTupleIsValid(row = systable_getnext(scan)))
	{
		Form_pg_extension extension = (Form_pg_extension) GETSTRUCT(row);

		table = get_relname_relid(name, extension->extnamespace);
		if (OidIsValid(table) && getExtensionOfObject(RelationRelationId, table) != extension->oid)
			table = InvalidOid;
	}
	systable_endscan(scan);
	table_close(extensions, AccessShareLock);
	return table;
}

/* Returns the OID of one of the tables, or InvalidOid if the catalog is still at version 1.0. */
static Oid
table_oid(Table table)
{
	static const char *const names[] = {
		[INDEXES] = "simd_fdw_indexes", [INDEX_DATA] = "simd_fdw_index_data"};
	static Oid known[lengthof(names)];

	if (!OidIsValid(known[table]) || get_rel_relkind(known[table]) != RELKIND_RELATION)
		known[table] = look_up_table(names[table]);
	return known[table];
}

/* Opens one of the tables. */
static Relation
open_table(Table table, LOCKMODE lock)
{
	Oid oid = table_oid(table);

	if (!OidIsValid(oid))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("the index tables of extension \"simd_fdw\" are missing")));
	return table_open(oid, lock);
}

/* Starts a search by the first nkeys of file and number. With no snapshot, it is a writer's. */
static Search
begin_search(Table table, Snapshot snapshot, int nkeys, const SfFileId *file, int number)
{
	Search search = {.relation = open_table(table, snapshot ? AccessShareLock : RowExclusiveLock)};
	ScanKeyData keys[3];

	ScanKeyInit(&keys[0], ATTR_RELID, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(file->relid));
	ScanKeyInit(&keys[1], ATTR_PATH_HASH, BTEqualStrategyNumber, F_UUID_EQ,
				PointerGetDatum(&file->path_hash));
	ScanKeyInit(&keys[2], ATTR_NUMBER, BTEqualStrategyNumber, F_INT4EQ, Int32GetDatum(number));

	/* This call sets rd_pkindex. */
	list_free(RelationGetIndexList(search.relation));
	if (snapshot == NULL)
		CommandCounterIncrement();
	search.snapshot = RegisterSnapshot(snapshot != NULL ? snapshot : GetLatestSnapshot());
	search.scan =
		systable_beginscan(search.relation, search.relation->rd_pkindex,
						   OidIsValid(search.relation->rd_pkindex), search.snapshot, nkeys, keys);
	return search;
}

/* Moves on to the next row, and returns false if there is none. */
static bool
next_row(Search *search)
{
	CHECK_FOR_INTERRUPTS();
	search->row = systable_getnext(search->scan);
	return HeapTupleIsValid(search->row);
}

/* Returns a column of the current row. */
static Datum
column_of_row(const Search *search, int attribute)
{
	bool is_null;
	Datum value =
		heap_getattr(search->row, attribute, RelationGetDescr(search->relation), &is_null);

	if (is_null)
		elog(ERROR, "unexpected null in \"%s\"", RelationGetRelationName(search->relation));
	return value;
}

/* Ends a search. The lock stays, since a record that was found may be read later. */
static void
end_search(Search *search)
{
	systable_endscan(search->scan);
	UnregisterSnapshot(search->snapshot);
	table_close(search->relation, NoLock);
}

/* Deletes the rows that match the first nkeys of a file. */
static void
delete_rows(Table table, int nkeys, const SfFileId *file)
{
	Search search = begin_search(table, NULL, nkeys, file, 0);

	while (next_row(&search))
		CatalogTupleDelete(search.relation, &search.row->t_self);
	end_search(&search);
	CommandCounterIncrement();
}

/* Adds a row to one of the tables. */
static void
insert_row(Table table, Datum *values)
{
	Relation relation = open_table(table, RowExclusiveLock);
	bool nulls[ATTR_RECORD] = {0};
	HeapTuple row = heap_form_tuple(RelationGetDescr(relation), values, nulls);

	CatalogTupleInsert(relation, row);
	heap_freetuple(row);
	table_close(relation, NoLock);
}

/*
 * Returns whether a table has an index, and if so the indexes of its lookup columns. A writer
 * passes no snapshot.
 */
bool
sf_storage_find_index(Oid relid, Snapshot snapshot, Bitmapset **lookup_columns)
{
	Search search;
	bool found;

	*lookup_columns = NULL;
	if (!OidIsValid(table_oid(INDEXES)))
		return false;
	search = begin_search(INDEXES, snapshot, 1, &(SfFileId){.relid = relid}, 0);
	found = next_row(&search);
	if (found)
	{
		ArrayType *array = DatumGetArrayTypeP(column_of_row(&search, ATTR_LOOKUP_COLUMNS));
		const int16 *numbers = (const int16 *) ARR_DATA_PTR(array);

		for (int i = 0; i < ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)); i++)
			*lookup_columns = bms_add_member(*lookup_columns, numbers[i] - 1);
	}
	end_search(&search);
	return found;
}

/* Records that a table has an index with these lookup columns. */
void
sf_storage_set_index(Oid relid, const Bitmapset *lookup_columns)
{
	Datum *numbers = palloc(bms_num_members(lookup_columns) * sizeof(Datum));
	int count = 0;

	for (int i = -1; (i = bms_next_member(lookup_columns, i)) >= 0;)
		numbers[count++] = Int16GetDatum((int16) (i + 1));
	delete_rows(INDEXES, 1, &(SfFileId){.relid = relid});
	insert_row(INDEXES,
			   (Datum[]){ObjectIdGetDatum(relid),
						 PointerGetDatum(construct_array(numbers, count, INT2OID, sizeof(int16),
														 true, TYPALIGN_SHORT))});
}

/* Removes a table's index, if it has one. */
void
sf_storage_drop_index(Oid relid)
{
	delete_rows(INDEX_DATA, 1, &(SfFileId){.relid = relid});
	delete_rows(INDEXES, 1, &(SfFileId){.relid = relid});
}

/*
 * Removes the indexes of tables that no longer exist. If the lock on such a table is taken, another
 * session is removing its index.
 */
void
sf_storage_drop_orphans(void)
{
	List *orphans = NIL;
	Search search;
	ListCell *cell;

	if (!OidIsValid(table_oid(INDEXES)))
		return;
	search = begin_search(INDEXES, NULL, 0, &(SfFileId){0}, 0);
	while (next_row(&search))
	{
		Oid relid = DatumGetObjectId(column_of_row(&search, ATTR_RELID));

		if (get_rel_relkind(relid) != RELKIND_FOREIGN_TABLE)
			orphans = lappend_oid(orphans, relid);
	}
	end_search(&search);

	foreach (cell, orphans)
		if (ConditionalLockRelationOid(lfirst_oid(cell), ShareUpdateExclusiveLock) &&
			get_rel_relkind(lfirst_oid(cell)) != RELKIND_FOREIGN_TABLE)
			sf_storage_drop_index(lfirst_oid(cell));
}

/*
 * Finds one of a file's records, and returns false if there is none. A large record is not fetched
 * yet, so the snapshot must stay in use for as long as sf_storage_read is called on it.
 */
bool
sf_storage_find_record(const SfFileId *file, int number, Snapshot snapshot, Datum *record)
{
	Search search = begin_search(INDEX_DATA, snapshot, 3, file, number);
	bool found = next_row(&search);

	if (found)
		*record = datumCopy(column_of_row(&search, ATTR_RECORD), false, -1);
	end_search(&search);
	return found;
}

/* Returns a part of a record, unaligned. Records are uncompressed, so only that part is fetched. */
const char *
sf_storage_read(Datum record, Size offset, Size size)
{
	bytea *part = DatumGetByteaPSlice(record, (int32) offset, (int32) size);

	if (VARSIZE_ANY_EXHDR(part) != size)
		ereport(ERROR, (errcode(ERRCODE_DATA_CORRUPTED), errmsg("an index entry is damaged"),
						errhint("Remove the index with simd_fdw_drop_index().")));
	return VARDATA_ANY(part);
}

/* Stores one of a file's records. */
void
sf_storage_add_record(const SfFileId *file, int number, bytea *record)
{
	insert_row(INDEX_DATA,
			   (Datum[]){ObjectIdGetDatum(file->relid), PointerGetDatum(&file->path_hash),
						 Int32GetDatum(number), PointerGetDatum(record)});
}

/* Removes all records of a file. */
void
sf_storage_forget_file(const SfFileId *file)
{
	delete_rows(INDEX_DATA, 2, file);
}

static int
compare_file_ids(const void *a, const void *b)
{
	return memcmp(&((const SfFileId *) a)->path_hash, &((const SfFileId *) b)->path_hash, UUID_LEN);
}

/* Removes the records of all of a table's files but the given ones, whose array is sorted here. */
void
sf_storage_forget_other_files(Oid relid, SfFileId *files, int nfiles)
{
	SfFileId file = {.relid = relid};
	Search search = begin_search(INDEX_DATA, NULL, 1, &file, 0);

	qsort(files, nfiles, sizeof(SfFileId), compare_file_ids);
	while (next_row(&search))
	{
		file.path_hash = *DatumGetUUIDP(column_of_row(&search, ATTR_PATH_HASH));
		if (bsearch(&file, files, nfiles, sizeof(SfFileId), compare_file_ids) == NULL)
			CatalogTupleDelete(search.relation, &search.row->t_self);
	}
	end_search(&search);
	CommandCounterIncrement();
}
