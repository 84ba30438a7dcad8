/*
 * kept_rows.c
 *		The rows that a node keeps for its later passes.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgtime.h"

#include "common/compat.h"
#include "rescan/kept_rows.h"

/* A pass starts with a batch of so many rows, as EXISTS and LIMIT often want no more. */
#define FIRST_BATCH_ROWS 32

/* Makes room for rows in the current memory context. */
SfKeptRows *
sf_kept_rows_create(SfRescanKeys *keys)
{
	SfKeptRows *kept = palloc(sizeof(SfKeptRows));

	*kept = (SfKeptRows){.keys = keys, .context = CurrentMemoryContext};
	sf_kept_rows_clear(kept);
	return kept;
}

/* Drops all rows, and deletes their temporary files. */
void
sf_kept_rows_clear(SfKeptRows *kept)
{
	if (kept->hashed != NULL)
		sf_hashed_rows_close(kept->hashed);
	kept->hashed = NULL;
	kept->has_hashed_rows = kept->has_unknown_rows = false;
	kept->zone = session_timezone;
	kept->date_order = DateOrder;
}

/* Has a cursor's user changed a setting, so that the rows would now have other keys? */
bool
sf_kept_rows_are_stale(const SfKeptRows *kept)
{
	return kept->zone != session_timezone || kept->date_order != DateOrder;
}

/* The hash under which a row is stored. Those that differ within a group still do. */
static uint32
stored_hash(int group, uint32 hash)
{
	return hash ^ (uint32) group * UINT32_C(0x9E3779B1);
}

static void
create_store(SfKeptRows *kept, const SfVector *const *vectors, int nvectors)
{
	MemoryContext outer = MemoryContextSwitchTo(kept->context);
	List *types = NIL;

	for (int i = 0; i < nvectors; i++)
		types = lappend_oid(types, vectors[i]->type);
	kept->hashed = sf_hashed_rows_create(types, get_hash_memory_limit());
	list_free(types);
	MemoryContextSwitchTo(outer);
}

/* Keeps some rows, with the hashes of sf_hash_rows_to_keep. Any search must have come to its end.
 */
void
sf_keep_rows(SfKeptRows *kept, const SfVector *const *vectors, int nvectors, SfSelection selection,
			 int group, const uint32 *hashes)
{
	uint32 stored_hashes[SF_MAX_BATCH_ROWS];

	if (kept->hashed == NULL)
		create_store(kept, vectors, nvectors);
	SF_EACH_ROW(selection, {
		stored_hashes[row] = stored_hash(group, hashes[row]);
		kept->has_hashed_rows |= hashes[row] != SF_UNKNOWN_HASH;
		kept->has_unknown_rows |= hashes[row] == SF_UNKNOWN_HASH;
	});
	sf_hashed_rows_add(kept->hashed, vectors, stored_hashes, selection);
}

/* Is told that the parameters may have changed. */
void
sf_kept_rows_begin_pass(SfKeptRows *kept)
{
	kept->knows_hash = false;
	kept->batch_rows = FIRST_BATCH_ROWS;
	kept->npasses++;
}

/* Returns the hash that the pass looks for, which is SF_UNKNOWN_HASH while no row has another. */
uint32
sf_wanted_hash(SfKeptRows *kept)
{
	if (!kept->knows_hash)
		kept->hash = kept->has_hashed_rows ? sf_hash_parameters(kept->keys) : SF_UNKNOWN_HASH;
	kept->knows_hash = kept->has_hashed_rows;
	return kept->hash;
}

/* Begins a search for the rows of a group that the pass may want. */
void
sf_search_kept_rows(SfKeptRows *kept, int group)
{
	kept->group = group;
	kept->stage = SF_SEARCH_START;
}

/* Moves on to the search's next stage that may have rows. */
static void
next_stage(SfKeptRows *kept)
{
	if (kept->stage < SF_SEARCH_HASHED && sf_wanted_hash(kept) != SF_UNKNOWN_HASH)
	{
		kept->stage = SF_SEARCH_HASHED;
		sf_hashed_rows_search(kept->hashed, stored_hash(kept->group, kept->hash));
	}
	else if (kept->stage < SF_SEARCH_UNKNOWN && kept->has_unknown_rows)
	{
		kept->stage = SF_SEARCH_UNKNOWN;
		sf_hashed_rows_search(kept->hashed, stored_hash(kept->group, SF_UNKNOWN_HASH));
	}
	else
		kept->stage = SF_SEARCH_END;
}

/* Makes the search's next batch, of at most max_rows. Returns its number of rows: 0 at the end. */
int
sf_next_kept_rows(SfKeptRows *kept, int max_rows)
{
	int limit = Min(kept->batch_rows, max_rows);

	kept->batch_rows = 4 * limit;
	for (; kept->stage != SF_SEARCH_END; next_stage(kept))
	{
		int count = kept->stage != SF_SEARCH_START ? sf_hashed_rows_next(kept->hashed, limit) : 0;

		if (count > 0)
			return count;
	}
	return 0;
}

static void
explain_size(const char *label, int64 size, ExplainState *state)
{
	if (size > 0 || state->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger(label, "kB", (size + 1023) / 1024, state);
}

void
sf_explain_kept_rows(const SfKeptRows *kept, ExplainState *state)
{
	ExplainPropertyInteger("Cached Rescans", NULL, kept->npasses, state);
	ExplainPropertyInteger("Cache Keys", NULL, sf_count_rescan_keys(kept->keys), state);
	if (kept->hashed == NULL)
		return;
	explain_size("Cache Memory Usage", (int64) sf_hashed_rows_memory_size(kept->hashed), state);
	explain_size("Cache Disk Usage", sf_hashed_rows_disk_size(kept->hashed), state);
}
