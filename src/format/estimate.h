/*
 * estimate.h
 *		What the planner can learn from a file's start.
 */
#ifndef SF_FORMAT_ESTIMATE_H
#define SF_FORMAT_ESTIMATE_H

#include "common/options.h"
#include "input/files.h"

typedef struct SfFileEstimate
{
	double rows;  /* in the whole file, estimated; negative if there is no telling */
	double bytes; /* likewise, unpacked */
	bool can_be_cut;
} SfFileEstimate;

extern SfFileEstimate sf_estimate_file(const SfOptions *options, const SfFile *file);

#endif
