/*
 * trial.c
 *		Reading some records from some places of a file, or from bytes in memory.
 */
#include "postgres.h"

#include "format/chunk.h"
#include "format/trial.h"

/* Where a trial reads next: a file's start, some bytes, or else a stretch of the open file. */
typedef struct Place
{
	const char *path;
	const char *bytes;
	size_t len;
	const SfOptions *encoding; /* of those bytes */
	int64 line;                /* on which they start */
	const SfReader *resumed;   /* the scan that they continue, or NULL */
	SfExtent extent;           /* of a file that is read in stretches, or zeros */
	int64 start;
} Place;

/* See SfFaultHandler. The reader can be left only by an error, which read_place catches. */
static void
handle_fault(void *argument, const SfFault *fault)
{
	SfTrial *trial = argument;

	if ((trial->on_fault == NULL || trial->on_fault(trial, fault)) && sf_fault_can_be_passed(fault))
		return;
	trial->ended = true;
	ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION), errmsg_internal("trial has ended")));
}

/* Sets up a trial of some options. Without on_fault, it passes over the records that it can. */
SfTrial *
sf_trial_create(const SfOptions *options, SfBatchCallback on_batch, SfFaultCallback on_fault,
				void *state)
{
	SfTrial *trial = palloc(sizeof(SfTrial));

	*trial =
		(SfTrial){.reader = sf_reader_create(options, handle_fault, trial),
				  .on_batch = on_batch,
				  .on_fault = on_fault,
				  .state = state,
				  .fields = {palloc(sizeof(char *) * SF_MAX_BATCH_ROWS),
							 palloc(sizeof(uint32) * SF_MAX_BATCH_ROWS), palloc(SF_MAX_BATCH_ROWS)},
				  .rows = palloc(sizeof(SfRow) * SF_MAX_BATCH_ROWS),
				  .decoded = SF_NEW_SCRATCH};
	for (int row = 0; row < SF_MAX_BATCH_ROWS; row++)
		trial->rows[row] = row;
	trial->reader->tolerates_empty = true;
	return trial;
}

/* Opens bytes. If they resume a scan, they have no header, and their fields are mapped as there. */
static void
open_bytes(SfReader *reader, const Place *place)
{
	const SfReader *resumed = place->resumed;

	sf_input_open_bytes(reader->input, place->encoding, place->bytes, place->len);
	while (sf_input_len(reader->input) < place->len &&
		   sf_input_fill(reader->input, place->len - sf_input_len(reader->input)) > 0)
		;
	sf_reader_begin(reader);
	reader->line += place->line - 1;
	if (resumed == NULL)
		return;
	reader->nfields = resumed->nfields;
	memcpy(reader->field_of, resumed->field_of, sizeof(int) * reader->options->ncolumns);
}

/* Sets the reader on the first record of a place. Returns false for a file that has stretches. */
static bool
enter_place(SfTrial *trial, Place *place)
{
	SfReader *reader = trial->reader;
	SfExtent extent;
	SfSeam seam = {.line = 1};

	if (place->bytes != NULL)
		open_bytes(reader, place);
	else if (place->extent.end > 0)
	{
		SfChunk chunk =
			sf_load_chunk(reader, &place->extent, place->start, place->start + trial->stretch_size);

		sf_enter_chunk(reader, &chunk, seam);
	}
	else
	{
		sf_reader_open(reader, place->path);
		if (trial->nstretches > 0 && sf_find_extent(reader, &extent, &seam) &&
			extent.end - extent.start > 2 * trial->stretch_size * trial->nstretches)
		{
			place->extent = extent;
			return false;
		}
		if (trial->max_bytes > 0)
			reader->input->source->limit =
				Min(reader->input->source->limit, reader->input->source->offset + trial->max_bytes);
	}
	return true;
}

/* Hands each batch to the callback, until nrows is the last, unless that is 0. */
static void
read_batches(SfTrial *trial, int64 last)
{
	SfReader *reader = trial->reader;
	const SfInput *input = reader->input;
	uint64 start = input->moved + input->start;

	trial->nplaces++;
	while (!trial->ended)
	{
		if (last > 0)
			reader->max_rows = (int) Min(last - trial->nrows, SF_MAX_BATCH_ROWS);
		if (!sf_reader_next(reader))
			break;
		trial->ended = trial->on_batch != NULL && !trial->on_batch(trial);
		trial->nrows += reader->nrows;
		trial->ended |= trial->nrows == last ||
						(trial->max_bytes > 0 &&
						 (int64) (input->moved + input->start - start) > trial->max_bytes);
	}
	trial->ended |= trial->max_bytes > 0 && input->source->offset >= input->source->limit;
}

/*
 * Reads at one place. Catching our own error needs no subtransaction, because a reader holds
 * nothing but memory and a descriptor, which closing it gives back.
 */
static void
read_place(SfTrial *trial, Place *place, int64 last)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		if (enter_place(trial, place))
			read_batches(trial, last);
	}
	PG_CATCH();
	{
		if (!trial->ended || geterrcode() != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
	}
	PG_END_TRY();
}

/* Reads a file from its start, or in stretches. What ends one of those does not end the others. */
void
sf_trial_read_file(SfTrial *trial, const char *path)
{
	Place place = {.path = path};

	read_place(trial, &place, trial->max_rows);
	for (int i = 0; i < trial->nstretches && place.extent.end > 0; i++)
	{
		int64 span = place.extent.end - place.extent.start - trial->stretch_size;

		place.start = place.extent.start + span * i / Max(trial->nstretches - 1, 1);
		trial->ended = false;
		read_place(trial, &place, trial->nrows + Max(trial->max_rows / trial->nstretches, 1));
		trial->ended = true;
	}
	sf_reader_close(trial->reader);
}

/* Reads bytes as if they were a file that is not compressed. */
void
sf_trial_read_bytes(SfTrial *trial, const char *bytes, size_t len)
{
	read_place(trial,
			   &(Place){.bytes = bytes, .len = len, .encoding = trial->reader->options, .line = 1},
			   trial->max_rows);
	sf_reader_close(trial->reader);
}

/* Reads text in the server encoding. resumed is the scan that it continues, or NULL. */
void
sf_trial_read_text(SfTrial *trial, const char *text, size_t len, int64 line,
				   const SfReader *resumed)
{
	SfOptions as_is = {.encoding = GetDatabaseEncoding(), .encoding_given = true};

	read_place(
		trial,
		&(Place){.bytes = text, .len = len, .encoding = &as_is, .line = line, .resumed = resumed},
		trial->max_rows);
	sf_reader_close(trial->reader);
}

/* Returns a column's fields for all rows of the batch. */
const SfFields *
sf_trial_extract(SfTrial *trial, int column)
{
	sf_reader_extract(trial->reader, column, (SfSelection){trial->rows, trial->reader->nrows},
					  &trial->fields, &trial->decoded);
	return &trial->fields;
}
