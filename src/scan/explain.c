/*
 * explain.c
 *		What EXPLAIN shows of a scan.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "cache/cache.h"
#include "common/compat.h"
#include "common/settings.h"
#include "scan/scan.h"
#include "scan/state.h"
#include "store/files.h"
#include "store/shard.h"

/* Shows the program or the files. Like costs, their number and size vary from run to run. */
static void
explain_source(const SfScan *scan, ExplainState *state)
{
	const SfOptions *options = scan->options;
	List *files;

	if (options->program != NULL)
	{
		ExplainPropertyText("Foreign Program", options->program, state);
		return;
	}
	ExplainPropertyText("Foreign File", options->filename, state);
	if (!state->costs)
		return;

	files = state->analyze ? scan->queue->files : sf_list_shard(options, false);
	if (sf_is_pattern(&options->root, options->filename))
		ExplainPropertyInteger("Files", NULL, list_length(files), state);
	if (files != NIL && ((SfFile *) linitial(files))->size >= 0)
		ExplainPropertyInteger("Foreign File Size", "b", sf_total_size(files), state);
}

/* Shows the columns that are converted, or those of them that have no fast path. */
static void
explain_columns(const SfScan *scan, bool slow_ones, ExplainState *state)
{
	List *names = NIL;

	for (int i = 0; i < scan->options->ncolumns; i++)
	{
		const SfColumn *column = scan->columns[i];

		if (column != NULL && column->options->source != SF_SOURCE_NOTHING &&
			(!slow_ones || !column->is_fast))
			names = lappend(names, pstrdup(quote_identifier(column->options->name)));
	}
	if (names != NIL || state->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyList(slow_ones ? "Slow Columns" : "Converted Columns", names, state);
	else if (!slow_ones)
		ExplainPropertyText("Converted Columns", "none", state);
}

/* Shows the kernel, and whether it can do without the positions of fields. */
static void
explain_kernel(const SfScan *scan, ExplainState *state)
{
	const SfKernel *kernel = sf_reader_kernel(scan->reader);

	if (kernel == NULL)
		return;
	ExplainPropertyText("Kernel", kernel->name, state);
	if (scan->reader->counts_only && kernel->count != NULL)
		ExplainPropertyBool("Counts Only", true, state);
}

/* Shows one counter. */
static void
explain_count(const char *label, SfScan *scan, SfCounter counter, ExplainState *state)
{
	ExplainPropertyInteger(label, NULL, sf_scan_count(scan, counter), state);
}

/* Shows how often a shortcut was taken, if it ever was. */
static void
explain_shortcut(const char *label, SfScan *scan, SfCounter counter, ExplainState *state)
{
	if (sf_scan_count(scan, counter) > 0)
		explain_count(label, scan, counter, state);
}

/* Shows what has come from the column cache, and what has gone into it. */
static void
explain_cache(SfScan *scan, ExplainState *state)
{
	explain_count("Cache Blocks Read", scan, SF_COUNT_CACHE_READ, state);
	explain_count("Cache Blocks Skipped", scan, SF_COUNT_CACHE_SKIPPED, state);
	explain_count("Cache Blocks Parsed", scan, SF_COUNT_CACHE_PARSED, state);
	explain_count("Cache Values Read", scan, SF_COUNT_CACHE_VALUES, state);
	ExplainPropertyInteger("Cache Written", "kB",
						   (sf_scan_count(scan, SF_COUNT_CACHE_BYTES) + 1023) / 1024, state);
}

/* Shows what a scan has counted. Workers that each ran all of it do not report theirs. */
static void
explain_counters(SfScan *scan, ExplainState *state)
{
	sf_scan_update_counters(scan);
	if (scan->reader->tolerates_empty || scan->request.file_tested != NULL)
	{
		explain_count("Files Read", scan, SF_COUNT_FILES_READ, state);
		explain_count("Files Skipped", scan, SF_COUNT_FILES_SKIPPED, state);
	}
	if (scan->queue->early != NULL)
		explain_count("Files Read Ahead", scan, SF_COUNT_FILES_AHEAD, state);
	if (sf_queue_has_asked_index(scan->queue))
	{
		explain_count("Files Not Indexed", scan, SF_COUNT_FILES_NOT_INDEXED, state);
		explain_count("Blocks Read", scan, SF_COUNT_BLOCKS_READ, state);
		explain_count("Blocks Skipped", scan, SF_COUNT_BLOCKS_SKIPPED, state);
	}
	if (sf_has_cache(scan->options))
		explain_cache(scan, state);
	if (scan->options->on_error == SF_ON_ERROR_IGNORE)
		explain_count("Rows Skipped", scan, SF_COUNT_SKIPPED, state);
	explain_count("Slow Conversions", scan, SF_COUNT_SLOW_CONVERSIONS, state);
	if (state->verbose)
	{
		explain_count("Converted Fields", scan, SF_COUNT_CONVERSIONS, state);
		explain_shortcut("Bulk-Verified Bytes", scan, SF_COUNT_VERIFIED, state);
		explain_shortcut("Strided Fields", scan, SF_COUNT_STRIDED, state);
		explain_shortcut("Plain Log Fields", scan, SF_COUNT_PLAIN, state);
		explain_shortcut("Recalled Log Entries", scan, SF_COUNT_RECALLED, state);
		explain_shortcut("Vectorized Fields", scan, SF_COUNT_VECTORIZED, state);
		explain_shortcut("Same-Scale Numerics", scan, SF_COUNT_SAME_SCALE, state);
		explain_count("Inspected Records", scan, SF_COUNT_INSPECTED, state);
	}
}

/* Shows how a parallel scan was shared. */
void
sf_explain_chunks(SfScan *scan, ExplainState *state)
{
	if (!state->analyze || !state->verbose)
		return;
	explain_count("Chunks", scan, SF_COUNT_CHUNKS, state);
	explain_count("Worker Chunks", scan, SF_COUNT_WORKER_CHUNKS, state);
	explain_count("One-Pass Chunks", scan, SF_COUNT_ONE_PASS_CHUNKS, state);
	if (state->timing)
		ExplainPropertyFloat("Serial Time", "ms",
							 (double) sf_scan_count(scan, SF_COUNT_SERIAL_NS) / 1e6, 3, state);
}

/* Shows what a scan reads, and how. */
void
sf_explain_scan(SfScan *scan, ExplainState *state)
{
	explain_source(scan, state);
	explain_kernel(scan, state);
	explain_columns(scan, false, state);
	explain_columns(scan, true, state);
	if (state->analyze)
		explain_counters(scan, state);
}
