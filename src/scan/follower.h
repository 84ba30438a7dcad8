/*
 * follower.h
 *		Opens the very files that a scan has listed, whatever has become of their names since.
 */
#ifndef SF_SCAN_FOLLOWER_H
#define SF_SCAN_FOLLOWER_H

#include "input/input.h"
#include "store/files.h"

typedef struct SfFollower SfFollower;

extern SfFollower *sf_follower_create(const SfOptions *options, List *listed);
extern void sf_open_listed_file(SfFollower *follower, SfInput *input, SfFile *listed);
extern bool sf_open_if_there(SfInput *input, const SfOptions *options, const SfFile *file);

#endif
