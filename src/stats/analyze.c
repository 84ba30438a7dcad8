/*
 * analyze.c
 *		ANALYZE of a foreign table: a reservoir sample of all its files.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "utils/rel.h"
#include "utils/sampling.h"

#include "common/compat.h"
#include "scan/rows.h"
#include "scan/scan.h"
#include "stats/analyze.h"
#include "store/files.h"
#include "store/shard.h"

typedef struct Sample
{
	HeapTuple *rows;
	int capacity;
	int count;
	double seen;
	double to_skip; /* before the next row that is taken */
	ReservoirStateData reservoir;
} Sample;

/* Returns the number of pages that the planner is told for a size in bytes. It is at least one. */
BlockNumber
sf_pages_of(double size)
{
	return (BlockNumber) Max(1, Min(ceil(size / BLCKSZ), MaxBlockNumber));
}

/* Adds a row to the sample, and once that is full, draws how many rows to skip next. */
static void
take_row(Sample *sample, TupleTableSlot *slot)
{
	int place = sample->count;

	if (sample->count < sample->capacity)
		sample->count++;
	else
	{
		place = (int) (sample->capacity * sampler_random_fract(&sample->reservoir.randstate));
		heap_freetuple(sample->rows[place]);
	}
	sample->rows[place] = ExecCopySlotHeapTuple(slot);
	sample->seen++;
	if (sample->count == sample->capacity)
		sample->to_skip = reservoir_get_next_S(&sample->reservoir, sample->seen, sample->capacity);
}

/* Skips as many of the available rows as are due to be skipped, and returns that number. */
static int
skip_rows(Sample *sample, int available)
{
	int count = (int) Min(sample->to_skip, available);

	sample->to_skip -= count;
	sample->seen += count;
	return count;
}

/* Samples a scan, and converts only the rows that are taken. */
static void
sample_batches(Sample *sample, SfScan *scan)
{
	for (SfColumnBatch *batch; (batch = sf_scan_next_batch(scan)) != NULL;)
	{
		int nrows = batch->selection.count;

		sf_analyze_delay_point();
		for (int row = 0; (row += skip_rows(sample, nrows - row)) < nrows; row++)
			take_row(sample, sf_scan_fetch_row(scan, (SfRow) row));
	}
}

/* Samples a scan under on_error 'ignore', where only conversion tells which records are rows. */
static void
sample_rows(Sample *sample, SfScan *scan)
{
	for (TupleTableSlot *slot; !TTS_EMPTY(slot = sf_scan_next_row(scan));)
	{
		sf_analyze_delay_point();
		if (skip_rows(sample, 1) == 0)
			take_row(sample, slot);
	}
}

/* An AcquireSampleRowsFunc. */
static int
acquire_sample(Relation relation, int level, HeapTuple *rows, int capacity, double *total,
			   double *dead)
{
	SfScanRequest request = {
		.schema = sf_schema_of_table(relation, NULL),
		.columns = bms_add_range(NULL, 0, RelationGetNumberOfAttributes(relation) - 1),
		.sampling = true};
	Sample sample = {.rows = rows, .capacity = capacity};
	SfScan *scan = sf_scan_create(&request);

	sf_scan_start(scan);
	reservoir_init_selection_state(&sample.reservoir, capacity);
	(sf_scan_checks_rows(scan) ? sample_rows : sample_batches)(&sample, scan);
	sf_scan_end(scan);

	*total = sample.seen;
	*dead = 0;
	ereport(level, (errmsg("\"%s\": file contains %.0f rows; %d rows in sample",
						   RelationGetRelationName(relation), sample.seen, sample.count)));
	return sample.count;
}

/* AnalyzeForeignTable. Programs and FIFOs are skipped, as reading would consume their data. */
bool
sf_analyze_table(Relation relation, AcquireSampleRowsFunc *function, BlockNumber *pages)
{
	const SfOptions *options = sf_options_for_user(relation, relation->rd_rel->relowner);
	List *files;

	if (options->filename == NULL)
		return false;
	files = sf_list_shard(options, true);
	if (files != NIL && ((SfFile *) linitial(files))->size < 0)
	{
		sf_check_readable(&options->root, options->filename);
		return false;
	}
	*function = acquire_sample;
	*pages = sf_pages_of((double) sf_total_size(files));
	return true;
}
