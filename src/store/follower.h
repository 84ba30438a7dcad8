/*
 * follower.h
 *		Opens the very files that a scan has listed, whatever has become of their names since.
 */
#ifndef SF_STORE_FOLLOWER_H
#define SF_STORE_FOLLOWER_H

#include "store/source.h"

typedef struct SfFollower SfFollower;

extern SfFollower *sf_follower_create(const SfOptions *options, List *listed);
extern SfSource *sf_open_listed_file(SfFollower *follower, SfFile *listed, bool reads_whole);
extern SfSource *sf_open_if_there(const SfRoot *root, const SfFile *file);

#endif
