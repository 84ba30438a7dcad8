/*
 * destination.h
 *		Where the records of COPY TO go: a file, a program or the client.
 */
#ifndef SF_COPY_DESTINATION_H
#define SF_COPY_DESTINATION_H

#include "lib/stringinfo.h"
#include "nodes/parsenodes.h"

#include "write/compress.h"

typedef struct SfCopyDestination
{
	const CopyStmt *stmt;
	FILE *file;             /* NULL for the client */
	StringInfoData records; /* the caller appends one, and then calls sf_destination_advance */
	int whole;              /* how many of those bytes are whole records */
	int64 size;             /* of all whole records so far */
	const SfCompressor *compressor; /* or NULL */
	void *compressor_state;
	StringInfoData compressed;
} SfCopyDestination;

extern bool sf_destination_can_open(const CopyStmt *stmt);
extern void sf_destination_open(SfCopyDestination *destination, const CopyStmt *stmt,
								const SfCompressor *compressor);
extern void sf_destination_advance(SfCopyDestination *destination);
extern void sf_destination_salvage(SfCopyDestination *destination);
extern void sf_destination_finish(SfCopyDestination *destination);
extern void sf_destination_close(SfCopyDestination *destination);

#endif
