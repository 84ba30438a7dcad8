/*
 * early_sources.h
 *		The remote files that a scan has opened before their turn, so that they are on their way.
 */
#ifndef SF_STORE_EARLY_SOURCES_H
#define SF_STORE_EARLY_SOURCES_H

#include "store/source.h"

typedef struct SfEarlySources SfEarlySources;

extern SfEarlySources *sf_early_create(const SfRoot *root, List *files);
extern bool sf_early_has_room(const SfEarlySources *early, bool is_shared);
extern void sf_early_open(SfEarlySources *early, int file);
extern int sf_early_next(SfEarlySources *early);
extern SfSource *sf_early_take(SfEarlySources *early, int file);
extern void sf_early_forget(SfEarlySources *early);

#endif
