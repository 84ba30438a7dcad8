/*
 * index_scan.c
 *		One scan's use of its table's index: which blocks of each file it has to read.
 *
 * Skipping must never add an error. So an operand that fails to evaluate is simply not used, and
 * one that needs a subquery's result is used only after the executor has run that subquery.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "pgtime.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "common/catch.h"
#include "common/settings.h"
#include "index/block_test.h"
#include "index/index_scan.h"

struct SfIndexScan
{
	SfIndexRequest request;
	MemoryContext parent;
	ExprContext *econtext;

	/* These are set up at first use, and again if the session's time zone changes. */
	const pg_tz *zone;
	MemoryContext memory; /* NULL if there is no index to use */
	SfIndex *index;
	bool is_stored; /* else it only describes the columns */

	/* These are set up for each pass over the files. */
	MemoryContext pass_memory;
	bool has_tests;
	List *tests;
	List *waiting; /* the comparisons among them whose operands have not been evaluated */

	/* These are about the current file. */
	MemoryContext file_memory;
	SfBlockChoice choice;
	MemoryContext segment_memory;
	SfSegment *segment;
};

/* An operand that is being evaluated under sf_try. */
typedef struct Evaluation
{
	SfIndexScan *scan;
	SfBlockTest *test;
} Evaluation;

/* Returns a scan that has not looked for the index yet. It lives in the current memory context. */
SfIndexScan *
sf_index_scan_create(const SfIndexRequest *request)
{
	SfIndexScan *scan = palloc0(sizeof(SfIndexScan));

	scan->request = *request;
	scan->parent = CurrentMemoryContext;
	return scan;
}

/* Frees all that the scan holds. It can still be used afterwards. */
void
sf_index_scan_release(SfIndexScan *scan)
{
	if (scan->memory != NULL)
		MemoryContextDelete(scan->memory);
	*scan = (SfIndexScan){.request = scan->request,
						  .parent = scan->parent,
						  .econtext = scan->econtext,
						  .zone = scan->index == NULL ? scan->zone : NULL};
}

/* Forgets the operands and the restrictions, as the parameters may have changed. */
void
sf_index_scan_restart(SfIndexScan *scan)
{
	if (scan->memory != NULL)
		MemoryContextReset(scan->pass_memory);
	scan->has_tests = false;
	scan->tests = scan->waiting = NIL;
}

static Snapshot
snapshot_of(const SfIndexRequest *request)
{
	if (request->estate != NULL && request->estate->es_snapshot != NULL)
		return request->estate->es_snapshot;
	return ActiveSnapshotSet() ? GetActiveSnapshot() : NULL;
}

static MemoryContext
new_memory(MemoryContext parent)
{
	return AllocSetContextCreate(parent, "simd_fdw index", ALLOCSET_DEFAULT_SIZES);
}

/* Looks for the index under the present settings, and returns whether there is one to use. */
static bool
open_index(SfIndexScan *scan)
{
	const SfIndexRequest *request = &scan->request;
	bool may_be_stored = sf_enable_index && snapshot_of(request) != NULL;
	MemoryContext outer;

	if (scan->zone == session_timezone)
		return scan->index != NULL;
	sf_index_scan_release(scan);
	scan->zone = session_timezone;
	if ((!may_be_stored && !request->has_cache) ||
		sf_has_volatile_default(request->relation, request->options))
		return false;

	outer = MemoryContextSwitchTo(scan->memory = new_memory(scan->parent));
	if (may_be_stored)
		scan->index = sf_index_open(request->relation, request->options, snapshot_of(request));
	scan->is_stored = scan->index != NULL;
	if (!scan->is_stored && request->has_cache)
		scan->index = sf_index_describe(request->relation, request->options);
	MemoryContextSwitchTo(outer);
	if (scan->index == NULL)
	{
		sf_index_scan_release(scan);
		return false;
	}
	scan->pass_memory = new_memory(scan->memory);
	scan->file_memory = new_memory(scan->memory);
	scan->segment_memory = new_memory(scan->memory);
	return true;
}

/* Adds the comparisons in a list of tests to those that wait for their operands. */
static void
collect_comparisons(SfIndexScan *scan, List *tests)
{
	ListCell *cell;

	foreach (cell, tests)
	{
		SfBlockTest *test = lfirst(cell);

		collect_comparisons(scan, test->arguments);
		if (test->operand != NULL)
			scan->waiting = lappend(scan->waiting, test);
	}
}

/*
 * Makes the tests of this pass, and returns false if there is no index. A scan that only counts has
 * none, so that all its processes agree on the blocks that are counted.
 */
static bool
prepare_tests(SfIndexScan *scan)
{
	if (!open_index(scan))
		return false;
	if (!scan->has_tests && !scan->request.counts_only)
	{
		MemoryContext outer = MemoryContextSwitchTo(scan->pass_memory);

		scan->tests = sf_make_block_tests(scan->index, scan->request.conditions);
		collect_comparisons(scan, scan->tests);
		MemoryContextSwitchTo(outer);
	}
	scan->has_tests = true;
	return true;
}

/* Returns whether the index may save this scan any reading. */
bool
sf_index_scan_can_skip(SfIndexScan *scan)
{
	return prepare_tests(scan) && scan->is_stored &&
		   (scan->request.counts_only || scan->tests != NIL);
}

bool
sf_index_scan_has_tests(SfIndexScan *scan)
{
	return prepare_tests(scan) && scan->tests != NIL;
}

/* Returns whether it is worth restricting a column. */
bool
sf_index_scan_has_column(SfIndexScan *scan, int column)
{
	return prepare_tests(scan) && !scan->request.counts_only &&
		   scan->index->classes[column] != SF_CLASS_NONE;
}

/* Adds a comparison with given values, if the index can make it. */
static void
add_restriction(SfIndexScan *scan, int column, SfBlockTestKind kind, Oid type, const Datum *values,
				int count)
{
	MemoryContext outer;
	SfBlockTest *test;

	if (!sf_index_scan_has_column(scan, column) ||
		!sf_classes_are_comparable(scan->index->classes[column], sf_type_of(type)->key_class))
		return;
	outer = MemoryContextSwitchTo(scan->pass_memory);
	test = palloc(sizeof(SfBlockTest));
	*test = (SfBlockTest){.kind = kind, .column = column};
	sf_set_operand_values(test, scan->index->classes[column], type, values, NULL, count);
	scan->tests = lappend(scan->tests, test);
	MemoryContextSwitchTo(outer);
}

/* See sf_queue_restrict_to_values. */
void
sf_index_scan_restrict_to_values(SfIndexScan *scan, int column, Oid type, const Datum *values,
								 int count)
{
	add_restriction(scan, column, SF_BLOCK_EQUAL, type, values, count);
}

/* See sf_queue_restrict_to_range. */
void
sf_index_scan_restrict_to_range(SfIndexScan *scan, int column, Oid type, Datum min, Datum max)
{
	add_restriction(scan, column, SF_BLOCK_GREATER_EQUAL, type, &min, 1);
	add_restriction(scan, column, SF_BLOCK_LESS_EQUAL, type, &max, 1);
}

/* A walker that finds a parameter which has no value yet. */
static bool
has_unknown_parameter(Node *node, void *estate)
{
	const Param *parameter = (const Param *) node;

	if (node == NULL)
		return false;
	if (!IsA(node, Param))
		return expression_tree_walker(node, has_unknown_parameter, estate);
	return estate == NULL ||
		   (parameter->paramkind == PARAM_EXEC &&
			((EState *) estate)->es_param_exec_vals[parameter->paramid].execPlan != NULL);
}

/* Evaluates the operand of an Evaluation. */
static void
evaluate_operand(void *argument)
{
	const Evaluation *evaluation = argument;
	SfBlockTest *test = evaluation->test;
	SfIndexScan *scan = evaluation->scan;
	bool is_null;
	Datum value = ExecEvalExpr(ExecInitExpr(test->operand, NULL), scan->econtext, &is_null);

	sf_set_operand(test, scan->index->classes[test->column], value, is_null);
}

/* Evaluates the operands that can be by now, and returns whether there were any. */
static bool
evaluate_operands(SfIndexScan *scan)
{
	EState *estate = scan->request.estate;
	MemoryContext outer = MemoryContextSwitchTo(scan->parent);
	List *still_waiting = NIL;
	bool any = false;
	ListCell *cell;

	if (scan->econtext == NULL && scan->waiting != NIL)
		scan->econtext = estate != NULL ? CreateExprContext(estate) : CreateStandaloneExprContext();
	MemoryContextSwitchTo(scan->pass_memory);
	foreach (cell, scan->waiting)
	{
		Evaluation evaluation = {scan, lfirst(cell)};

		if (has_unknown_parameter((Node *) evaluation.test->operand, estate))
			still_waiting = lappend(still_waiting, evaluation.test);
		else
			any |= sf_try(evaluate_operand, &evaluation);
	}
	list_free(scan->waiting);
	scan->waiting = still_waiting;
	MemoryContextSwitchTo(outer);
	return any;
}

/* Returns whether a row of a block may pass the tests, of which there must be some. */
bool
sf_index_scan_may_match(SfIndexScan *scan, SfSummary **summaries)
{
	static SfSummary untrusted;
	SfSegment segment = {.index = scan->index, .nblocks = 1, .summaries = summaries};
	bool may_match = true;

	for (int i = 0; i < scan->index->options->ncolumns; i++)
		if (summaries[i] == NULL)
			summaries[i] = &untrusted;
	evaluate_operands(scan);
	sf_run_block_tests(scan->tests, &segment, false, &may_match);
	return may_match;
}

/* Makes the segment that describes a block the current one, and switches to its memory context. */
static MemoryContext
enter_segment(SfIndexScan *scan, int64 block)
{
	const SfSegment *segment = scan->segment;
	MemoryContext outer = MemoryContextSwitchTo(scan->segment_memory);

	if (segment == NULL || block < segment->first_block ||
		block >= segment->first_block + segment->nblocks)
	{
		scan->segment = NULL;
		MemoryContextReset(scan->segment_memory);
		scan->segment = sf_segment_open(&scan->choice.entry, block);
	}
	return outer;
}

/* Takes the rows of the current segment's blocks from the index, where it is sure of them. */
static void
count_rows(SfIndexScan *scan, bool *wanted)
{
	const SfBlock *blocks = sf_segment_blocks(scan->segment);

	for (int i = 0; i < scan->segment->nblocks; i++)
		if (blocks[i].count_is_trusted)
		{
			scan->choice.known_rows += blocks[i].nrows;
			wanted[i] = false;
		}
}

/* Clears the flags of the blocks that need not be read, and counts the others. */
static void
narrow_choice(SfIndexScan *scan)
{
	SfBlockChoice *choice = &scan->choice;
	const SfEntryHeader *header = &choice->entry.header;

	for (int64 block = 0; block < header->nblocks; block += header->blocks_per_segment)
	{
		MemoryContext outer = enter_segment(scan, block);

		if (scan->request.counts_only)
			count_rows(scan, choice->wanted + block);
		else
			sf_run_block_tests(scan->tests, scan->segment, scan->request.estate != NULL,
							   choice->wanted + block);
		MemoryContextSwitchTo(outer);
	}

	choice->nwanted = 0;
	for (int64 block = 0; block < header->nblocks; block++)
		choice->nwanted += choice->wanted[block];
	choice->may_narrow = scan->waiting != NIL;
	if (header->block_size == 0 && choice->nwanted > 0)
	{
		memset(choice->wanted, true, header->nblocks);
		choice->nwanted = header->nblocks;
		choice->known_rows = 0;
	}
}

/* Finds a file's valid entry, and starts with all its blocks wanted. */
static bool
find_entry(SfIndexScan *scan, const SfFile *file)
{
	SfBlockChoice *choice = &scan->choice;
	MemoryContext outer = MemoryContextSwitchTo(scan->file_memory);
	bool is_valid;

	MemoryContextReset(scan->file_memory);
	scan->segment = NULL;
	*choice = (SfBlockChoice){0};

	is_valid = file->size >= 0 && sf_entry_find(scan->index, file, &choice->entry) &&
			   sf_stamp_counts_for_reader(&choice->entry.header.stamp, scan->index->definition,
										  &scan->request.options->root, file);
	if (is_valid)
		choice->wanted =
			memset(palloc(choice->entry.header.nblocks), true, choice->entry.header.nblocks);
	MemoryContextSwitchTo(outer);
	return is_valid;
}

/*
 * Decides which blocks of a file have to be read, after sf_index_scan_can_skip has returned true.
 * Returns NULL if the file has no valid entry. A caller that goes on to read the file must check
 * the entry against the file that it opens. The result lasts until the next call.
 */
const SfBlockChoice *
sf_index_scan_choose_blocks(SfIndexScan *scan, const SfFile *file)
{
	if (!find_entry(scan, file))
		return NULL;
	evaluate_operands(scan);
	narrow_choice(scan);
	return &scan->choice;
}

/* Returns whether a block of the current file has to be read. */
bool
sf_index_scan_wants_block(SfIndexScan *scan, int64 block)
{
	/* SET TIME ZONE between two fetches changes both the values and the operands. */
	if (scan->zone != session_timezone && !scan->request.counts_only)
		return true;
	if (scan->choice.wanted[block] && scan->waiting != NIL && evaluate_operands(scan))
		narrow_choice(scan);
	return scan->choice.wanted[block];
}

/* Returns the state in which the reader enters a block of the current file. */
SfSeam
sf_index_scan_seam(SfIndexScan *scan, int64 block)
{
	MemoryContext outer = enter_segment(scan, block);
	SfSeam seam = sf_segment_blocks(scan->segment)[block - scan->segment->first_block].seam;

	MemoryContextSwitchTo(outer);
	return seam;
}

/* Returns whether a condition looks values up in a column that has Bloom filters. */
static bool
probes_filters(const SfIndexScan *scan)
{
	ListCell *cell;

	foreach (cell, scan->tests)
	{
		const SfBlockTest *test = lfirst(cell);

		if (sf_test_probes_filters(test) &&
			bms_is_member(test->column, scan->index->lookup_columns))
			return true;
	}
	return false;
}

/* Sums up what the entries of some files say. */
SfIndexEstimate
sf_index_scan_estimate(SfIndexScan *scan, List *files)
{
	const SfEntryHeader *header = &scan->choice.entry.header;
	SfIndexEstimate estimate = {0};
	ListCell *cell;

	if (!prepare_tests(scan))
		return estimate;
	evaluate_operands(scan);
	foreach (cell, files)
	{
		const SfFile *file = lfirst(cell);
		double share = 1;

		if (!find_entry(scan, file))
			continue;
		if (scan->tests != NIL || scan->request.counts_only)
		{
			narrow_choice(scan);
			share = (double) scan->choice.nwanted / (double) header->nblocks;
		}
		estimate.bytes += (double) file->size;
		estimate.rows += (double) header->nrows;
		estimate.nblocks += header->block_size > 0 ? (double) header->nblocks : 1;
		estimate.wanted_bytes += (double) file->size * share;
		estimate.wanted_rows += (double) header->nrows * (scan->request.counts_only ? 1 : share);
	}
	estimate.probes_filters = probes_filters(scan);
	return estimate;
}
