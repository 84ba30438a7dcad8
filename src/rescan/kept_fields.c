/*
 * kept_fields.c
 *		The rows in a scan's cache: their fields as text, with their file and line.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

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
	sf_hashed_rows_load(kept->rows, kept->vector_of[column], selection,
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

	sf_hashed_rows_load(kept->rows, LINE, (SfSelection){&row, 1}, kept->vectors[LINE]);
	file = file_of(kept, row);
	return (SfOrigin){file->origin.file, file->origin.member,
					  kept->vectors[LINE]->values[row] - file->first_line};
}

/* Prepares to keep the columns that a scan converts, in the current memory context. */
void
sf_kept_fields_init(SfKeptFields *kept, SfScan *scan, bool has_groups)
{
	const Bitmapset *columns = sf_scan_columns(scan);

	*kept = (SfKeptFields){.source = {.extract = extract_fields, .origin_of = origin_of},
						   .scan = scan,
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

/* Drops all rows, and deletes their temporary files. */
void
sf_kept_rows_clear(SfKeptFields *kept)
{
	if (kept->rows != NULL)
		sf_hashed_rows_close(kept->rows);
	kept->rows = NULL;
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

/* The hash under which a row is stored. Those that differ within a group still do. */
static uint32
stored_hash(int group, uint32 hash)
{
	return hash ^ (uint32) group * UINT32_C(0x9E3779B1);
}

/* Keeps the selected rows of the batch that the scan has read, and spoils their values. */
void
sf_keep_fields(SfKeptFields *kept, SfSelection selection, int group, const uint32 *hashes)
{
	int64 *lines = kept->vectors[LINE]->values;
	SfOrigin origin = sf_scan_lines(kept->scan, lines);
	MemoryContext outer = MemoryContextSwitchTo(kept->context);
	const KeptFile *file = note_file(kept, origin, group);
	uint32 stored_hashes[SF_MAX_BATCH_ROWS];
	List *types = NIL;

	for (int i = 0; i < kept->nvectors && kept->rows == NULL; i++)
		types = lappend_oid(types, kept->vectors[i]->type);
	if (kept->rows == NULL)
		kept->rows = sf_hashed_rows_create(types, get_hash_memory_limit());
	MemoryContextSwitchTo(outer);
	for (int i = -1; (i = bms_next_member(sf_scan_columns(kept->scan), i)) >= 0;)
	{
		const SfFields *fields = sf_scan_fields(kept->scan, i);

		vector_for(kept, i, fields, sf_unite_states(fields->state, selection));
	}
	SF_EACH_ROW(selection, lines[row] += file->first_line;
				kept->nlines = Max(kept->nlines, lines[row] + 1);
				stored_hashes[row] = stored_hash(group, hashes[row]));
	sf_hashed_rows_add(kept->rows, (const SfVector *const *) kept->vectors, stored_hashes,
					   selection);
}

/* Begins a search for a group's rows with a hash. Some row must have been kept. */
void
sf_search_kept_rows(SfKeptFields *kept, int group, uint32 hash)
{
	kept->group = group;
	sf_hashed_rows_search(kept->rows, stored_hash(group, hash));
}

/* Makes the scan's batch of the search's next rows, or returns NULL if there are none. */
SfColumnBatch *
sf_fetch_kept_fields(SfKeptFields *kept, int max_rows)
{
	int nrows = sf_hashed_rows_next(kept->rows, max_rows);
	SfColumnBatch *batch = nrows > 0 ? sf_scan_begin_batch(kept->scan, nrows) : NULL;
	SfRow *rows;
	int count = 0;

	if (batch == NULL || !kept->has_groups)
		return batch;

	/* A row of another group may have the same stored hash. */
	sf_hashed_rows_load(kept->rows, LINE, batch->selection, kept->vectors[LINE]);
	rows = MemoryContextAlloc(batch->memory, nrows * sizeof(SfRow));
	SF_EACH_ROW(batch->selection, rows[count] = (SfRow) row;
				count += file_of(kept, row)->group == kept->group);
	batch->selection = (SfSelection){rows, count};
	return batch;
}
