/*
 * kept_fields.c
 *		The rows in a scan's cache: their fields as text, with their file and line.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "rescan/kept_fields.h"
#include "scan/scan.h"
#include "scan/source.h"

#define LINE 0

typedef struct KeptFile
{
	SfOrigin origin;  /* without a line */
	int64 first_line; /* what is added to its lines */
	int group;
} KeptFile;

/* Returns the vector of a column, which has no arrays but those of these fields. */
static SfVector *
vector_for(SfKeptFields *kept, int column, const SfFields *fields, uint8 states)
{
	SfVector *vector = kept->vectors[kept->vector_of[column]];

	vector->text = fields->text;
	vector->len = fields->len;
	vector->state = fields->state;
	vector->states = states;
	return vector;
}

/* See SfBatchSource. */
static void
extract_fields(SfBatchSource *source, int column, SfSelection selection, const SfFields *fields)
{
	static const char padding[2 * SF_PADDING];
	SfKeptFields *kept = (SfKeptFields *) source;

	/* A converter may look even at a field that has no text. */
	SF_EACH_ROW(selection, fields->state[row] = 0; fields->len[row] = 0;
				fields->text[row] = padding + SF_PADDING);
	sf_hashed_rows_load(kept->rows->hashed, kept->vector_of[column], selection,
						vector_for(kept, column, fields, 0));
}

/* Returns the file of a row whose LINE has been loaded. */
static const KeptFile *
file_of(const SfKeptFields *kept, size_t row)
{
	int low = 0;

	for (int high = list_length(kept->files); high - low > 1;)
	{
		int middle = low + (high - low) / 2;

		if (((KeptFile *) list_nth(kept->files, middle))->first_line <=
			kept->vectors[LINE]->values[row])
			low = middle;
		else
			high = middle;
	}
	return list_nth(kept->files, low);
}

/* See SfBatchSource. */
static SfOrigin
origin_of(SfBatchSource *source, SfRow row)
{
	SfKeptFields *kept = (SfKeptFields *) source;
	const KeptFile *file;

	sf_hashed_rows_load(kept->rows->hashed, LINE, (SfSelection){&row, 1}, kept->vectors[LINE]);
	file = file_of(kept, row);
	return (SfOrigin){file->origin.file, file->origin.member,
					  kept->vectors[LINE]->values[row] - file->first_line};
}

/* Prepares to keep the columns that a scan converts, in the current memory context. */
void
sf_kept_fields_init(SfKeptFields *kept, SfScan *scan, SfRescanKeys *keys, bool has_groups)
{
	const Bitmapset *columns = sf_scan_columns(scan);

	*kept = (SfKeptFields){.source = {.extract = extract_fields, .origin_of = origin_of},
						   .scan = scan,
						   .rows = sf_kept_rows_create(keys),
						   .has_groups = has_groups,
						   .context = CurrentMemoryContext,
						   .vectors = palloc((1 + bms_num_members(columns)) * sizeof(SfVector *)),
						   .vector_of = palloc(sf_scan_options(scan)->ncolumns * sizeof(int))};
	kept->vectors[kept->nvectors++] = sf_vector_create(INT8OID, sf_scan_batch_size(scan));
	for (int i = -1; (i = bms_next_member(columns, i)) >= 0;)
	{
		kept->vector_of[i] = kept->nvectors;
		kept->vectors[kept->nvectors++] = sf_vector_create(TEXTOID, 1);
	}
}

/* Returns the file that rows are being read from. */
static const KeptFile *
note_file(SfKeptFields *kept, SfOrigin origin, int group)
{
	KeptFile *last = kept->files != NIL ? llast(kept->files) : NULL;

	if (last == NULL || last->origin.file != origin.file ||
		(origin.member != NULL &&
		 (last->origin.member == NULL || strcmp(last->origin.member, origin.member) != 0)))
	{
		last = palloc(sizeof(KeptFile));
		*last = (KeptFile){
			{origin.file, origin.member ? pstrdup(origin.member) : NULL, 0}, kept->nlines, group};
		kept->files = lappend(kept->files, last);
	}
	return last;
}

/* Keeps the selected rows of the batch that the scan has read, and spoils their values. */
void
sf_keep_fields(SfKeptFields *kept, SfSelection selection, int group, const uint32 *hashes)
{
	int64 *lines = kept->vectors[LINE]->values;
	SfOrigin origin = sf_scan_lines(kept->scan, lines);
	MemoryContext outer = MemoryContextSwitchTo(kept->context);
	const KeptFile *file = note_file(kept, origin, group);

	MemoryContextSwitchTo(outer);
	for (int i = -1; (i = bms_next_member(sf_scan_columns(kept->scan), i)) >= 0;)
	{
		const SfFields *fields = sf_scan_fields(kept->scan, i);

		vector_for(kept, i, fields, sf_unite_states(fields->state, selection));
	}
	SF_EACH_ROW(selection, lines[row] += file->first_line;
				kept->nlines = Max(kept->nlines, lines[row] + 1));
	sf_keep_rows(kept->rows, (const SfVector *const *) kept->vectors, kept->nvectors, selection,
				 group, hashes);
}

/* Makes the scan's batch of the search's next rows, or returns NULL if there are none. */
SfColumnBatch *
sf_fetch_kept_fields(SfKeptFields *kept)
{
	int nrows = sf_next_kept_rows(kept->rows, sf_scan_batch_size(kept->scan));
	SfColumnBatch *batch = nrows > 0 ? sf_scan_begin_batch(kept->scan, nrows) : NULL;
	SfRow *rows;
	int count = 0;

	if (batch == NULL || !kept->has_groups)
		return batch;

	/* A row of another group may have the same stored hash. */
	sf_hashed_rows_load(kept->rows->hashed, LINE, batch->selection, kept->vectors[LINE]);
	rows = MemoryContextAlloc(batch->memory, nrows * sizeof(SfRow));
	SF_EACH_ROW(batch->selection, rows[count] = (SfRow) row;
				count += file_of(kept, row)->group == kept->rows->group);
	batch->selection = (SfSelection){rows, count};
	return batch;
}
