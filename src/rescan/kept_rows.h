/*
 * kept_rows.h
 *		The rows that a node keeps for its later passes, each of which finds them by its parameters.
 *
 * Rows may be kept in groups, each of which is searched by itself. A search gives the rows that
 * have the parameters' hash, and then those whose hash is unknown. It may give some of other
 * groups too.
 */
#ifndef SF_RESCAN_KEPT_ROWS_H
#define SF_RESCAN_KEPT_ROWS_H

#include "rescan/keys.h"
#include "rows/hashed_rows.h"

struct ExplainState;

/* What a search does next. It goes through these in order. */
typedef enum SfSearchStage
{
	SF_SEARCH_START,
	SF_SEARCH_HASHED,
	SF_SEARCH_UNKNOWN,
	SF_SEARCH_END
} SfSearchStage;

typedef struct SfKeptRows
{
	SfRescanKeys *keys;
	SfHashedRows *hashed; /* to load a batch's columns from; NULL until a row is kept */
	int group;            /* that is being searched */

	/* The rest is private. */
	MemoryContext context;
	bool has_hashed_rows;
	bool has_unknown_rows;
	int64 npasses;

	/* The settings under which the keys were computed. */
	struct pg_tz *zone;
	int date_order;

	/* The current pass. */
	bool knows_hash;
	uint32 hash;
	SfSearchStage stage;
	int batch_rows;
} SfKeptRows;

extern SfKeptRows *sf_kept_rows_create(SfRescanKeys *keys);
extern void sf_kept_rows_clear(SfKeptRows *kept);
extern bool sf_kept_rows_are_stale(const SfKeptRows *kept);
extern void sf_keep_rows(SfKeptRows *kept, const SfVector *const *vectors, int nvectors,
						 SfSelection selection, int group, const uint32 *hashes);

extern void sf_kept_rows_begin_pass(SfKeptRows *kept);
extern uint32 sf_wanted_hash(SfKeptRows *kept);
extern void sf_search_kept_rows(SfKeptRows *kept, int group);
extern int sf_next_kept_rows(SfKeptRows *kept, int max_rows);
extern void sf_explain_kept_rows(const SfKeptRows *kept, struct ExplainState *state);

#endif
