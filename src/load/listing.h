/*
 * listing.h
 *		Lists the files of a load's source, and makes sure that they have held still.
 */
#ifndef SF_LOAD_LISTING_H
#define SF_LOAD_LISTING_H

#include "load/listed_file.h"

extern void sf_refuse_source(const SfLoad *load, const char *what);
extern List *sf_list_source(const SfLoad *load);
extern void sf_check_listing(const SfMatch *match);

#endif
