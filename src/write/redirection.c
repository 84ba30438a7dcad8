/*
 * redirection.c
 *		Keeping a server's directory from moving its tables' writes without the right to write.
 *
 * write_to is relative to the directory, so to set, change or drop that is to choose where a table
 * writes. A validator is not told its server, but the object access hook is. ALTER SERVER calls the
 * validator first, which loads this library, so the hook is in place in any session.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/reloptions.h"
#include "access/table.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/acl.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "common/option_values.h"
#include "common/server_options.h"
#include "write/redirection.h"

static object_access_hook_type previous_hook;
static PGFunction own_validator;

/*
 * Takes the lock that keeps a change of directory and a new write_to, neither of which sees the
 * other before it commits, from passing each other. It stands for all servers of the database.
 */
static bool
lock_directories(LOCKMODE mode, bool wait)
{
	LOCKTAG tag;

	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, ForeignServerRelationId, InvalidOid, 0);
	return LockAcquire(&tag, mode, false, !wait) != LOCKACQUIRE_NOT_AVAIL;
}

/* For whoever sets write_to. To wait would be to agree to a directory that they have not seen. */
void
sf_hold_directories(void)
{
	if (!lock_directories(RowExclusiveLock, false))
		ereport(ERROR,
				(errcode(ERRCODE_LOCK_NOT_AVAILABLE),
				 errmsg("cannot set write_to while a server's directory is being changed"),
				 errhint("When that transaction has ended, check the directory of the table's "
						 "server, and try again.")));
}

/* Returns an option from a catalog's row, or NULL. */
static const char *
option_of_row(Relation catalog, HeapTuple row, AttrNumber attribute, const char *name)
{
	bool is_null;
	Datum options = heap_getattr(row, attribute, RelationGetDescr(catalog), &is_null);

	return is_null ? NULL : sf_option_in(untransformRelOptions(options), name);
}

/* Returns whether the current command changes an option. The caches do not show that yet. */
static bool
changes_option(const ForeignServer *server, const char *name)
{
	Relation catalog = table_open(ForeignServerRelationId, AccessShareLock);
	const char *before = sf_option_in(server->options, name);
	const char *after = NULL;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&key, Anum_pg_foreign_server_oid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(server->serverid));
	scan = systable_beginscan(catalog, ForeignServerOidIndexId, true, SnapshotSelf, 1, &key);
	if (HeapTupleIsValid(row = systable_getnext(scan)))
		after = option_of_row(catalog, row, Anum_pg_foreign_server_srvoptions, name);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return before == NULL || after == NULL ? before != after : strcmp(before, after) != 0;
}

/* Returns whether any table of a server has write_to, whatever the isolation level. */
static bool
has_writing_table(Oid server)
{
	Relation catalog = table_open(ForeignTableRelationId, AccessShareLock);
	bool found = false;
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;

	ScanKeyInit(&key, Anum_pg_foreign_table_ftserver, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(server));
	scan = systable_beginscan(catalog, InvalidOid, false, SnapshotSelf, 1, &key);
	while (!found && HeapTupleIsValid(row = systable_getnext(scan)))
		found = option_of_row(catalog, row, Anum_pg_foreign_table_ftoptions, "write_to") != NULL;
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

/* Returns whether a server is one of this wrapper's, under whatever name. */
static bool
is_own_server(const ForeignServer *server)
{
	Oid validator = GetForeignDataWrapper(server->fdwid)->fdwvalidator;
	FmgrInfo function = {0};

	if (OidIsValid(validator))
		fmgr_info(validator, &function);
	return function.fn_addr == own_validator;
}

/* object_access_hook. */
static void
on_object_access(ObjectAccessType access, Oid catalog, Oid object, int subid, void *argument)
{
	const ForeignServer *server;
	const char *name;

	if (previous_hook != NULL)
		previous_hook(access, catalog, object, subid, argument);
	if (access != OAT_POST_ALTER || catalog != ForeignServerRelationId ||
		has_privs_of_role(GetUserId(), ROLE_PG_WRITE_SERVER_FILES))
		return;
	server = GetForeignServer(object);
	name = changes_option(server, "directory")  ? "directory"
		   : changes_option(server, "endpoint") ? "endpoint"
		   : changes_option(server, "region")   ? "region"
												: NULL;
	if (name == NULL || !is_own_server(server))
		return;
	lock_directories(ShareLock, true);
	if (has_writing_table(object))
		sf_require_role(
			ROLE_PG_WRITE_SERVER_FILES,
			psprintf("change the \"%s\" option of a server that has tables with write_to", name));
}

/* Installs the hook. */
void
sf_redirection_init(PGFunction validator)
{
	own_validator = validator;
	previous_hook = object_access_hook;
	object_access_hook = on_object_access;
}
