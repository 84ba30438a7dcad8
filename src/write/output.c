/*
 * output.c
 *		One file that is being written: its buffer and its compressor.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "write/output.h"

/* A long record is written in slices, between which the statement can be cancelled. */
#define SLICE (2 * SF_OUTPUT_BATCH)

/* Starts a compressed stream, if the file has them. */
static void
begin_stream(SfOutput *output)
{
	MemoryContext outer = MemoryContextSwitchTo(output->context);

	if (output->compressor != NULL)
		output->compressor_state = output->compressor->create(&output->compressed);
	MemoryContextSwitchTo(outer);
}

/* Returns an output in a memory context of its own. */
static SfOutput *
create_output(SfNewFile *file, SfWriter *writer)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw output", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	SfOutput *output = palloc(sizeof(SfOutput));

	*output = (SfOutput){.context = context, .writer = writer, .file = file};
	initStringInfo(&output->records);
	initStringInfo(&output->compressed);
	output->compressor = file->destination->compressor;
	begin_stream(output);
	MemoryContextSwitchTo(outer);
	return output;
}

/* Creates a file and begins it. */
SfOutput *
sf_output_open(SfNewFile *file, SfWriter *writer)
{
	SfOutput *output = create_output(file, writer);
	MemoryContext outer = MemoryContextSwitchTo(output->context);

	file->store->create(file);
	sf_writer_begin_file(writer, &output->records);
	MemoryContextSwitchTo(outer);
	return output;
}

/* Goes on with a shared file. Its new rows are a compressed stream of their own. */
SfOutput *
sf_output_reopen(SfNewFile *file, SfWriter *writer)
{
	sf_new_file_reopen(file);
	return create_output(file, writer);
}

/* Writes bytes through the compressor, if there is one. */
static void
write_slice(SfOutput *output, const char *data, size_t len, bool last)
{
	if (output->compressor == NULL)
	{
		sf_new_file_write(output->file, data, len);
		return;
	}
	CHECK_FOR_INTERRUPTS();
	output->compressor->compress(output->compressor_state, data, len, last, &output->compressed);
	sf_new_file_write(output->file, output->compressed.data, output->compressed.len);
	resetStringInfo(&output->compressed);
}

/* Writes all the records that have been appended. */
static void
write_records(SfOutput *output, bool last)
{
	const char *data = output->records.data;
	int len = output->records.len;

	for (; len > SLICE; data += SLICE, len -= SLICE)
		write_slice(output, data, SLICE, false);
	write_slice(output, data, len, last);
	resetStringInfo(&output->records);
}

/* The part of sf_output_advance that is not inlined. */
void
sf_output_write(SfOutput *output)
{
	write_records(output, false);
}

/* Finishes the file, and frees the output. */
void
sf_output_close(SfOutput *output)
{
	StringInfo trailer = &output->records;

	write_records(output, true);

	/* A trailer is compressed apart, so that more rows can take its place. */
	sf_writer_end_file(output->writer, trailer);
	if (trailer->len > 0 && output->compressor != NULL)
	{
		begin_stream(output);
		output->compressor->compress(output->compressor_state, trailer->data, trailer->len, true,
									 &output->compressed);
		trailer = &output->compressed;
	}
	sf_new_file_finish(output->file, trailer->data, trailer->len);
	MemoryContextDelete(output->context);
}
