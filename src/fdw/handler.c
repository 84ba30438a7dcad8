/*
 * handler.c
 *		The module's entry points: its start, the handler and the validator.
 *
 * This folder is where the server calls in. It takes the planner's and the executor's requests,
 * through the wrapper's callbacks and a few hooks, and returns sizes, costs, paths, plans and
 * EXPLAIN's lines. The work itself is done by the other folders, none of which includes this one,
 * so that ANALYZE, the index and the loader can run a scan without a plan.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "catalog/pg_foreign_table.h"
#include "fmgr.h"

#include "common/options.h"
#include "common/settings.h"
#include "copy/copy.h"
#include "exec/bare_scan.h"
#include "fdw/join_safety.h"
#include "fdw/node.h"
#include "fdw/paths.h"
#include "fdw/safety.h"
#include "fdw/upper.h"
#include "infer/columns.h"
#include "infer/import.h"
#include "insert/plan.h"
#include "join/join.h"
#include "sniff/hints.h"
#include "stats/analyze.h"
#include "stats/statistics.h"
#include "write/modify.h"
#include "write/redirection.h"
#include "write/table_options.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(simd_fdw_handler);
PG_FUNCTION_INFO_V1(simd_fdw_validator);

PGDLLEXPORT void _PG_init(void);

/* Runs when a backend loads the library. */
void
_PG_init(void)
{
	sf_define_settings();
	sf_set_hint_routines(&sf_hint_routines);
	sf_set_column_guesser(sf_infer_columns);
	sf_parallel_safety_init();
	sf_statistics_init();
	sf_join_safety_init();
	sf_batch_insert_init();
	sf_scan_paths_init();
	sf_upper_paths_init();
	sf_join_init();
	sf_bare_scan_init();
	sf_copy_init();
	sf_redirection_init(simd_fdw_validator);
}

/* Returns the wrapper's callbacks. */
Datum
simd_fdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	sf_add_plan_routines(routine);
	sf_add_node_routines(routine);
	sf_add_modify_routines(routine);
	routine->AnalyzeForeignTable = sf_analyze_table;
	routine->ImportForeignSchema = sf_import_schema;
	PG_RETURN_POINTER(routine);
}

/* Checks the options of a wrapper, server, user mapping, table or column. */
Datum
simd_fdw_validator(PG_FUNCTION_ARGS)
{
	List *options = untransformRelOptions(PG_GETARG_DATUM(0));

	sf_options_validate(options, PG_GETARG_OID(1));
	if (PG_GETARG_OID(1) == ForeignTableRelationId)
		sf_validate_write_to(options);
	PG_RETURN_VOID();
}
