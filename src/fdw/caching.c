/*
 * caching.c
 *		The SQL functions that list and clear the column cache.
 */
#include "postgres.h"

#include "access/table.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "cache/cache.h"
#include "common/compat.h"
#include "common/printable.h"
#include "exec/foreign_table.h"

PG_FUNCTION_INFO_V1(simd_fdw_cache);
PG_FUNCTION_INFO_V1(simd_fdw_clear_cache);

typedef struct Listing
{
	ReturnSetInfo *result;
	MemoryContext row_memory;
} Listing;

static void
add_row(ReturnSetInfo *result, const SfColumnFolder *folder, const char *path, char *column)
{
	Datum values[] = {ObjectIdGetDatum(folder->relid), CStringGetTextDatum(sf_printable(path)),
					  DirectFunctionCall1(namein, CStringGetDatum(column)),
					  Int64GetDatum(folder->size), TimestampTzGetDatum(folder->last_used)};
	bool nulls[lengthof(values)] = {0};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

static bool
may_read(Oid relid)
{
	bool is_missing = false;
	Oid schema;

	if (pg_class_aclcheck_ext(relid, GetUserId(), ACL_SELECT, &is_missing) != ACLCHECK_OK)
		return false;
	schema = get_rel_namespace(relid);
	return OidIsValid(schema) &&
		   DatumGetBool(DirectFunctionCall2(has_schema_privilege_id, ObjectIdGetDatum(schema),
											CStringGetTextDatum("USAGE")));
}

/* An SfColumnFolderVisitor for a Listing. */
static void
list_column(void *argument, const SfColumnFolder *folder)
{
	const Listing *listing = argument;
	MemoryContext outer = MemoryContextSwitchTo(listing->row_memory);
	SfScratch room = SF_NEW_SCRATCH;
	const char *path;
	char *column;

	if (folder->database == MyDatabaseId && folder->size > 0 && may_read(folder->relid) &&
		(column = get_attname(folder->relid, folder->attribute, true)) != NULL &&
		OidIsValid(get_atttype(folder->relid, folder->attribute)) &&
		(path = sf_cached_file_name(folder, &room)) != NULL)
		add_row(listing->result, folder, path, column);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(listing->row_memory);
}

/* simd_fdw_cache() */
Datum
simd_fdw_cache(PG_FUNCTION_ARGS)
{
	Listing listing = {
		(ReturnSetInfo *) fcinfo->resultinfo,
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw row", ALLOCSET_DEFAULT_SIZES)};

	InitMaterializedSRF(fcinfo, 0);
	sf_cache_forget_dropped();
	sf_cache_enforce_size();
	sf_cache_visit(list_column, &listing);
	return (Datum) 0;
}

/* simd_fdw_clear_cache(foreign_table regclass) */
Datum
simd_fdw_clear_cache(PG_FUNCTION_ARGS)
{
	Relation relation = sf_open_own_table(PG_GETARG_OID(0), AccessShareLock);

	sf_cache_clear_table(PG_GETARG_OID(0));
	table_close(relation, NoLock);
	PG_RETURN_VOID();
}
