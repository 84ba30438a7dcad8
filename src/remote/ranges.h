/*
 * ranges.h
 *		The ranges of one remote file that are in flight or have come, and which to ask for next.
 */
#ifndef SF_REMOTE_RANGES_H
#define SF_REMOTE_RANGES_H

#include "remote/request.h"

/* What is asked for where nothing tells how much will be read. */
#define SF_SMALL_RANGE ((int64) 256 * 1024)

typedef struct SfRanges
{
	SfRequest *(*send)(void *argument, int64 offset, int64 length);
	void *argument;
	int64 file_size;
	List *requests;  /* the oldest first */
	int64 run_start; /* where the reading that goes on in order began; less, to have it hurry */
	int64 run_end;   /* how far that has been asked for */
	bool is_guided;  /* nothing is asked for ahead but by sf_ranges_expect */
} SfRanges;

extern void sf_ranges_add(SfRanges *ranges, SfRequest *request);
extern SfRequest *sf_ranges_find(SfRanges *ranges, int64 offset);
extern bool sf_ranges_expect(SfRanges *ranges, int64 done, int64 start, int64 end);

#endif
