/*
 * chunk.h
 *		Reading one part of a file, so that several processes can share it.
 *
 * A chunk is the physical lines that start within a range of bytes, and it owns the records that
 * start on them. No character, CRLF, escape or comment is ever cut, and whether the first line
 * starts a record is never guessed: the chunk before passes that on, in an SfSeam.
 */
#ifndef SF_FORMAT_CHUNK_H
#define SF_FORMAT_CHUNK_H

#include "format/reader.h"

/* The state of a file between two chunks. */
typedef struct SfSeam
{
	int64 line;
	bool inside;        /* a record is open */
	bool stopped;       /* an end marker, or an error that is sure to be raised, lies behind */
	uint8 open_entries; /* of a log, a bit for each of its streams; see entries.h */
} SfSeam;

/* The part of a file between its header and its footer. */
typedef struct SfExtent
{
	int64 start;
	int64 end;   /* no record starts here or later */
	int64 limit; /* but the last may run on to here, if the file grows */
} SfExtent;

/* A chunk that has been read, and how it changes the state of the file. */
typedef struct SfChunk
{
	size_t len;                 /* of its whole lines */
	SfLineSummary from_outside; /* if it begins at a record's start */
	SfLineSummary from_inside;
	uint8 streams;        /* that have lines in it, if it is a log of entries */
	uint8 open_entries;   /* those of them whose last entry may go on after it */
	bool has_from_inside; /* else that is worked out only if it is needed */
	bool is_split; /* the reader's window holds its records, if it begins at a record's start */
	bool endless;  /* its last line is far too long to be a record */
} SfChunk;

extern bool sf_find_extent(SfReader *reader, SfExtent *extent, SfSeam *first);
extern SfChunk sf_load_chunk(SfReader *reader, const SfExtent *extent, int64 start, int64 end);
extern void sf_summarize_chunk(SfReader *reader, SfChunk *chunk); /* before sf_seam_after */
extern SfSeam sf_seam_after(const SfReader *reader, const SfChunk *chunk, SfSeam before);
extern void sf_enter_chunk(SfReader *reader, SfChunk *chunk, SfSeam before);

#endif
