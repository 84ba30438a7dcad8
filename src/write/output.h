/*
 * output.h
 *		One file that is being written: its buffer and its compressor.
 */
#ifndef SF_WRITE_OUTPUT_H
#define SF_WRITE_OUTPUT_H

#include "store/new_file.h"
#include "write/compress.h"
#include "write/writer.h"

/* So much is gathered for one write. It stays in the processor's cache. */
#define SF_OUTPUT_BATCH (128 * 1024)

typedef struct SfOutput
{
	MemoryContext context;
	SfWriter *writer;
	SfNewFile *file;
	StringInfoData records; /* the caller appends to this, and then calls sf_output_advance */
	const SfCompressor *compressor;
	void *compressor_state;
	StringInfoData compressed;
} SfOutput;

extern SfOutput *sf_output_open(SfNewFile *file, SfWriter *writer);
extern SfOutput *sf_output_reopen(SfNewFile *file, SfWriter *writer);
extern void sf_output_write(SfOutput *output);
extern void sf_output_close(SfOutput *output);

/* Writes the records that have been appended, if they are enough. */
static inline void
sf_output_advance(SfOutput *output)
{
	if (output->records.len >= SF_OUTPUT_BATCH)
		sf_output_write(output);
}

#endif
