/*
 * records.h
 *		The whole records in the server's input buffer, a batch at a time.
 */
#ifndef SF_COPY_RECORDS_H
#define SF_COPY_RECORDS_H

#include "commands/copyfrom_internal.h"

#include "common/scratch.h"
#include "core/split.h"

typedef struct SfCopyRecord
{
	uint32 first;  /* the index in seps of its first field's end */
	uint32 start;  /* offsets in the window */
	uint32 end;    /* before its line end */
	uint16 nlines; /* as the server counts them */
	bool is_plain; /* if not, the server must read it, and end and nlines mean nothing */
} SfCopyRecord;

typedef struct SfCopyRecords
{
	CopyFromState cstate;
	SfDialect dialect;
	const SfKernel *kernel;
	uint32 nfields;
	uint32 eol_len;

	/* The window: what was left of the buffer when it was split. */
	const char *data;
	SfSplit split;
	bool is_regular;      /* each record has nfields */
	bool has_inner_lines; /* some may count as several lines */
	uint32 next_sep;

	/* The batch. It has one more entry, whose start is where the last record stops. */
	SfCopyRecord batch[SF_MAX_BATCH_ROWS + 1];
	int count;
	SfRow plain[SF_MAX_BATCH_ROWS];
	int nplain;
} SfCopyRecords;

extern SfCopyRecords *sf_records_create(CopyFromState cstate);
extern bool sf_records_next_batch(SfCopyRecords *records);
extern void sf_records_extract(const SfCopyRecords *records, int field, const SfFields *fields,
							   SfScratch *decoded);

/* No batch has more records. Each field takes a byte, so a wide table needs little room. */
static inline int
sf_records_max_batch(CopyFromState cstate)
{
	return Min(SF_MAX_BATCH_ROWS, INPUT_BUF_SIZE / Max(list_length(cstate->attnumlist), 1));
}

/* Drops the window, once the server has changed the buffer. */
static inline void
sf_records_forget(SfCopyRecords *records)
{
	records->split.nseps = records->next_sep = 0;
}

#endif
