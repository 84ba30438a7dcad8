/*
 * foreign_table.c
 *		Telling simd_fdw's tables from others.
 *
 * Users may create their own wrappers and servers on the handler, so names tell nothing. A table is
 * ours if its callbacks are.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/objectaddress.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "common/compat.h"
#include "exec/foreign_table.h"
#include "exec/scan_node.h"

/* Are these the callbacks of a simd_fdw table? The argument may be NULL. */
bool
sf_is_our_routine(const FdwRoutine *routine)
{
	return routine != NULL && routine->IterateForeignScan == sf_iterate_foreign_scan;
}

/* Opens a simd_fdw table. Any other relation is an error. */
static Relation
open_table(Oid relid, LOCKMODE lock)
{
	Relation relation = table_open(relid, lock);

	if (relation->rd_rel->relkind != RELKIND_FOREIGN_TABLE ||
		!sf_is_our_routine(GetFdwRoutineForRelation(relation, false)))
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
						errmsg("\"%s\" is not a simd_fdw foreign table",
							   RelationGetRelationName(relation))));
	return relation;
}

/* Opens a simd_fdw table for a function that only its owner may call. */
Relation
sf_open_own_table(Oid relid, LOCKMODE lock)
{
	if (!sf_owns_relation(relid, GetUserId()))
		aclcheck_error(ACLCHECK_NOT_OWNER, get_relkind_objtype(get_rel_relkind(relid)),
					   get_rel_name(relid));
	return open_table(relid, lock);
}

/* Opens a simd_fdw table for a function that needs SELECT on the whole of it. */
Relation
sf_open_table_to_read(Oid relid)
{
	AclResult access = pg_class_aclcheck(relid, GetUserId(), ACL_SELECT);

	if (access != ACLCHECK_OK)
		aclcheck_error(access, get_relkind_objtype(get_rel_relkind(relid)), get_rel_name(relid));
	return open_table(relid, AccessShareLock);
}
