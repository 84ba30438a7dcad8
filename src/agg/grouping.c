/*
 * grouping.c
 *		Turns rows into finished groups within a limit of memory, alone or with other processes.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "agg/grouping.h"
#include "rows/spill.h"

#define MIN_BLOCK_SIZE ((Size) 2 * 1024)
#define MAX_BLOCK_SIZE ((Size) 16 * 1024)
#define MIN_PARTITION_BITS 2
#define MAX_PARTITION_BITS 6

/* A finished spill, and how far it has been read. */
typedef struct Level
{
	SfSpill *spill;
	int depth;
	int next_partition;
} Level;

/* Creates a grouping in the current memory context. All processes must make theirs in one order. */
SfGrouping *
sf_grouping_create(SfGroupingSite *site, const SfKeyType *keys, int nkeys, SfAggregates *aggregates)
{
	SfGrouping *grouping = palloc0(sizeof(SfGrouping));

	/* One stream's partitions buffer an eighth of the memory. Short blocks beat further passes. */
	Size buffers = site->budget.limit / 8;
	Size block_size = Max(MIN_BLOCK_SIZE, Min(buffers >> MAX_PARTITION_BITS, MAX_BLOCK_SIZE));
	int bits = pg_leftmost_one_pos64(1 + buffers / block_size);

	grouping->block_size = block_size;
	grouping->table = sf_groups_create(keys, nkeys, aggregates->state_size, &site->budget);
	grouping->aggregates = aggregates;
	sf_aggregates_attach(aggregates, grouping->table);
	grouping->site = site;
	grouping->number = list_length(site->groupings);
	site->groupings = lappend(site->groupings, grouping);
	grouping->keys = keys;
	grouping->nstreams = list_length(aggregates->streams) + 2;
	grouping->vectors = palloc0(grouping->nstreams * sizeof(SfVector **));
	grouping->partition_bits =
		nkeys > 0 ? Max(MIN_PARTITION_BITS, Min(bits, MAX_PARTITION_BITS)) : 0;
	grouping->context = CurrentMemoryContext;
	grouping->batch_memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw grouping", ALLOCSET_DEFAULT_SIZES);
	return grouping;
}

/* Returns the types of a stream's values, which follow the keys. */
static List *
types_of(const SfGrouping *grouping, int stream)
{
	if (stream == sf_state_stream(grouping))
		return sf_state_types(grouping->aggregates);
	if (stream == sf_key_stream(grouping))
		return NIL;
	return ((SfValueStream *) list_nth(grouping->aggregates->streams, stream))->types;
}

static int
count_vectors(const SfGrouping *grouping, int stream)
{
	return grouping->table->nkeys + list_length(types_of(grouping, stream));
}

/* Returns the grouping's own vectors for a stream. */
static SfVector **
own_vectors(SfGrouping *grouping, int stream)
{
	if (grouping->vectors[stream] == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(grouping->context);
		List *types = list_copy(types_of(grouping, stream));

		for (int i = grouping->table->nkeys; i-- > 0;)
			types = lcons_oid(grouping->keys[i].type, types);
		grouping->vectors[stream] = sf_create_vectors(types, SF_MAX_BATCH_ROWS);
		MemoryContextSwitchTo(outer);
	}
	return grouping->vectors[stream];
}

/* How many partitions a spill has: one for each stream of each of ours. */
static int
count_lists(const SfGrouping *grouping)
{
	return grouping->nstreams << grouping->partition_bits;
}

static char *
file_name(const SfGrouping *grouping, int process)
{
	return psprintf("groups%d.%d", grouping->number, process);
}

/* Starts the spill, unless that has been done. The first of a parallel plan is for all to read. */
static void
open_spill(SfGrouping *grouping)
{
	SfSharedGroupings *shared = grouping->depth == 0 ? grouping->site->shared : NULL;

	if (grouping->spill == NULL)
		grouping->spill =
			sf_spill_create(grouping->context, count_lists(grouping), grouping->block_size,
							shared != NULL ? &shared->files.fs : NULL,
							file_name(grouping, grouping->site->process));
}

/* Writes rows whose hashes the table has to their partitions, which differ at each depth. */
static void
spill_rows(SfGrouping *grouping, int stream, const SfVector *const *vectors, SfSelection selection)
{
	uint32 *hashes = grouping->table->hashes;
	uint32 salt = murmurhash32(1 + grouping->depth);
	int bits = grouping->partition_bits;

	open_spill(grouping);
	SF_EACH_ROW(selection, hashes[row] = (uint32) stream << bits |
										 (murmurhash32(hashes[row] ^ salt) & ((1 << bits) - 1)));
	sf_spill_write(grouping->spill, hashes, vectors, count_vectors(grouping, stream), selection);
}

/*
 * Adds some rows of a stream: its keys, and then its values. It allocates in the current context.
 */
void
sf_grouping_add(SfGrouping *grouping, int stream, const SfVector *const *vectors,
				SfSelection selection)
{
	SfGroupTable *table = grouping->table;

	if (grouping->aggregates->is_serial && grouping->site->shared != NULL && grouping->depth == 0)
	{
		sf_groups_hash(table, vectors, selection);
		spill_rows(grouping, stream, vectors, selection);
		return;
	}
	if (grouping->ignores_new_keys)
		sf_groups_look_up(table, vectors, selection);
	else
		sf_groups_find(table, vectors, selection);
	if (stream == sf_state_stream(grouping))
		sf_merge_states(grouping->aggregates, table, vectors + table->nkeys);
	else if (stream != sf_key_stream(grouping))
		sf_aggregates_add(grouping->aggregates, stream, table, vectors + table->nkeys);
	if (table->missed.count == 0 || grouping->ignores_new_keys)
		return;
	spill_rows(grouping, stream, vectors, table->missed);
	grouping->site->spilled_rows += table->missed.count;
}

/* Says that only the groups that have been started are wanted. It helps if all are at hand. */
void
sf_grouping_ignore_new_keys(SfGrouping *grouping)
{
	grouping->ignores_new_keys =
		grouping->site->shared == NULL && grouping->spill == NULL && grouping->table->count > 0;
}

/*
 * Returns vectors that start with the keys of so many of the table's groups. They last until the
 * next call, or until other groups are made. What they point to may be in the current memory
 * context.
 */
const SfVector *const *
sf_grouping_load_keys(SfGrouping *grouping, uint32 first, int count)
{
	SfVector **vectors = own_vectors(grouping, sf_state_stream(grouping));

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < grouping->table->nkeys; i++)
		sf_groups_load_key(grouping->table, i, first, sf_all_rows(count), vectors[i]);
	return (const SfVector *const *) vectors;
}

/* Writes this process's groups to the partitions, and empties the table. */
static void
export_groups(SfGrouping *grouping)
{
	SfGroupTable *table = grouping->table;
	int stream = sf_state_stream(grouping);

	for (uint32 first = 0; first < table->count; first += SF_MAX_BATCH_ROWS)
	{
		SfSelection rows = sf_groups_from(table, first);
		const SfVector *const *vectors = sf_grouping_load_keys(grouping, first, rows.count);

		sf_export_states(grouping->aggregates, table, first, rows,
						 own_vectors(grouping, stream) + table->nkeys);
		sf_groups_hash(table, vectors, rows);
		spill_rows(grouping, stream, vectors, rows);
		MemoryContextReset(grouping->batch_memory);
	}
	sf_aggregates_clear(grouping->aggregates, table);
}

/*
 * Gives the others this process's groups, and waits for theirs. No process returns a row before the
 * last such wait, so none can be stuck on a full tuple queue while the leader waits here.
 */
static void
exchange_groups(SfGrouping *grouping)
{
	SfSharedGroupings *shared = grouping->site->shared;

	open_spill(grouping);
	export_groups(grouping);
	sf_spill_finish(grouping->spill);
	sf_spill_close(grouping->spill);
	grouping->spill = NULL;
	BarrierArriveAndWait(&shared->barrier, PG_WAIT_EXTENSION);
}

/* Puts the spill that was being written, if any, on the stack of those to read. */
static void
finish_spill(SfGrouping *grouping)
{
	MemoryContext outer = MemoryContextSwitchTo(grouping->context);

	if (grouping->spill != NULL)
	{
		Level *level = palloc(sizeof(Level));

		sf_spill_finish(grouping->spill);
		*level = (Level){grouping->spill, grouping->depth + 1, 0};
		grouping->levels = lappend(grouping->levels, level);
		grouping->spill = NULL;
	}
	MemoryContextSwitchTo(outer);
}

/* Says that all rows have been added. In a parallel plan, this waits until every process has. */
void
sf_grouping_end_input(SfGrouping *grouping)
{
	MemoryContext outer = MemoryContextSwitchTo(grouping->batch_memory);

	/* Without keys there is a group even if there was no row. */
	if (grouping->table->nkeys == 0)
		sf_groups_find(grouping->table, NULL, sf_all_rows(0));
	if (grouping->site->shared != NULL)
		exchange_groups(grouping);
	finish_spill(grouping);
	grouping->has_first_groups = true;
	MemoryContextSwitchTo(outer);
}

/* Replaces the table's groups with those of one partition of some spills. */
static void
group_partition(SfGrouping *grouping, List *spills, int partition, int depth)
{
	MemoryContext outer = MemoryContextSwitchTo(grouping->batch_memory);
	ListCell *cell;

	grouping->depth = depth;
	for (int stream = 0; stream < grouping->nstreams; stream++)
	{
		int nvectors = count_vectors(grouping, stream);
		SfVector **vectors = own_vectors(grouping, stream);

		foreach (cell, spills)
		{
			SfSpillReader reader;

			sf_spill_rewind(
				&reader, lfirst(cell),
				sf_spill_chain(lfirst(cell), stream << grouping->partition_bits | partition));
			for (int nrows;
				 (nrows = sf_spill_read(&reader, vectors, nvectors, grouping->batch_memory)) > 0;)
			{
				sf_grouping_add(grouping, stream, (const SfVector *const *) vectors,
								sf_all_rows(nrows));
				MemoryContextReset(grouping->batch_memory);
			}
		}
	}
	finish_spill(grouping);
	MemoryContextSwitchTo(outer);
}

/* Groups the next partition of this process's own spills. Returns false if there is none. */
static bool
group_own_partition(SfGrouping *grouping)
{
	Level *level = grouping->levels != NIL ? llast(grouping->levels) : NULL;
	List *spills;

	if (level == NULL)
		return false;
	spills = list_make1(level->spill);
	group_partition(grouping, spills, level->next_partition++, level->depth);
	list_free(spills);
	if (level->next_partition == 1 << grouping->partition_bits)
	{
		sf_spill_close(level->spill);
		grouping->levels = list_delete_ptr(grouping->levels, level);
		pfree(level);
	}
	return true;
}

/* Claims and groups a partition of all processes' first spills. Returns false if none is left. */
static bool
group_shared_partition(SfGrouping *grouping)
{
	SfSharedGroupings *shared = grouping->site->shared;
	uint32 partition;

	if (shared == NULL)
		return false;
	partition = pg_atomic_fetch_add_u32(&shared->nclaimed[grouping->number], 1);
	if (partition >= 1U << grouping->partition_bits)
		return false;
	for (int i = list_length(grouping->shared_spills);
		 i < (int) pg_atomic_read_u32(&shared->nprocesses); i++)
		grouping->shared_spills =
			lappend(grouping->shared_spills, sf_spill_open(count_lists(grouping), &shared->files.fs,
														   file_name(grouping, i)));
	group_partition(grouping, grouping->shared_spills, (int) partition, 1);
	return true;
}

/* Makes the table hold the next finished groups, at least one. Returns false after the last. */
bool
sf_grouping_next_groups(SfGrouping *grouping)
{
	MemoryContext outer = MemoryContextSwitchTo(grouping->context);

	if (!grouping->has_first_groups)
		sf_aggregates_clear(grouping->aggregates, grouping->table);
	grouping->has_first_groups = false;
	while (grouping->table->count == 0 &&
		   (group_own_partition(grouping) || group_shared_partition(grouping)))
		CHECK_FOR_INTERRUPTS();
	MemoryContextSwitchTo(outer);
	return grouping->table->count > 0;
}

/* Closes the grouping's files. Its memory goes with its context. */
void
sf_grouping_close(SfGrouping *grouping)
{
	ListCell *cell;

	grouping->site->spilled_rows += sf_aggregates_end(grouping->aggregates);
	if (grouping->spill != NULL)
		sf_spill_close(grouping->spill);
	foreach (cell, grouping->levels)
		sf_spill_close(((Level *) lfirst(cell))->spill);
	foreach (cell, grouping->shared_spills)
		sf_spill_close(lfirst(cell));
	grouping->spill = NULL;
	grouping->levels = grouping->shared_spills = NIL;
}
