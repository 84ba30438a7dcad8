/*
 * estimate.c
 *		What the planner can learn from a file's start.
 *
 * The bytes are split as they are, without decoding: for an estimate that is near enough.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "format/estimate.h"
#include "format/reader.h"
#include "input/decompress.h"

#define SAMPLE_SIZE 65536

/* Compression is measured over this many packed bytes, or as many as unpack to the second. */
#define PACKED_SAMPLE_SIZE 262144
#define MOST_UNPACKED (16 * 1024 * 1024)

/* Reads as much of size bytes as there is. */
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

		/* It has asked for more, so it has given all it can for what it had. */
		if (packed >= PACKED_SAMPLE_SIZE && source->offset > packed)
			return unpacked / (double) packed * (double) source->status.st_size;
		unpacked += (double) got;
	}
	return unpacked / (double) source->offset * (double) source->status.st_size;
}

/* The work of sf_estimate_file, which may raise an error. */
static SfFileEstimate
look(const SfOptions *options, const char *path)
{
	SfSource *source = sf_source_open_file(&options->root, path);
	SfStream *stream = sf_decompress(source);
	char *sample = (char *) palloc0(SF_PADDING + SAMPLE_SIZE + SF_PADDING) + SF_PADDING;
	size_t len = read_fully(stream, sample, SAMPLE_SIZE);
	const SfFormat *format = sf_format_of(options);
	SfFileEstimate estimate = {.rows = -1, .bytes = (double) source->status.st_size};
	bool is_all = len < SAMPLE_SIZE;
	SfSampleCount count;
	double records;

	if (stream != &source->stream)
		estimate.bytes = unpacked_size(source, stream, (double) len);
	if (format->count_sample == NULL)
		return estimate;

	count = format->count_sample(options, sample, len, is_all);
	estimate.can_be_cut = stream == &source->stream && count.can_be_cut &&
						  options->encoding < SF_UTF16LE && memchr(sample, '\0', len) == NULL;
	records =
		is_all ? count.nrecords : Max(count.nrecords, 1) * estimate.bytes / (double) count.len;
	estimate.rows = Max(0, records - (double) options->header_count - (double) options->skip -
							   (double) options->skip_footer);
	return estimate;
}

/*
 * Looks at a regular file. One that is unreadable or corrupt is no error here, but the scan's. It
 * takes no subtransaction to catch that: all that look acquires is in one memory context.
 */
SfFileEstimate
sf_estimate_file(const SfOptions *options, const SfFile *file)
{
	MemoryContext outer = CurrentMemoryContext;
	MemoryContext context =
		AllocSetContextCreate(outer, "simd_fdw estimate", ALLOCSET_DEFAULT_SIZES);
	volatile SfFileEstimate estimate = {.rows = -1, .bytes = (double) file->size};

	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		estimate = look(options, file->path);
	}
	PG_CATCH();
	{
		int category = ERRCODE_TO_CATEGORY(geterrcode());

		if (category != ERRCODE_DATA_EXCEPTION && category != ERRCODE_SYSTEM_ERROR &&
			category != ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION)
			PG_RE_THROW();
		FlushErrorState();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
	return estimate;
}
