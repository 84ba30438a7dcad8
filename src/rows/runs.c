/*
 * runs.c
 *		Rows in a temporary file, in sorted stretches.
 *
 * A run goes on for as long as the rows are in order, so an input that is sorted makes just one.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "rows/runs.h"

#define MIN_BLOCK_SIZE ((Size) 8 * 1024)
#define MAX_BLOCK_SIZE ((Size) 256 * 1024)

/* So many runs are merged at once, even if their blocks take more than the memory's limit. */
#define MIN_MERGED_RUNS 8

struct SfRuns
{
	MemoryContext context; /* holds all of this */
	List *types;
	SfSortKeys *keys;
	Size memory_limit;
	Size block_size;

	SfSpill *spill;
	int64 *chains; /* of the runs that have ended */
	int nchains;
	int max_chains;
	SfSavedKeys last_row; /* of the run that has not, if any */
};

/* Creates the file, below the current memory context. The limit is for merging. */
SfRuns *
sf_runs_create(List *types, SfSortKeys *keys, Size memory_limit)
{
	MemoryContext outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw runs", ALLOCSET_SMALL_SIZES));
	SfRuns *runs = palloc(sizeof(SfRuns));

	*runs = (SfRuns){.context = CurrentMemoryContext,
					 .types = types,
					 .keys = keys,
					 .memory_limit = memory_limit,
					 .block_size = Max(MIN_BLOCK_SIZE, Min(memory_limit / 64, MAX_BLOCK_SIZE)),
					 .max_chains = MIN_MERGED_RUNS};
	runs->spill = sf_spill_create(runs->context, 1, runs->block_size, NULL, NULL);
	runs->chains = palloc(runs->max_chains * sizeof(int64));
	sf_saved_keys_init(&runs->last_row);
	MemoryContextSwitchTo(outer);
	return runs;
}

static void
end_run(SfRuns *runs)
{
	if (runs->last_row.vectors == NULL)
		return;
	if (runs->nchains == runs->max_chains)
		runs->chains = repalloc_huge(runs->chains, (runs->max_chains *= 2) * sizeof(int64));
	runs->chains[runs->nchains++] = sf_spill_end_chain(runs->spill, 0);
	runs->last_row.vectors = NULL;
}

/* Appends the first rows of some vectors, which are in order among themselves. */
void
sf_runs_append(SfRuns *runs, const SfVector *const *columns, const SfVector *const *keys, int nrows)
{
	if (runs->last_row.vectors != NULL &&
		sf_compare_keys(runs->keys, keys, 0, runs->last_row.vectors, 0) < 0)
		end_run(runs);
	sf_spill_write(runs->spill, NULL, columns, list_length(runs->types), sf_all_rows(nrows));
	sf_save_keys(&runs->last_row, runs->keys, keys, nrows - 1);
}

static Size
size_of_run(const SfRuns *runs)
{
	return sf_merge_size_of_run(runs->spill, list_length(runs->types), runs->block_size);
}

/* Returns the memory that it takes to merge all runs at once, and one more. */
Size
sf_runs_merge_size(const SfRuns *runs)
{
	return (runs->nchains + 2) * size_of_run(runs);
}

/* Merges some adjacent runs into a chain of a file, and returns that. */
static int64
merge_into(SfRuns *runs, int first, int count, SfSpill *spill, SfVector **vectors)
{
	SfMergeInput input = {runs->spill, runs->chains + first, count, NULL};
	SfMerge *merge = sf_merge_create(input, runs->types, runs->keys, false);
	int ncolumns = list_length(runs->types);

	for (int nrows; (nrows = sf_merge_next(merge)) > 0;)
	{
		for (int i = 0; i < ncolumns; i++)
			sf_merge_load(merge, i, vectors[i]);
		sf_spill_write(spill, NULL, (const SfVector **) vectors, ncolumns, sf_all_rows(nrows));
	}
	sf_merge_free(merge);
	return sf_spill_end_chain(spill, 0);
}

/*
 * Merges up to so many runs at a time, until no more than that are left or each has been merged
 * once. If that takes them all, they go to a new file, so that the old one's space is given back.
 */
static void
make_fewer_runs(SfRuns *runs, int most, SfVector **vectors)
{
	bool takes_all = runs->nchains / most >= most;
	SfSpill *spill =
		takes_all ? sf_spill_create(runs->context, 1, runs->block_size, NULL, NULL) : runs->spill;
	int nchains = 0;

	for (int first = 0, count; first < runs->nchains; first += count)
	{
		int nleft = runs->nchains - first;
		int excess = takes_all ? most : Max(0, nchains + nleft - most);

		count = Min(Min(most, nleft), excess + 1);
		runs->chains[nchains++] =
			excess > 0 ? merge_into(runs, first, count, spill, vectors) : runs->chains[first];
	}
	if (takes_all)
		sf_spill_close(runs->spill);
	runs->spill = spill;
	runs->nchains = nchains;
}

/* Ends the appending, and begins to read the runs and then any last one that is in memory. */
SfMerge *
sf_runs_merge(SfRuns *runs, SfRowOrder *last, bool counts_equal_keys)
{
	MemoryContext outer = MemoryContextSwitchTo(runs->context);
	SfVector **vectors = NULL;
	int most;

	end_run(runs);
	most = (int) Max(MIN_MERGED_RUNS, runs->memory_limit / size_of_run(runs));
	if (runs->nchains > most)
		vectors = sf_create_vectors(runs->types, SF_MAX_BATCH_ROWS);
	while (runs->nchains > most)
		make_fewer_runs(runs, most, vectors);
	MemoryContextSwitchTo(outer);
	return sf_merge_create((SfMergeInput){runs->spill, runs->chains, runs->nchains, last},
						   runs->types, runs->keys, counts_equal_keys);
}

/* Deletes the file, and frees the runs. */
void
sf_runs_close(SfRuns *runs)
{
	sf_spill_close(runs->spill);
	MemoryContextDelete(runs->context);
}
