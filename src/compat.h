/*
 * compat.h
 *		Every difference between PostgreSQL 15, 16, 17 and 18.
 */
#ifndef SF_COMPAT_H
#define SF_COMPAT_H

#if PG_VERSION_NUM < 150000
#error "simd_fdw needs PostgreSQL 15 or later"
#endif

#include "commands/explain.h"
#include "commands/vacuum.h"
#include "optimizer/pathnode.h"
#include "utils/acl.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define sf_owns_relation(relid, role) object_ownercheck(RelationRelationId, relid, role)
#else
#define sf_owns_relation(relid, role) pg_class_ownercheck(relid, role)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define sf_analyze_delay_point() vacuum_delay_point(true)
#else
#define sf_analyze_delay_point() vacuum_delay_point()
#endif

/* Does this server's own COPY stop at a csv line that holds only \. ? */
#define SF_COPY_ENDS_CSV_AT_MARKER (PG_VERSION_NUM < 180000)

/* create_foreignscan_path, without the arguments that we never set. */
static inline ForeignPath *
sf_create_scan_path(PlannerInfo *root, RelOptInfo *rel, double rows, Cost startup, Cost total)
{
	return create_foreignscan_path(root, rel, NULL, rows,
#if PG_VERSION_NUM >= 180000
								   0,
#endif
								   startup, total, NIL, rel->lateral_relids, NULL,
#if PG_VERSION_NUM >= 170000
								   NIL,
#endif
								   NIL);
}

#endif
