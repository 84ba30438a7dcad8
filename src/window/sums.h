/*
 * sums.h
 *		count, and sum and avg of exact numbers, over frames.
 *
 * These need no accumulator: a row that enters the frame is added, and one that leaves it is taken
 * away. That holds while all values are 64-bit integers of one scale.
 */
#ifndef SF_WINDOW_SUMS_H
#define SF_WINDOW_SUMS_H

#include "window/functions.h"

typedef struct SfFrameSum
{
	int64 start; /* of the rows that it has */
	int64 end;
	int64 count; /* of their values */
	SfWide value;
	int scale; /* -1 until a value has arrived */

	/* The rest is private. */
	bool is_count;
	bool is_average;
	SfSpoolReader *leaving;
	int64 latest[SF_NARROW_DIGITS + 1]; /* the end of the last row that has each display scale */
} SfFrameSum;

extern SfFrameSum *sf_frame_sum_create(const SfWindowCall *call);
extern bool sf_frame_sum_accepts(SfFrameSum *sum, const SfVector *values, SfSelection selection);
extern SfNumber sf_frame_sum_number(const SfFrameSum *sum);
extern SfComputeCall sf_compute_frame_sums;

#endif
