/*
 * estimate.h
 *		Estimates the size and the rows of files from the start of a few of them.
 */
#ifndef SF_FORMAT_ESTIMATE_H
#define SF_FORMAT_ESTIMATE_H

#include "common/options.h"
#include "store/files.h"

typedef struct SfFileEstimate
{
	double rows;     /* negative if the files do not tell */
	double bytes;    /* after decompression */
	bool can_be_cut; /* several processes can share one of the files */
} SfFileEstimate;

extern List *sf_files_to_look_at(List *files);
extern SfFileEstimate sf_estimate_files(const SfOptions *options, List *files);

#endif
