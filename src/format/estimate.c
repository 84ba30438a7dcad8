/*
 * estimate.c
 *		Estimates the size and the rows of files from the start of a few of them.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "common/catch.h"
#include "format/estimate.h"
#include "format/trial.h"
#include "input/decompress.h"

#define MAX_FILES_OPENED 4
#define KNOWN_ESTIMATES 1024
#define SAMPLE_SIZE 65536

/*
 * The compression ratio is measured until either so many bytes are read or so many have come out.
 */
#define PACKED_SAMPLE_SIZE 262144
#define MOST_UNPACKED (16 * 1024 * 1024)

typedef struct Estimation
{
	const SfOptions *options;
	const SfFile *file;
	SfFileEstimate result;
} Estimation;

/* Reads size bytes, or fewer at the end of the stream. Returns how many. */
static size_t
read_fully(SfStream *stream, char *buffer, size_t size)
{
	size_t len = 0;

	for (size_t got = 1; got > 0 && len < size; len += got)
		got = sf_stream_read(stream, buffer + len, size - len);
	return len;
}

/* Estimates a compressed file's unpacked size, given how much has been unpacked. */
static double
unpacked_size(SfSource *source, SfStream *stream, double unpacked)
{
	char *buffer = palloc(SAMPLE_SIZE);

	while (unpacked < MOST_UNPACKED)
	{
		int64 packed = source->offset;
		size_t got = sf_stream_read(stream, buffer, SAMPLE_SIZE);

		if (got == 0)
			return unpacked;

		/* When the decompressor reads again, all of its earlier input has come out. */
		if (packed >= PACKED_SAMPLE_SIZE && source->offset > packed)
			return unpacked / (double) packed * (double) source->file.size;
		unpacked += (double) got;
	}
	return unpacked / (double) source->offset * (double) source->file.size;
}

/* Is an SfFaultCallback that counts a bad record like a good one, as it takes the same work. */
static bool
count_fault(SfTrial *trial, const SfFault *fault)
{
	trial->nrows += sf_fault_is_skippable(fault->kind);
	return true;
}

/* Estimates one file, under sf_try. All that it acquires is in the current memory context. */
static void
estimate_file(void *argument)
{
	Estimation *estimation = argument;
	SfOptions options = *estimation->options;
	SfFileEstimate *estimate = &estimation->result;
	SfSource *source = sf_source_open_file(&options.root, estimation->file->path);
	SfStream *stream = sf_decompress(source);
	char *sample = palloc(SAMPLE_SIZE);
	size_t len = read_fully(stream, sample, SAMPLE_SIZE);
	SfTrial *trial = sf_trial_create(&options, NULL, count_fault, NULL);
	SfReader *reader = trial->reader;

	if (stream != &source->stream)
		estimate->bytes = unpacked_size(source, stream, (double) len);
	if (len == SAMPLE_SIZE)
	{
		options.unfinished_line = SF_UNFINISHED_SKIP;
		options.skip_footer = 0;
	}
	memset(reader->unused, true, options.ncolumns);
	reader->counts_only = reader->tracks_end = true;
	sf_trial_read_bytes(trial, sample, len);

	estimate->can_be_cut = stream == &source->stream && sf_reader_can_be_cut(reader) &&
						   options.encoding < SF_UTF16LE && memchr(sample, '\0', len) == NULL;
	if (trial->ended && !reader->format->binary_fields)
		return;

	/* A sample without a row may have ended within the first, or in the lines that are skipped. */
	if (len < SAMPLE_SIZE)
		estimate->rows = (double) trial->nrows;
	else if (trial->nrows == 0)
		estimate->rows = (double) reader->line * estimate->bytes / SAMPLE_SIZE;
	else
		estimate->rows = (double) trial->nrows * estimate->bytes /
						 (double) (reader->end.offset > 0 ? reader->end.offset : SAMPLE_SIZE);
}

/* Estimates one file. If it is unreadable or corrupt, it is left to the scan to say so. */
static SfFileEstimate
try_file(const SfOptions *options, const SfFile *file)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw estimate", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	Estimation estimation = {options, file, {.rows = -1, .bytes = (double) file->size}};

	sf_try(estimate_file, &estimation);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(memory);
	return estimation.result;
}

/* Does the same, but opens no file again that the session has lately estimated as it is now. */
static SfFileEstimate
recall_or_try_file(const SfOptions *options, const SfFile *file)
{
	static struct
	{
		uint64 key;
		SfFileEstimate estimate;
	} known[KNOWN_ESTIMATES];
	char *given = nodeToString(options->given);
	uint64 key = hash_bytes_extended((unsigned char *) given, (int) strlen(given),
									 sf_hash_reader(&options->root, file->path));
	int slot;

	key = sf_hash_files(list_make1(unconstify(SfFile *, file)), key);
	slot = (int) (key % KNOWN_ESTIMATES);
	if (known[slot].key != key || known[slot].estimate.rows < 0)
		known[slot].estimate = try_file(options, file);
	known[slot].key = key;
	return known[slot].estimate;
}

/*
 * Returns the few of a list of regular files that the planner may open. Of many, these are the
 * first, the last, and those at even steps of size between them. Empty files are left out.
 */
List *
sf_files_to_look_at(List *files)
{
	int64 total = sf_total_size(files);
	int64 passed = 0;
	int step = 0;
	List *chosen = NIL;
	ListCell *cell;

	foreach (cell, files)
	{
		int64 size = ((SfFile *) lfirst(cell))->size;
		int first_step = step;

		passed += size;
		while (step < MAX_FILES_OPENED && (total - 1) * step / (MAX_FILES_OPENED - 1) < passed)
			step++;
		if (size > 0 && (step > first_step || list_length(files) <= MAX_FILES_OPENED))
			chosen = lappend(chosen, lfirst(cell));
	}
	return chosen;
}

/* Estimates a list of regular files, taking all to be like those that are looked at. */
SfFileEstimate
sf_estimate_files(const SfOptions *options, List *files)
{
	double total = (double) sf_total_size(files);
	double opened = 0;
	double counted = 0;
	SfFileEstimate sum = {0};
	ListCell *cell;

	foreach (cell, sf_files_to_look_at(files))
	{
		const SfFile *file = lfirst(cell);
		SfFileEstimate one = recall_or_try_file(options, file);

		opened += (double) file->size;
		sum.bytes += one.bytes;
		sum.can_be_cut |= one.can_be_cut;
		if (one.rows >= 0)
		{
			counted += (double) file->size;
			sum.rows += one.rows;
		}
	}
	if (opened == 0)
		return sum;
	return (SfFileEstimate){counted > 0 ? sum.rows * total / counted : -1,
							sum.bytes * total / opened, sum.can_be_cut};
}
