/*
 * compat.h
 *		Every difference between PostgreSQL 15, 16, 17, 18 and 19.
 */
#ifndef SF_COMMON_COMPAT_H
#define SF_COMMON_COMPAT_H

#if PG_VERSION_NUM < 150000
#error "simd_fdw needs PostgreSQL 15 or later"
#endif

/*
 * Has this major version been tested? Code that depends on how the server works inside, and not
 * only on a documented interface, is switched off elsewhere. Raise the bound after testing against
 * a server that was built with assertions.
 */
#ifndef SF_SERVER_IS_TESTED
#define SF_SERVER_IS_TESTED (PG_VERSION_NUM < 200000)
#endif

#include "catalog/pg_foreign_server.h"
#include "commands/explain.h"
#include "commands/vacuum.h"
#include "executor/executor.h"
#include "optimizer/pathnode.h"
#include "utils/acl.h"
#include "utils/datetime.h"
#include "utils/pg_locale.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define sf_owns_relation(relid, role) object_ownercheck(RelationRelationId, relid, role)
#define sf_check_execute(function, role)                                                           \
	object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE)
#define sf_check_server_usage(server, role)                                                        \
	object_aclcheck(ForeignServerRelationId, server, role, ACL_USAGE)
#else
#define sf_check_server_usage(server, role) pg_foreign_server_aclcheck(server, role, ACL_USAGE)
#define sf_owns_relation(relid, role) pg_class_ownercheck(relid, role)
#define sf_check_execute(function, role) pg_proc_aclcheck(function, role, ACL_EXECUTE)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define sf_analyze_delay_point() vacuum_delay_point(true)
#else
#define sf_analyze_delay_point() vacuum_delay_point()
#endif

/* EXPLAIN qualifies columns if there are several relations. 18's entry for GROUP BY is none. */
#if PG_VERSION_NUM >= 180000
#define sf_explained_relations(state) ((state)->rtable_size)
#else
#define sf_explained_relations(state) list_length((state)->rtable)
#endif

/* From 18 on, a path counts the nodes in it that an enable_... setting has switched off. */
#if PG_VERSION_NUM >= 180000
#define sf_add_disabled_nodes(path, child) ((path)->disabled_nodes += (child)->disabled_nodes)
#else
#define sf_add_disabled_nodes(path, child) ((void) 0)
#endif

/* Before 18, ExecutorRun is also told whether it will be called only once. */
#if PG_VERSION_NUM >= 180000
#define SF_RUN_ONCE_PARAMETER
#define SF_RUN_ONCE_ARGUMENT(condition)
#else
#define SF_RUN_ONCE_PARAMETER , bool once
#define SF_RUN_ONCE_ARGUMENT(condition) , (once && (condition))
#endif

/*
 * Does a collation order strings by their bytes, and does it know the case of ASCII letters only?
 */
#if PG_VERSION_NUM >= 180000
#define sf_collation_sorts_bytes(collation) (pg_newlocale_from_collation(collation)->collate_is_c)
#define sf_collation_is_ascii(collation) (pg_newlocale_from_collation(collation)->ctype_is_c)
#else
#define sf_collation_sorts_bytes(collation) lc_collate_is_c(collation)
#define sf_collation_is_ascii(collation) lc_ctype_is_c(collation)
#endif

#if PG_VERSION_NUM >= 190000
#define sf_executor_run(query) ExecutorRun(query, ForwardScanDirection, 0)
#define sf_index_beginscan(table, index, snapshot, nkeys)                                          \
	index_beginscan(table, index, snapshot, NULL, nkeys, 0, 0)
#elif PG_VERSION_NUM >= 180000
#define sf_executor_run(query) ExecutorRun(query, ForwardScanDirection, 0)
#define sf_index_beginscan(table, index, snapshot, nkeys)                                          \
	index_beginscan(table, index, snapshot, NULL, nkeys, 0)
#else
#define sf_executor_run(query) ExecutorRun(query, ForwardScanDirection, 0, true)
#define sf_index_beginscan(table, index, snapshot, nkeys)                                          \
	index_beginscan(table, index, snapshot, nkeys, 0)
#endif

#if PG_VERSION_NUM >= 190000
#define sf_plan_query(query, text, options, parameters)                                            \
	pg_plan_query(query, text, options, parameters, NULL)
#else
#define sf_plan_query(query, text, options, parameters)                                            \
	pg_plan_query(query, text, options, parameters)
#define NodeInstrumentation Instrumentation
#define TupleDescFinalize(descriptor) ((void) 0)
#endif

/*
 * From 19 on, the join hook is also called for relations that eager aggregation has grouped. The
 * side of a semi join that is made unique is then a relation of its own, and no longer a path that
 * the hook must make. And a relation has a mask of the methods that it may use, which plan advice
 * can narrow.
 */
#if PG_VERSION_NUM >= 190000
#define sf_unique_inner_path(root, inner, extra) ((inner)->cheapest_total_path)
#define sf_may_hash_join(extra) (((extra)->pgs_mask & PGS_HASHJOIN) != 0)
#define sf_join_methods(rel) ((rel)->pgs_mask)
#define sf_set_join_methods(rel, mask) ((rel)->pgs_mask = (mask))
#else
#define IS_GROUPED_REL(rel) false
#define sf_unique_inner_path(root, inner, extra)                                                   \
	((Path *) create_unique_path(root, inner, (inner)->cheapest_total_path, (extra)->sjinfo))
#define sf_may_hash_join(extra) enable_hashjoin
#define PGS_NESTLOOP_ANY 1
#define sf_join_methods(rel) ((uint64) enable_nestloop)
#define sf_set_join_methods(rel, mask) (enable_nestloop = (mask) != 0)
#endif

/* The conditions, such as rank() <= 3, that the planner has given to a WindowAggPath. */
#if PG_VERSION_NUM >= 170000
#define sf_run_conditions(path) ((path)->runCondition)
#else
#define sf_run_conditions(path) ((path)->winclause->runCondition)
#endif

#if PG_VERSION_NUM >= 190000
#define sf_ignores_nulls(call)                                                                     \
	((call)->ignore_nulls == PARSER_IGNORE_NULLS || (call)->ignore_nulls == IGNORE_NULLS)
#else
#define sf_ignores_nulls(call) false
#endif

/* Moves an aggregate's new state into the memory of states, and frees the old one. */
#if PG_VERSION_NUM >= 160000
#define sf_keep_transition_value ExecAggCopyTransValue
#else
#define sf_keep_transition_value ExecAggTransReparent
#endif

/* From 18 on, the result of grouping sets marks its keys, which may have been made NULL. */
#if PG_VERSION_NUM >= 180000
#include "rewrite/rewriteManip.h"
#define sf_before_grouping(root, node)                                                             \
	((root)->group_rtindex > 0                                                                     \
		 ? remove_nulling_relids(node, bms_make_singleton((root)->group_rtindex), NULL)            \
		 : (node))
#else
#define sf_before_grouping(root, node) (node)
#endif

/* A wait event set belongs to a resource owner from 17 on, and before that to a memory context. */
#if PG_VERSION_NUM >= 170000
#define sf_create_wait_event_set(nevents) CreateWaitEventSet(CurrentResourceOwner, nevents)
#else
#define sf_create_wait_event_set(nevents) CreateWaitEventSet(CurrentMemoryContext, nevents)
#endif

/* From 18 on there is a reverse of bytea too. */
#if PG_VERSION_NUM < 180000
#define F_REVERSE_TEXT F_REVERSE
#endif

/* MERGE has had WHEN NOT MATCHED BY SOURCE since 17. */
#if PG_VERSION_NUM >= 170000
#define sf_is_not_matched_by_source(action)                                                        \
	((action)->matchKind == MERGE_WHEN_NOT_MATCHED_BY_SOURCE)
#else
#define sf_is_not_matched_by_source(action) false
#endif

/* CHECK constraints and foreign keys can be NOT ENFORCED since 18. */
#if PG_VERSION_NUM >= 180000
#define sf_check_is_enforced(check) ((check)->ccenforced)
#define sf_foreign_key_is_enforced(key) ((key)->conenforced)
#else
#define sf_check_is_enforced(check) true
#define sf_foreign_key_is_enforced(key) true
#endif

/* Does this server's own COPY stop at a csv line that holds only \. ? */
#define SF_COPY_ENDS_CSV_AT_MARKER (PG_VERSION_NUM < 180000)

/* PROGRESS_COPY_TUPLES_SKIPPED, which came with 17. Earlier views leave its place unused. */
#define SF_PROGRESS_SKIPPED 6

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

/* Calls an input function and returns its error, if it is one that can be had without a jump. */
#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#define SF_HAS_SOFT_ERRORS true
static inline ErrorData *
sf_input_softly(FmgrInfo *function, char *text, Oid ioparam, int32 typmod, Datum *value)
{
	ErrorSaveContext errors = {.type = T_ErrorSaveContext, .details_wanted = true};

	InputFunctionCallSafe(function, text, ioparam, typmod, (Node *) &errors, value);
	return errors.error_data;
}
#else
#define SF_HAS_SOFT_ERRORS false
static inline ErrorData *
sf_input_softly(FmgrInfo *function, char *text, Oid ioparam, int32 typmod, Datum *value)
{
	*value = InputFunctionCall(function, text, ioparam, typmod);
	return NULL;
}
#endif

/*
 * DecodeTimezoneAbbrev for a lower-case name: TZ or DTZ and an offset, DYNTZ and a zone, or else.
 */
static inline int
sf_decode_abbreviation(char *name, int *offset, pg_tz **varying)
{
#if PG_VERSION_NUM >= 160000
	DateTimeErrorExtra extra;
	int type;

	return DecodeTimezoneAbbrev(0, name, &type, offset, varying, &extra) == 0 ? type
																			  : UNKNOWN_FIELD;
#else
	return DecodeTimezoneAbbrev(0, name, offset, varying);
#endif
}

/* Does a lower-case zone abbreviation stand for UTC in timestamps read while zone is in force? */
static inline bool
sf_abbreviation_is_utc(char *name, pg_tz *zone)
{
	int offset = 0;
	pg_tz *varying;
	int type = sf_decode_abbreviation(name, &offset, &varying);

#if PG_VERSION_NUM >= 180000
	for (int position = 0;;)
	{
		const char *own = pg_get_next_timezone_abbrev(&position, zone);

		if (own == NULL)
			break;
		if (pg_strcasecmp(own, name) == 0)
			return false;
	}
#endif
	return type == TZ && offset == 0;
}

/* Empties what the server remembers about the session's time zone. */
#if PG_VERSION_NUM >= 180000
#define sf_forget_session_zone() ClearTimeZoneAbbrevCache()
#else
#define sf_forget_session_zone() ((void) 0)
#endif

/* How rows of a partitioned table become rows of this leaf; NULL if they are alike. */
static inline TupleConversionMap *
sf_root_to_leaf_map(ResultRelInfo *leaf, EState *estate)
{
#if PG_VERSION_NUM >= 160000
	return ExecGetRootToChildMap(leaf, estate);
#else
	return leaf->ri_RootToPartitionMap;
#endif
}

/* ExecInsertIndexTuples for a plain INSERT. Returns the indexes whose check is deferred. */
static inline List *
sf_insert_index_entries(ResultRelInfo *info, TupleTableSlot *slot, EState *estate)
{
#if PG_VERSION_NUM >= 190000
	return ExecInsertIndexTuples(info, estate, 0, slot, NIL, NULL);
#elif PG_VERSION_NUM >= 160000
	return ExecInsertIndexTuples(info, slot, estate, false, false, NULL, NIL, false);
#else
	return ExecInsertIndexTuples(info, slot, estate, false, false, NULL, NIL);
#endif
}

/* The owner of the view through which a table is read or written, or else InvalidOid. */
#if PG_VERSION_NUM >= 160000
#define sf_scanned_as(plan, estate) ((plan)->checkAsUser)
#define sf_written_as(table, estate) ExecGetResultRelCheckAsUser(table, estate)
#else
#define sf_scanned_as(plan, estate) (exec_rt_fetch((plan)->scan.scanrelid, estate)->checkAsUser)
#define sf_written_as(table, estate)                                                               \
	(exec_rt_fetch(((table)->ri_RangeTableIndex != 0 ? (table) : (table)->ri_RootResultRelInfo)    \
					   ->ri_RangeTableIndex,                                                       \
				   estate)                                                                         \
		 ->checkAsUser)
#endif

/* From 16 on, the privileges that a relation takes are kept apart from the range table. */
#if PG_VERSION_NUM >= 160000
#define sf_permissions_of(item) ((item)->p_perminfo)
#define sf_check_permissions(pstate)                                                               \
	ExecCheckPermissions((pstate)->p_rtable, (pstate)->p_rteperminfos, true)
#define sf_take_range_table(query, pstate)                                                         \
	((query)->rtable = (pstate)->p_rtable, (query)->rteperminfos = (pstate)->p_rteperminfos)
#else
#define sf_permissions_of(item) ((item)->p_rte)
#define sf_check_permissions(pstate) ExecCheckRTPerms((pstate)->p_rtable, true)
#define sf_take_range_table(query, pstate) ((query)->rtable = (pstate)->p_rtable)
#endif

/* ExecInitRangeTable for a ParseState with one relation. */
#if PG_VERSION_NUM >= 180000
#define sf_init_range_table(estate, pstate)                                                        \
	ExecInitRangeTable(estate, (pstate)->p_rtable, (pstate)->p_rteperminfos, bms_make_singleton(1))
#elif PG_VERSION_NUM >= 160000
#define sf_init_range_table(estate, pstate)                                                        \
	ExecInitRangeTable(estate, (pstate)->p_rtable, (pstate)->p_rteperminfos)
#else
#define sf_init_range_table(estate, pstate) ExecInitRangeTable(estate, (pstate)->p_rtable)
#endif

/* The subtransactions in which a relation last and first got new storage. */
#if PG_VERSION_NUM >= 160000
#define sf_new_storage_subid(rel) ((rel)->rd_newRelfilelocatorSubid)
#define sf_first_new_storage_subid(rel) ((rel)->rd_firstRelfilelocatorSubid)
#else
#define sf_new_storage_subid(rel) ((rel)->rd_newRelfilenodeSubid)
#define sf_first_new_storage_subid(rel) ((rel)->rd_firstRelfilenodeSubid)
#endif

/* The server has read at least so many bytes from the client that it has not used yet. */
#if PG_VERSION_NUM >= 170000
#define sf_client_bytes_buffered() pq_buffer_remaining_data()
#else
#define sf_client_bytes_buffered() 0
#endif

/* Does the progress of COPY FROM count the rows that wait to be inserted? */
#define SF_COPY_COUNTS_WAITING_ROWS (PG_VERSION_NUM < 160000)

#if PG_VERSION_NUM >= 190000
#define sf_copy_is_csv(options) ((options)->format == COPY_FORMAT_CSV)
#define sf_table_beginscan(rel, snapshot) table_beginscan(rel, snapshot, 0, NULL, 0)
#else
#define sf_copy_is_csv(options) ((options)->csv_mode)
#define sf_table_beginscan(rel, snapshot) table_beginscan(rel, snapshot, 0, NULL)
#endif

/* COPY's option DEFAULT came with 16, and since then its defaults are listed by column. */
#if PG_VERSION_NUM >= 160000
#define sf_copy_default_marker(options) ((options)->default_print)
#define sf_copy_default(cstate, i) ((cstate)->defexprs[(cstate)->defmap[i]])
#else
#define sf_copy_default_marker(options) ((char *) NULL)
#define sf_copy_default(cstate, i) ((cstate)->defexprs[i])
#endif

/* ON_ERROR came with 17, and LOG_VERBOSITY silent with 18. Asking for a skipped row forgets it. */
#if PG_VERSION_NUM >= 170000
#define sf_copy_skips_rows(cstate) ((cstate)->escontext != NULL)
#define sf_copy_has_skipped_row(cstate)                                                            \
	(SOFT_ERROR_OCCURRED((cstate)->escontext) &&                                                   \
	 ((cstate)->escontext->error_occurred = false, true))
#define sf_copy_skipped_rows(cstate) ((int64) (cstate)->num_errors)
#define sf_copy_is_silent(cstate) ((int) (cstate)->opts.log_verbosity < COPY_LOG_VERBOSITY_DEFAULT)
#else
#define sf_copy_skips_rows(cstate) false
#define sf_copy_has_skipped_row(cstate) false
#define sf_copy_skipped_rows(cstate) 0
#define sf_copy_is_silent(cstate) false
#endif

#endif
