/*
 * sorter.h
 *		Rows that are read in the order of their keys, however many they are.
 *
 * Rows wait in a row store, and only their numbers are sorted (row_order.h), by words that stand
 * for the keys (sort_key.h). When memory is full they are written out as a run, and the runs are
 * merged as they are read (runs.h). Rows with equal keys stay in the order in which they came.
 */
#ifndef SF_ROWS_SORTER_H
#define SF_ROWS_SORTER_H

#include "nodes/pg_list.h"

#include "column/batch.h"
#include "rows/sort_key.h"

typedef struct SfSorter SfSorter;

typedef struct SfSortRequest
{
	List *types; /* of all columns */
	const SfSortColumn *keys;
	int nkeys; /* at least one */
	Size memory_limit;
	bool counts_equal_keys; /* sf_sorter_equal_keys will be called */

	/* The first nskipped rows may come in any order, and those after the bound may be missing. */
	int64 nskipped;
	int64 bound;     /* includes the skipped rows; zero if there is none */
	bool keeps_ties; /* rows whose keys equal those of the last within the bound are needed too */

	/*
	 * NULL, or a vector whose first row the rows within the bound are likely to beat in their first
	 * key. If the input keeps getting better, no others are candidates; see
	 * sf_sorter_guessed_wrong.
	 */
	const SfVector *guess;
} SfSortRequest;

/* A sorter lives below the memory context that is current when it is created. */
extern SfSorter *sf_sorter_create(const SfSortRequest *request);
extern void sf_sorter_reset(SfSorter *sorter, const SfSortRequest *request);
extern void sf_sorter_close(SfSorter *sorter);

/* These take a vector for each key, and for each column, in which nothing is pending. */
extern SfSelection sf_sorter_candidates(SfSorter *sorter, const SfVector *const *keys,
										SfSelection selection, SfRow *out);
extern void sf_sorter_add(SfSorter *sorter, const SfVector *const *vectors, SfSelection selection);

/* After the last candidates: might a row that is needed have been dropped for the guess? */
extern bool sf_sorter_guessed_wrong(const SfSorter *sorter);

/*
 * The first read ends the adding. A batch has its rows from zero on selected, and fetches a column
 * when it is asked for. It lasts until the next read; after the last comes NULL.
 */
extern SfColumnBatch *sf_sorter_read(SfSorter *sorter);
extern void sf_sorter_rewind(SfSorter *sorter);

/*
 * For each row of the latest batch, how many leading keys equal those of the row before it, which
 * may be in the batch before. The very first row has zero.
 */
extern const uint16 *sf_sorter_equal_keys(const SfSorter *sorter);

/* For EXPLAIN. */
extern Size sf_sorter_peak_memory(const SfSorter *sorter);
extern int64 sf_sorter_spilled_rows(const SfSorter *sorter);
extern int64 sf_sorter_ranked_values(const SfSorter *sorter);

#endif
