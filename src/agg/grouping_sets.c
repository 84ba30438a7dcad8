/*
 * grouping_sets.c
 *		GROUPING SETS, ROLLUP and CUBE, from one pass over the input.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "agg/grouping_sets.h"
#include "rows/spill.h"

struct SfGroupingSets
{
	List *absent_keys; /* for each set, the positions of the keys that it lacks */
	SfGrouping *grouping;
	int nkeys; /* without the set's number */
	SfVector **nulls;
	SfVector *numbers;
	const SfVector **vectors; /* those of one set */
	MemoryContext scratch;

	/* If groups are rolled up. */
	SfGroupTable *finest;
	SfAggregates *aggregates;
	SfMemoryBudget budget;
	SfVector **states; /* the keys, and then the states */
};

/* Sets up the table of the finest groups, which takes a quarter of the grouping's memory. */
static void
create_finest(SfGroupingSets *sets, SfAggregates *aggregates, List *key_types)
{
	SfMemoryBudget *whole = &sets->grouping->site->budget;

	sets->budget =
		(SfMemoryBudget){.context = AllocSetContextCreate(
							 CurrentMemoryContext, "simd_fdw finest groups", ALLOCSET_SMALL_SIZES),
						 .limit = whole->limit / 4};
	whole->limit -= sets->budget.limit;
	sets->finest =
		sf_groups_create(sets->grouping->keys, sets->nkeys, aggregates->state_size, &sets->budget);
	sets->aggregates = aggregates;
	sf_aggregates_attach(aggregates, sets->finest);
	sets->states = sf_create_vectors(list_concat_copy(key_types, sf_state_types(aggregates)),
									 SF_MAX_BATCH_ROWS);
}

/* Starts the group of each set that has no keys, which is there even if no row is. */
static void
start_totals(SfGroupingSets *sets)
{
	for (int set = 0; set < list_length(sets->absent_keys); set++)
		if (list_length(list_nth(sets->absent_keys, set)) == sets->nkeys)
			sf_grouping_add(sets->grouping, sf_key_stream(sets->grouping),
							sf_vectors_of_set(sets, set, (const SfVector *const *) sets->nulls, 0),
							sf_all_rows(1));
}

/*
 * Creates the sets of an empty grouping, in the current memory context. To have groups rolled up,
 * pass another instance of the grouping's aggregates.
 */
SfGroupingSets *
sf_sets_create(List *absent_keys, SfGrouping *grouping, SfAggregates *finest)
{
	SfGroupingSets *sets = palloc0(sizeof(SfGroupingSets));
	const SfValueStream *rows = linitial(grouping->aggregates->streams);
	int nvalues = Max(list_length(rows->types), list_length(sf_state_types(grouping->aggregates)));
	List *types = NIL;

	sets->absent_keys = absent_keys;
	sets->grouping = grouping;
	sets->nkeys = grouping->table->nkeys - 1;
	for (int i = 0; i < sets->nkeys; i++)
		types = lappend_oid(types, grouping->keys[i].type);
	sets->nulls = sf_create_vectors(types, SF_MAX_BATCH_ROWS);
	for (int i = 0; i < sets->nkeys; i++)
		sf_vector_fill(sets->nulls[i], (Datum) 0, true, CurrentMemoryContext);
	sets->numbers = sf_vector_create(INT4OID, SF_MAX_BATCH_ROWS);
	sets->vectors = palloc((sets->nkeys + 1 + nvalues) * sizeof(SfVector *));
	sets->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw set", ALLOCSET_DEFAULT_SIZES);
	if (finest != NULL)
		create_finest(sets, finest, types);
	start_totals(sets);
	return sets;
}

/* Given the query's keys and some values, returns the grouping's keys for a set, and those. */
const SfVector *const *
sf_vectors_of_set(SfGroupingSets *sets, int set, const SfVector *const *vectors, int nvalues)
{
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < sets->nkeys + nvalues; i++)
		sets->vectors[i + (i >= sets->nkeys)] = vectors[i];
	foreach (cell, (List *) list_nth(sets->absent_keys, set))
		sets->vectors[lfirst_int(cell)] = sets->nulls[lfirst_int(cell)];
	for (int row = 0; row < SF_MAX_BATCH_ROWS; row++)
		sets->numbers->values[row] = set;
	sets->vectors[sets->nkeys] = sets->numbers;
	return sets->vectors;
}

/* Adds some rows of a stream, which has so many values, to every set. */
static void
add_to_sets(SfGroupingSets *sets, int stream, const SfVector *const *vectors, int nvalues,
			SfSelection selection)
{
	MemoryContext outer = MemoryContextSwitchTo(sets->scratch);

	for (int set = 0; set < list_length(sets->absent_keys); set++)
	{
		sf_grouping_add(sets->grouping, stream, sf_vectors_of_set(sets, set, vectors, nvalues),
						selection);
		MemoryContextReset(sets->scratch);
	}
	MemoryContextSwitchTo(outer);
}

/* Merges the finest groups into every set, and forgets them. */
static void
roll_up(SfGroupingSets *sets)
{
	SfGroupTable *finest = sets->finest;
	int nstates = list_length(sf_state_types(sets->aggregates));
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw states", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);

	for (uint32 first = 0; first < finest->count; first += SF_MAX_BATCH_ROWS)
	{
		SfSelection rows = sf_groups_from(finest, first);

		for (int i = 0; i < sets->nkeys; i++)
			sf_groups_load_key(finest, i, first, rows, sets->states[i]);
		sf_export_states(sets->aggregates, finest, first, rows, sets->states + sets->nkeys);
		add_to_sets(sets, sf_state_stream(sets->grouping), (const SfVector *const *) sets->states,
					nstates, rows);
		MemoryContextReset(memory);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(memory);
	sf_aggregates_clear(sets->aggregates, finest);
}

/* Adds some of the input's rows: the query's keys, and then the values of the first stream. */
void
sf_sets_add(SfGroupingSets *sets, const SfVector *const *vectors, SfSelection selection)
{
	const SfValueStream *stream = linitial(sets->grouping->aggregates->streams);
	SfGroupTable *finest = sets->finest;
	SfRow rows[SF_MAX_BATCH_ROWS];

	if (finest == NULL)
	{
		add_to_sets(sets, 0, vectors, list_length(stream->types), selection);
		return;
	}
	for (;;)
	{
		sf_groups_find(finest, vectors, selection);
		sf_aggregates_add(sets->aggregates, 0, finest, vectors + sets->nkeys);
		if (finest->missed.count == 0)
			return;
		memcpy(rows, finest->missed.rows, finest->missed.count * sizeof(SfRow));
		selection = (SfSelection){rows, finest->missed.count};
		roll_up(sets);
	}
}

/* Says that all rows have been added, after which the grouping has them. */
void
sf_sets_end_input(SfGroupingSets *sets)
{
	SfMemoryBudget *whole = &sets->grouping->site->budget;

	if (sets->finest == NULL)
		return;
	roll_up(sets);
	sf_aggregates_end(sets->aggregates);
	whole->peak += sets->budget.peak;
	whole->limit += sets->budget.limit;
}
