/*
 * group_table.c
 *		The memory of a hash table of groups. group_search.c finds and starts the groups.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "rows/group_table.h"

/* A table takes so many groups however little memory it has, so that each pass gets somewhere. */
#define MIN_GROUPS 64
#define MAX_GROUPS (UINT32_C(1) << 30)

/* Up to so many groups have eight slots each, since a collision costs a mispredicted branch. */
#define SPARSE_GROUPS 256

/* A table that is a small part of work_mem, and at most this large, grows fourfold. */
#define MAX_QUADRUPLED_GROUPS 65536

/* Creates an empty table in the current memory context. Its groups go below the budget's. */
SfGroupTable *
sf_groups_create(const SfKeyType *keys, int nkeys, Size state_size, SfMemoryBudget *budget)
{
	SfGroupTable *table = palloc0(sizeof(SfGroupTable));

	table->keys = palloc(nkeys * sizeof(SfGroupKey));
	table->nkeys = nkeys;
	table->state_offset = sizeof(uint64);
	for (int i = 0; i < nkeys; i++)
		table->state_offset = sf_group_key_init(&table->keys[i], &keys[i], table->state_offset);
	table->group_size = table->state_offset + state_size;
	table->initial_state = palloc0(state_size);
	table->budget = budget;
	table->memory.context = AllocSetContextCreate(budget->context, "simd_fdw groups", 0,
												  ALLOCSET_SMALL_INITSIZE, (Size) 256 * 1024);
	return table;
}

/* Forgets all groups, and frees their memory. */
void
sf_groups_clear(SfGroupTable *table)
{
	MemoryContextReset(table->memory.context);
	table->memory = (SfKeyMemory){.context = table->memory.context};
	table->count = table->capacity = table->mask = 0;
	table->is_full = false;
	table->map = NULL;
}

/*
 * May the table take so much more memory? One that has only a small share of the budget always may,
 * or the first of several tables could leave nothing for the others.
 */
bool
sf_groups_may_allocate(SfGroupTable *table, Size size)
{
	SfMemoryBudget *budget = table->budget;
	Size used = MemoryContextMemAllocated(budget->context, true);

	budget->peak = Max(budget->peak, used);
	return table->count < MIN_GROUPS || used + size <= budget->limit ||
		   MemoryContextMemAllocated(table->memory.context, true) + size <= budget->limit / 8;
}

/* Enters all groups in a new array of slots. */
static void
rehash(SfGroupTable *table, uint32 nslots)
{
	uint64 *slots = MemoryContextAllocExtended(table->memory.context, nslots * sizeof(uint64),
											   MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	uint64 *old = table->slots;
	uint32 count = 0;

	/* The used slots are first moved together, as a branch on each would often be mispredicted. */
	for (uint32 i = 0; table->mask > 0 && i <= table->mask; i++)
	{
		uint64 slot = old[count] = old[i];

		count += slot != 0;
	}
	for (uint32 i = 0; i < count; i++)
	{
		uint32 place = old[i] >> 32;

		while (slots[place & (nslots - 1)] != 0)
			place++;
		slots[place & (nslots - 1)] = old[i];
	}
	if (table->mask > 0)
		pfree(table->slots);
	table->slots = slots;
	table->mask = nslots - 1;
}

/* Makes room for so many groups, in slots that are then at most three quarters full, if it may. */
static bool
resize(SfGroupTable *table, uint32 capacity)
{
	uint32 nslots =
		pg_nextpower2_32(Max(capacity + capacity / 3, Min(capacity, SPARSE_GROUPS) * 8));
	Size size = capacity * table->group_size + SF_PADDING;

	if (capacity > MAX_GROUPS ||
		!sf_groups_may_allocate(table,
								(capacity - table->capacity) * table->group_size +
									(nslots > table->mask + 1 ? nslots * sizeof(uint64) : 0)))
		return false;
	table->groups = table->capacity == 0 ? MemoryContextAllocHuge(table->memory.context, size)
										 : repalloc_huge(table->groups, size);
	table->capacity = capacity;
	if (nslots > table->mask + 1)
		rehash(table, nslots);
	return true;
}

/* Enlarges a table that has no room, by less if memory is short. Returns false if it is full. */
bool
sf_groups_grow(SfGroupTable *table)
{
	CHECK_FOR_INTERRUPTS();
	if (table->capacity == 0)
		return resize(table, table->nkeys == 0 ? 1 : MIN_GROUPS);
	if (table->capacity <= MAX_QUADRUPLED_GROUPS &&
		table->capacity * (table->group_size + 2 * sizeof(uint64)) < (Size) work_mem * 1024 / 32 &&
		resize(table, 4 * table->capacity))
		return true;
	table->is_full = !resize(table, 2 * table->capacity) &&
					 !resize(table, table->capacity + table->capacity / 4);
	return !table->is_full;
}

/* Fills a vector with one key of the groups whose numbers are first plus each selected row. */
void
sf_groups_load_key(const SfGroupTable *table, int key, uint32 first, SfSelection selection,
				   SfVector *vector)
{
	const SfGroupKey *column = &table->keys[key];

	sf_vector_begin(vector);
	SF_EACH_ROW(selection, {
		const char *group = table->groups + (first + row) * table->group_size;

		if (SF_NULL_KEYS(group) >> key & 1)
			sf_vector_set_state(vector, row, SF_NULL);
		else
			sf_group_key_load(column, SF_STORED_KEY(group, column), vector, row);
	});
	sf_vector_finish(vector, selection);
}
