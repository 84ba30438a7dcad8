/*
 * settings.c
 *		The simd_fdw.* settings.
 */
#include "postgres.h"

#include <limits.h>

#include "miscadmin.h"
#include "utils/guc.h"

#include "common/settings.h"

#define DEFAULT_CHUNK_SIZE (256 * 1024)
#define DEFAULT_CACHE_KB (4 * 1024 * 1024)

int sf_chunk_size = DEFAULT_CHUNK_SIZE;
int sf_cache_size = DEFAULT_CACHE_KB;
bool sf_enable_filter_pushdown = true;
bool sf_enable_aggregate_pushdown = true;
bool sf_enable_projection_pushdown = true;
bool sf_enable_sort_pushdown = true;
bool sf_enable_limit_pushdown = true;
bool sf_enable_join_pushdown = true;
bool sf_enable_range_joins = true;
bool sf_enable_cte_pushdown = true;
bool sf_enable_window_pushdown = true;
bool sf_enable_json_shapes = true;
bool sf_enable_log_shortcuts = true;
bool sf_enable_rescan_cache = true;
bool sf_enable_batch_insert = true;
bool sf_enable_copy = false;
bool sf_enable_fast_printing = true;
bool sf_enable_index = true;
bool sf_enable_cache = true;
bool sf_enable_code_maps = true;
bool sf_enable_sampling = true;
bool sf_enable_read_ahead = true;
int sf_http_timeout = 30000;
int sf_http_retries = 7;
bool sf_enable_regex = true;

static int kernel_number = 0;

static const struct config_enum_entry kernel_names[] = {{"auto", 0, false}, {"generic", 1, false},
														{"avx2", 2, false}, {"avx512", 3, false},
														{"neon", 4, false}, {NULL, 0, false}};

/* Refuses a kernel that would die of an illegal instruction. */
static bool
check_kernel(int *value, void **extra, GucSource source)
{
	if (sf_find_kernel(kernel_names[*value].name) != NULL)
		return true;
	GUC_check_errdetail("This CPU cannot run the %s kernel.", kernel_names[*value].name);
	return false;
}

/* Defines an optimisation's off switch. */
static void
define_switch(const char *name, const char *description, bool *variable)
{
	DefineCustomBoolVariable(name, description, NULL, variable, true, PGC_USERSET, GUC_EXPLAIN,
							 NULL, NULL, NULL);
}

/* COPY is ours by default only if that is so from a session's start, and no query switches it. */
static void
define_enable_copy(void)
{
	sf_enable_copy = process_shared_preload_libraries_in_progress ||
					 strstr(session_preload_libraries_string, "simd_fdw") != NULL ||
					 strstr(local_preload_libraries_string, "simd_fdw") != NULL;
	DefineCustomBoolVariable("simd_fdw.enable_copy", "Lets simd_fdw run COPY in csv and text.",
							 NULL, &sf_enable_copy, sf_enable_copy, PGC_USERSET, 0, NULL, NULL,
							 NULL);
}

/* Makes the settings known to the server. */
void
sf_define_settings(void)
{
	DefineCustomEnumVariable("simd_fdw.kernel", "Selects the instruction set that splits files.",
							 NULL, &kernel_number, 0, kernel_names, PGC_USERSET, GUC_EXPLAIN,
							 check_kernel, NULL, NULL);
	DefineCustomIntVariable("simd_fdw.chunk_size",
							"Sets how much of a file a process takes at a time.", NULL,
							&sf_chunk_size, DEFAULT_CHUNK_SIZE, 64, 64 * 1024 * 1024, PGC_USERSET,
							GUC_UNIT_BYTE | GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomIntVariable("simd_fdw.cache_size",
							"Sets the most disk space that the cluster's column cache may take.",
							NULL, &sf_cache_size, DEFAULT_CACHE_KB, 0, INT_MAX, PGC_SIGHUP,
							GUC_UNIT_KB, NULL, NULL, NULL);
	define_switch("simd_fdw.enable_filter_pushdown", "Lets the scan filter whole batches.",
				  &sf_enable_filter_pushdown);
	define_switch("simd_fdw.enable_aggregate_pushdown", "Lets the scan aggregate whole batches.",
				  &sf_enable_aggregate_pushdown);
	define_switch("simd_fdw.enable_projection_pushdown",
				  "Lets the scan compute output expressions for whole batches.",
				  &sf_enable_projection_pushdown);
	define_switch("simd_fdw.enable_sort_pushdown", "Lets ORDER BY work on whole batches.",
				  &sf_enable_sort_pushdown);
	define_switch("simd_fdw.enable_limit_pushdown",
				  "Lets ORDER BY ... LIMIT drop rows before their other columns are converted.",
				  &sf_enable_limit_pushdown);
	define_switch("simd_fdw.enable_json_shapes",
				  "Lets JSON records be split by the shape of earlier ones.",
				  &sf_enable_json_shapes);
	define_switch("simd_fdw.enable_log_shortcuts",
				  "Lets the plain lines of a log be split without the general matcher.",
				  &sf_enable_log_shortcuts);
	define_switch("simd_fdw.enable_join_pushdown", "Lets joins work on whole batches.",
				  &sf_enable_join_pushdown);
	define_switch("simd_fdw.enable_range_joins", "Lets joins search sorted rows for inequalities.",
				  &sf_enable_range_joins);
	define_switch("simd_fdw.enable_cte_pushdown", "Lets a materialized CTE be read in batches.",
				  &sf_enable_cte_pushdown);
	define_switch("simd_fdw.enable_window_pushdown",
				  "Lets window functions and DISTINCT ON work on whole batches.",
				  &sf_enable_window_pushdown);
	define_switch("simd_fdw.enable_rescan_cache", "Lets a scan that is run again keep its rows.",
				  &sf_enable_rescan_cache);
	define_switch("simd_fdw.enable_batch_insert", "Lets INSERT ... SELECT insert in batches.",
				  &sf_enable_batch_insert);
	define_switch("simd_fdw.enable_fast_printing", "Writes common types without output functions.",
				  &sf_enable_fast_printing);
	define_switch("simd_fdw.enable_regex", "Lets regular expressions be matched on whole batches.",
				  &sf_enable_regex);
	define_switch("simd_fdw.enable_index", "Lets a scan skip blocks by its table's index.",
				  &sf_enable_index);
	define_switch("simd_fdw.enable_cache", "Lets a scan read and fill its table's column cache.",
				  &sf_enable_cache);
	define_switch("simd_fdw.enable_code_maps",
				  "Lets expressions, groups and joins work once for each entry of a dictionary.",
				  &sf_enable_code_maps);
	define_switch("simd_fdw.enable_sampling",
				  "Lets the planner sample the files of a table that has no current statistics.",
				  &sf_enable_sampling);
	define_switch("simd_fdw.enable_read_ahead",
				  "Lets a scan ask for remote bytes before it needs them.", &sf_enable_read_ahead);
	DefineCustomIntVariable("simd_fdw.http_timeout", "Sets how long a remote server may be silent.",
							NULL, &sf_http_timeout, sf_http_timeout, 1, PG_INT32_MAX, PGC_USERSET,
							GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"simd_fdw.http_retries", "Sets how often a failed request is tried again.", NULL,
		&sf_http_retries, sf_http_retries, 0, 100, PGC_USERSET, 0, NULL, NULL, NULL);
	define_enable_copy();
	MarkGUCPrefixReserved("simd_fdw");
}

/* The kernel that simd_fdw.kernel asks for. */
const SfKernel *
sf_chosen_kernel(void)
{
	return sf_find_kernel(kernel_names[kernel_number].name);
}
