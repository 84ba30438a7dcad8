/*
 * grouping.h
 *		Turns rows into finished groups within a limit of memory, alone or with other processes.
 *
 * When the table is full, rows of the groups that it lacks are written to partitions of a temporary
 * file, by their hash. Each partition is later grouped in the same way. So each group takes its
 * rows in their order, and is finished once.
 *
 * In a parallel plan each process first groups its own share of the input, and writes those groups
 * to the partitions too. Once all have, each partition is merged by whichever process claims it. If
 * some state cannot pass between processes, all rows go to the partitions instead.
 */
#ifndef SF_AGG_GROUPING_H
#define SF_AGG_GROUPING_H

#include "port/atomics.h"
#include "storage/barrier.h"
#include "storage/sharedfileset.h"

#include "agg/aggregates.h"

/* What the processes of a parallel plan share. Its size depends on the number of groupings. */
typedef struct SfSharedGroupings
{
	dsm_handle segment;
	SharedFileSet files;
	Barrier barrier; /* its phase is the number of groupings whose input has ended */
	pg_atomic_uint32 nprocesses;
	pg_atomic_uint32 nclaimed[FLEXIBLE_ARRAY_MEMBER]; /* partitions, of each grouping */
} SfSharedGroupings;

/* What the groupings of one plan node have in common. */
typedef struct SfGroupingSite
{
	SfMemoryBudget budget;
	SfSharedGroupings *shared; /* NULL in a serial plan */
	int process;               /* this one's number among those that take part */
	List *groupings;
	int64 spilled_rows;
} SfGroupingSite;

typedef struct SfGrouping
{
	SfGroupTable *table;
	SfAggregates *aggregates;

	/* The rest is private. After the aggregates' streams come the two below. */
	SfGroupingSite *site;
	int number;
	const SfKeyType *keys;
	int nstreams;
	SfVector ***vectors; /* for the keys and values of each stream; made when needed */
	int partition_bits;
	Size block_size;
	int depth;             /* how often the rows that are being added have been partitioned */
	struct SfSpill *spill; /* that is being written */
	List *levels;          /* a stack of the finished spills that have unread partitions */
	List *shared_spills;
	bool ignores_new_keys;
	bool has_first_groups; /* those that were made from the input have not been handed out */
	MemoryContext context;
	MemoryContext batch_memory;
} SfGrouping;

/* The stream that starts groups but gives them no row, and the one of other tables' states. */
#define sf_key_stream(grouping) ((grouping)->nstreams - 2)
#define sf_state_stream(grouping) ((grouping)->nstreams - 1)

extern SfGrouping *sf_grouping_create(SfGroupingSite *site, const SfKeyType *keys, int nkeys,
									  SfAggregates *aggregates);
extern void sf_grouping_add(SfGrouping *grouping, int stream, const SfVector *const *vectors,
							SfSelection selection);
extern void sf_grouping_ignore_new_keys(SfGrouping *grouping);
extern void sf_grouping_end_input(SfGrouping *grouping);
extern bool sf_grouping_next_groups(SfGrouping *grouping);
extern const SfVector *const *sf_grouping_load_keys(SfGrouping *grouping, uint32 first, int count);
extern void sf_grouping_close(SfGrouping *grouping);

#endif
