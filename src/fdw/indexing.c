/*
 * indexing.c
 *		The SQL functions that make and drop a table's index.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "commands/event_trigger.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "cache/folders.h"
#include "common/compat.h"
#include "exec/foreign_table.h"
#include "index/index.h"
#include "scan/indexer.h"
#include "store/files.h"
#include "store/shard.h"

PG_FUNCTION_INFO_V1(simd_fdw_index);
PG_FUNCTION_INFO_V1(simd_fdw_drop_index);
PG_FUNCTION_INFO_V1(simd_fdw_index_cleanup);

/* Opens a table whose index the user may change, with a lock that lets queries go on. */
static Relation
open_own_table(Oid relid, const char *function)
{
	PreventCommandIfReadOnly(function);
	return sf_open_own_table(relid, ShareUpdateExclusiveLock);
}

/* Returns the index of a lookup column, given its name. */
static int
find_lookup_column(Relation relation, const SfOptions *options, const char *name)
{
	AttrNumber number = get_attnum(RelationGetRelid(relation), name);

	if (number <= 0)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("column \"%s\" of relation \"%s\" does not exist", name,
							   RelationGetRelationName(relation))));
	if (sf_index_class_of_column(relation, options, number - 1) == SF_CLASS_NONE)
		ereport(
			ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("column \"%s\" cannot be a lookup column", name),
			 errdetail("The index covers numbers, booleans, dates, times, timestamps, UUIDs and "
					   "strings that are read from text. It does not cover domains.")));
	return number - 1;
}

/* Returns the indexes of the columns that an array names. */
static Bitmapset *
find_lookup_columns(Relation relation, const SfOptions *options, ArrayType *names)
{
	Bitmapset *columns = NULL;
	Datum *values;
	int count;

	deconstruct_array(names, TEXTOID, -1, false, TYPALIGN_INT, &values, NULL, &count);
	for (int i = 0; i < count; i++)
		columns = bms_add_member(
			columns, find_lookup_column(relation, options, TextDatumGetCString(values[i])));
	return columns;
}

/* Returns the files of a table that can be indexed. Any other table is an error. */
static List *
list_files(Relation relation, const SfOptions *options)
{
	List *files = NIL;

	if (options->filename != NULL)
	{
		files = sf_list_shard(options, true);
		if (files == NIL || ((SfFile *) linitial(files))->size >= 0)
			return files;
		sf_check_readable(&options->root, options->filename);
	}
	ereport(ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("cannot index foreign table \"%s\"", RelationGetRelationName(relation)),
			 errdetail("Only regular files can be indexed, not a program's output or a FIFO.")));
}

/* simd_fdw_index(foreign_table regclass, lookup_columns text[]) */
Datum
simd_fdw_index(PG_FUNCTION_ARGS)
{
	Relation relation;
	SfOptions *options;
	Bitmapset *lookup_columns;
	List *files;
	int64 count;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	relation = open_own_table(PG_GETARG_OID(0), "simd_fdw_index()");
	options = sf_options_of_table(relation);
	files = list_files(relation, options);

	/* No trigger fires when a session's temporary tables go, so their indexes are removed here. */
	if (RelationUsesLocalBuffers(relation))
		sf_storage_drop_orphans();
	if (!PG_ARGISNULL(1))
		sf_storage_set_index(PG_GETARG_OID(0),
							 find_lookup_columns(relation, options, PG_GETARG_ARRAYTYPE_P(1)));
	else if (!sf_storage_find_index(PG_GETARG_OID(0), NULL, &lookup_columns))
		sf_storage_set_index(PG_GETARG_OID(0), NULL);

	count = sf_update_index(relation, options, files);

	/* Cached plans are still right, but were made with other estimates. */
	if (count > 0)
		CacheInvalidateRelcache(relation);
	table_close(relation, NoLock);
	PG_RETURN_INT64(count);
}

/* simd_fdw_drop_index(foreign_table regclass) */
Datum
simd_fdw_drop_index(PG_FUNCTION_ARGS)
{
	Relation relation = open_own_table(PG_GETARG_OID(0), "simd_fdw_drop_index()");

	sf_storage_drop_index(RelationGetRelid(relation));
	CacheInvalidateRelcache(relation);
	table_close(relation, NoLock);
	PG_RETURN_VOID();
}

/* The event trigger on sql_drop. Calling it loads the library, if the session has not yet. */
Datum
simd_fdw_index_cleanup(PG_FUNCTION_ARGS)
{
	bool dropped_any;

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, (errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
						errmsg("function was not called by an event trigger")));
	SPI_connect();
	SPI_execute("SELECT FROM pg_catalog.pg_event_trigger_dropped_objects() "
				"WHERE object_type OPERATOR(pg_catalog.=) 'foreign table'",
				false, 1);
	dropped_any = SPI_processed > 0;
	SPI_finish();
	if (!dropped_any)
		PG_RETURN_VOID();
	sf_storage_drop_orphans();
	sf_cache_forget_dropped();
	PG_RETURN_VOID();
}
