/*
 * name_map.h
 *		A hash table from a string to a list.
 */
#ifndef SF_LOAD_NAME_MAP_H
#define SF_LOAD_NAME_MAP_H

#include "nodes/pg_list.h"

typedef struct names_hash SfNameMap;

extern SfNameMap *sf_name_map_create(int expected);
extern void sf_name_map_add(SfNameMap *map, const char *name, void *item);
extern List *sf_name_map_get(SfNameMap *map, const char *name);

#endif
