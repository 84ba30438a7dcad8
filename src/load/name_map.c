/*
 * name_map.c
 *		A hash table from a string to a list.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "load/name_map.h"

typedef struct NameSlot
{
	const char *name;
	List *items;
	uint32 hash;
	char status;
} NameSlot;

#define SH_PREFIX names
#define SH_ELEMENT_TYPE NameSlot
#define SH_KEY_TYPE const char *
#define SH_KEY name
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key), (int) strlen(key))
#define SH_EQUAL(table, a, b) (strcmp(a, b) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) ((slot)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

SfNameMap *
sf_name_map_create(int expected)
{
	return names_create(CurrentMemoryContext, expected, NULL);
}

/* Appends an item to the list of a name, which is not copied. */
void
sf_name_map_add(SfNameMap *map, const char *name, void *item)
{
	bool found;
	NameSlot *slot = names_insert(map, name, &found);

	slot->items = lappend(found ? slot->items : NIL, item);
}

List *
sf_name_map_get(SfNameMap *map, const char *name)
{
	const NameSlot *slot = names_lookup(map, name);

	return slot != NULL ? slot->items : NIL;
}
