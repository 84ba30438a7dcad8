/*
 * walk.h
 *		Opening the files of a guess, where each member of a zip counts as a file.
 */
#ifndef SF_SNIFF_WALK_H
#define SF_SNIFF_WALK_H

#include "format/trial.h"
#include "sniff/guess.h"

/* Opens them in turn, with memory that does not grow with their number. */
typedef struct SfFileWalk
{
	SfGuess *guess; /* whose path and input follow the walk */
	SfInput *input;
	const SfOptions *options;
	int npaths;            /* that have been opened */
	int count;             /* of files and members, with the current one */
	MemoryContext scratch; /* is emptied for each */
} SfFileWalk;

extern SfInput *sf_open_file(const SfGuess *guess, bool decoded);
extern void sf_discard_input(SfInput *input);
extern SfFileWalk sf_begin_walk(SfGuess *guess, bool decoded);
extern bool sf_walk_on(SfFileWalk *walk);
extern void sf_trial_read_files(SfTrial *trial, SfGuess *guess, List *files);

#endif
