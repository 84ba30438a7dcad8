/*
 * passes.c
 *		Runs a join within its memory, in as many passes as that takes.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "column/compare.h"
#include "expr/equality.h"
#include "join/passes.h"
#include "join/restrictions.h"

#define NPARTITIONS 32
#define MIN_BLOCK_SIZE ((Size) 2048)
#define MAX_BLOCK_SIZE ((Size) 32 * 1024)
#define MAX_FILTER_SIZE ((Size) 64 * 1024 * 1024)

/* The rows that a pass leaves to later ones. */
typedef struct Overflow
{
	SfSpill *build; /* NULL if the build side is to go on where it has stopped */
	SfSpill *probe; /* has only one partition then */
	int64 build_rows[NPARTITIONS];
	int64 probe_rows[NPARTITIONS];
	int64 total_build_rows;
	uint32 partition_mask;
	int next_partition;
	uint64 salt; /* makes the partitions differ from those of the passes before */

	/* While it is written: a bit for the hash of each build row. */
	uint8 *filter;
	uint32 filter_mask;
} Overflow;

/* The table may take three quarters of the memory, and the filter and the blocks an eighth each. */
static Size
eighth_of_memory(void)
{
	return get_hash_memory_limit() / 8;
}

/* Starts the current pass's overflow. */
static void
begin_overflow(SfJoinRun *run, bool divides)
{
	MemoryContext outer = MemoryContextSwitchTo(run->context);
	Size block_size = Min(Max(eighth_of_memory() / NPARTITIONS, MIN_BLOCK_SIZE), MAX_BLOCK_SIZE);
	Overflow *overflow = run->overflow = palloc0(sizeof(Overflow));

	/* A short block takes as long to read as a page, so little memory is better spent on fewer. */
	overflow->partition_mask = (block_size > MIN_BLOCK_SIZE ? NPARTITIONS : NPARTITIONS / 2) - 1;
	overflow->probe = sf_spill_create(run->context, NPARTITIONS, block_size, NULL, NULL);
	if (divides)
	{
		Size size = pg_prevpower2_size_t(Min(eighth_of_memory(), MAX_FILTER_SIZE));

		overflow->build = sf_spill_create(run->context, NPARTITIONS, block_size, NULL, NULL);
		overflow->salt = list_length(run->waiting) + 1;
		overflow->filter = palloc0(size);
		overflow->filter_mask = (uint32) (size * BITS_PER_BYTE - 1);
	}
	MemoryContextSwitchTo(outer);
}

static void
close_overflow(Overflow *overflow)
{
	if (overflow->build != NULL)
		sf_spill_close(overflow->build);
	if (overflow->filter != NULL)
		pfree(overflow->filter);
	sf_spill_close(overflow->probe);
	pfree(overflow);
}

/* Finds the partitions of some rows of a side, and returns their hashes. */
static const uint32 *
partition_rows(SfJoinRun *run, const SfJoinSide *side, SfSelection selection)
{
	const uint32 *hashes = run->table->groups->hashes;
	uint64 seed = run->overflow->salt * SF_HASH_FACTOR;

	sf_groups_hash(run->table->groups, side->vectors, selection);
	SF_EACH_ROW(selection, run->partition_of_row[row] =
							   (uint32) (sf_hash_word(sf_hash_word(seed, hashes[row]), seed) &
										 run->overflow->partition_mask));
	return hashes;
}

/* Writes the build side's current rows to the overflow. */
static void
spill_build_rows(SfJoinRun *run)
{
	Overflow *overflow = run->overflow;
	SfSelection selection = run->build->selection;
	SfRow rows[SF_MAX_BATCH_ROWS];
	const uint32 *hashes;

	if (!run->spec->returns_unmatched_build)
		selection = sf_rows_with_keys(run->build->vectors, run->spec->nkeys, selection, rows);
	hashes = partition_rows(run, run->build, selection);
	SF_EACH_ROW(selection, {
		uint32 bit = hashes[row] & overflow->filter_mask;

		overflow->filter[bit / BITS_PER_BYTE] |= 1 << bit % BITS_PER_BYTE;
		overflow->build_rows[run->partition_of_row[row]]++;
	});
	overflow->total_build_rows += selection.count;
	run->node->spilled_rows += selection.count;
	sf_side_spill(run->build, overflow->build, run->partition_of_row, selection, NULL);
}

static SfSelection
keyed_rows(SfJoinRun *run, const SfJoinSide *side)
{
	return sf_rows_with_keys(side->vectors, side->nkeys, side->selection, run->keyed_rows);
}

/* Fills the table from the build side. If that has more, it is either divided or left unread. */
static void
fill_table(SfJoinRun *run, bool divides)
{
	sf_join_table_clear(run->table);
	run->has_null_key = false;
	while ((run->overflow == NULL || divides) && sf_side_next(run->build))
	{
		MemoryContextReset(run->scratch);
		if (run->spec->is_not_in)
			run->has_null_key |= keyed_rows(run, run->build).count < run->build->selection.count;
		if (run->overflow != NULL)
		{
			spill_build_rows(run);
			continue;
		}
		sf_join_table_add(run->table, run->build->vectors, run->build->selection);
		if (sf_join_table_is_full(run->table, 6 * eighth_of_memory()))
			begin_overflow(run, divides);
	}
	if (run->overflow != NULL && divides)
		sf_spill_finish(run->overflow->build);
	if (run->overflow != NULL && divides && run->overflow->total_build_rows == 0)
	{
		close_overflow(run->overflow);
		run->overflow = NULL;
	}
	sf_join_table_finish(run->table);
	if (run->matcher->ranges != NULL)
		sf_ranges_sort(run->matcher->ranges, run->table);
	run->node->peak_memory = Max(run->node->peak_memory, sf_join_table_memory(run->table));
}

/* Marks those of the probe side's current rows that may match a row of the overflow. */
static void
defer_probe_rows(SfJoinRun *run)
{
	const Overflow *overflow = run->overflow;
	const SfJoinSide *probe = run->probe;
	bool *deferred = run->matcher->deferred;
	SfRow rows[SF_MAX_BATCH_ROWS];
	SfSelection keyed = sf_rows_with_keys(probe->vectors, probe->nkeys, probe->selection, rows);
	const uint32 *hashes;

	SF_EACH_ROW(probe->selection, deferred[row] = false);
	if (overflow->build == NULL)
	{
		SF_EACH_ROW(keyed, deferred[row] = true; run->partition_of_row[row] = 0);
		return;
	}
	hashes = partition_rows(run, probe, keyed);
	SF_EACH_ROW(keyed, {
		uint32 bit = hashes[row] & overflow->filter_mask;

		deferred[row] = (overflow->filter[bit / BITS_PER_BYTE] >> bit % BITS_PER_BYTE & 1) != 0;
	});
}

/* Writes those rows to the overflow, unless the table has settled them. */
static void
spill_probe_rows(SfJoinRun *run)
{
	const SfMatcher *matcher = run->matcher;
	SfRow rows[SF_MAX_BATCH_ROWS];
	int count = 0;

	SF_EACH_ROW(run->probe->selection, {
		if (!matcher->deferred[row] || (run->spec->matches_probe_once && matcher->matched[row]))
			continue;
		rows[count++] = (SfRow) row;
		run->overflow->probe_rows[run->partition_of_row[row]]++;
	});
	run->node->spilled_rows += count;
	sf_side_spill(run->probe, run->overflow->probe, run->partition_of_row,
				  (SfSelection){rows, count}, matcher->matched);
}

/* Begins to probe a table that has been filled. */
static void
begin_probing(SfJoinRun *run)
{
	memset(run->matcher->deferred, false, sizeof(run->matcher->deferred));
	run->is_probing_rows = false;
	run->phase = SF_JOIN_PROBING;
}

/* Gives the matcher the probe side's next rows. Returns false if no more can give a result. */
static bool
probe_next_rows(SfJoinRun *run)
{
	if (run->is_probing_rows && run->overflow != NULL)
		spill_probe_rows(run);
	if (run->table->groups->count == 0 && run->overflow == NULL &&
		!run->spec->returns_unmatched_probe)
		return false;
	do
	{
		run->is_probing_rows = sf_side_next(run->probe);
		if (!run->is_probing_rows)
			return false;

		/* A NULL is not in an empty set, but it might be in any other. */
		if (run->spec->is_not_in && (run->table->groups->count > 0 || run->overflow != NULL))
			run->probe->selection = keyed_rows(run, run->probe);
	} while (run->probe->selection.count == 0);
	MemoryContextReset(run->scratch);
	if (run->overflow != NULL)
		defer_probe_rows(run);
	run->table->groups->direct_rows = 0;
	sf_matcher_probe(run->matcher, run->probe);
	*run->direct_rows += run->table->groups->direct_rows;
	return true;
}

/*
 * Begins the pass over the children. Like the server, it leaves the build side unread if the probe
 * side is empty; but scans can only be told of the keys if the table is filled first.
 */
static void
begin_first_pass(SfJoinRun *run)
{
	bool restricts = sf_prepare_restrictions(run->key_columns);

	sf_side_read_child(run->probe);
	if (!run->has_whole_build)
	{
		if (!run->spec->returns_unmatched_build && !restricts &&
			!sf_batch_input_peek(run->node->inputs[0]))
		{
			run->phase = SF_JOIN_DONE;
			return;
		}
		sf_side_read_child(run->build);
		fill_table(run, true);
		run->has_whole_build = run->overflow == NULL;
	}
	if (run->has_whole_build && restricts)
		sf_restrict_key_columns(run->table, run->key_columns);
	run->probe->wants_columns = run->overflow != NULL;
	begin_probing(run);
	if (run->has_null_key)
		run->phase = SF_JOIN_DONE;
}

/* Begins a pass over an overflow's next partition that can give a result, if it has one. */
static bool
begin_partition(SfJoinRun *run, Overflow *source)
{
	int partition = source->next_partition;

	while (partition < NPARTITIONS && source->probe_rows[partition] == 0 &&
		   !(run->spec->returns_unmatched_build &&
			 (source->build != NULL ? source->build_rows[partition] > 0 : partition == 0)))
		partition++;
	if (partition == NPARTITIONS)
		return false;
	source->next_partition = partition + 1;
	if (source->build != NULL)
		sf_side_read_partition(run->build, source->build, partition);
	sf_side_read_partition(run->probe, source->probe, partition);
	fill_table(run, source->build != NULL &&
						2 * source->build_rows[partition] <= source->total_build_rows);
	begin_probing(run);
	return true;
}

static void
drop_last_waiting(SfJoinRun *run)
{
	close_overflow(llast(run->waiting));
	run->waiting = list_delete_last(run->waiting);
}

/* Has the overflow of a pass that has ended wait for its turn. */
static void
queue_overflow(SfJoinRun *run)
{
	MemoryContext outer = MemoryContextSwitchTo(run->context);
	Overflow *overflow = run->overflow;

	/* A source that had only this pass's probe rows is done with. */
	if (run->waiting != NIL && ((Overflow *) llast(run->waiting))->build == NULL)
		drop_last_waiting(run);
	sf_spill_finish(overflow->probe);
	if (overflow->filter != NULL)
		pfree(overflow->filter);
	overflow->filter = NULL;
	run->waiting = lappend(run->waiting, overflow);
	run->overflow = NULL;
	MemoryContextSwitchTo(outer);
}

static void
begin_next_pass(SfJoinRun *run)
{
	if (run->overflow != NULL)
		queue_overflow(run);
	while (run->waiting != NIL && !begin_partition(run, llast(run->waiting)))
		drop_last_waiting(run);
	if (run->waiting == NIL)
		run->phase = SF_JOIN_DONE;
}

/* Does the next step of the work, and returns the batch that it has made, if any. */
static SfColumnBatch *
step(SfJoinRun *run)
{
	SfColumnBatch *batch = NULL;

	if (run->phase == SF_JOIN_STARTING)
		begin_first_pass(run);
	else if (run->phase == SF_JOIN_PROBING)
	{
		batch = sf_matcher_next(run->matcher);
		if (batch == NULL && !probe_next_rows(run))
		{
			sf_matcher_end_probing(run->matcher);
			run->phase = SF_JOIN_RETURNING_UNMATCHED;
		}
	}
	else
	{
		if (run->spec->returns_unmatched_build)
			batch = sf_matcher_next_unmatched(run->matcher);
		if (batch == NULL)
			begin_next_pass(run);
	}
	return batch;
}

/* Returns the next batch of the join's result, or NULL at the end. */
SfColumnBatch *
sf_join_next_batch(SfJoinRun *run)
{
	MemoryContext outer = MemoryContextSwitchTo(run->scratch);
	SfColumnBatch *batch = NULL;

	while (batch == NULL && run->phase != SF_JOIN_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		batch = step(run);
	}
	MemoryContextSwitchTo(outer);
	return batch;
}

/* Closes the temporary files and goes back to the start. The table is kept only if it is whole. */
void
sf_join_restart(SfJoinRun *run, bool keeps_table)
{
	if (run->overflow != NULL)
		close_overflow(run->overflow);
	run->overflow = NULL;
	while (run->waiting != NIL)
		drop_last_waiting(run);
	run->has_whole_build &= keeps_table;
	run->phase = SF_JOIN_STARTING;
	sf_matcher_reset(run->matcher);
}
