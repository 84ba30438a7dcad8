/*
 * source.h
 *		The first stage: a file, a FIFO or a program's output.
 */
#ifndef SF_STORE_SOURCE_H
#define SF_STORE_SOURCE_H

#include "store/root.h"
#include "store/stream.h"

#define SF_NO_LIMIT PG_INT64_MAX

/* Some bytes that were read early. If they are no longer there, the file has been written anew. */
typedef struct SfLandmark
{
	int64 offset;
	size_t len;
	char bytes[256];
} SfLandmark;

typedef struct SfSource
{
	SfStream stream;
	const char *name; /* the path or the command, printable */
	const char *path; /* as it was opened; NULL unless it is a file */
	struct SfProgram *program;
	int fd;
	struct stat status; /* as it was opened; all zero for a program */
	int64 offset;       /* of the next byte */
	int64 limit;        /* a regular file seems to end here */
	bool is_pinned;     /* it ends at status.st_size, even if it has grown since */
	bool awaits_writer;
	SfLandmark landmark;
} SfSource;

extern SfSource *sf_source_open_file(const SfRoot *root, const char *path);
extern SfSource *sf_source_run_program(const char *command);
extern void sf_source_close(SfSource *source);
extern void sf_source_finish(SfSource *source);
extern size_t sf_source_read_at(SfSource *source, int64 offset, char *buffer, size_t size);
extern void sf_source_check_not_truncated(const SfSource *source, int64 offset);
extern void sf_check_readable(const SfRoot *root, const char *path);

#endif
