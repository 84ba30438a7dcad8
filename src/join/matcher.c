/*
 * matcher.c
 *		Finds the pairs that a join returns for some probe rows and one hash table.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "join/matcher.h"

/* Where one match is enough, a row gets so many candidates at first, and then twice as many. */
#define FIRST_QUOTA 16

/*
 * Sets up the filter. The server must not be called ahead for pairs that come after a first match.
 */
static void
create_filter(SfMatcher *matcher, SfNode *node)
{
	const SfJoinSpec *spec = matcher->spec;
	bool tests_all = node->reads_all && !spec->matches_probe_once && !spec->matches_build_once;
	List *columns = NIL;
	List *conditions = sf_number_columns(spec->filter, &columns);

	matcher->filter = sf_filter_create(
		sf_node_evaluator(node, ExecTypeFromExprList(columns), tests_all), conditions);
	matcher->tested = sf_pair_batch_create(&matcher->pairs, columns);
	matcher->row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw row", ALLOCSET_START_SMALL_SIZES);
}

/* Creates a matcher in the current memory context. */
SfMatcher *
sf_matcher_create(SfJoinTable *table, SfNode *node)
{
	SfMatcher *matcher = palloc0(sizeof(SfMatcher));

	matcher->spec = table->spec;
	matcher->pairs.table = matcher->table = table;
	matcher->node = node;
	matcher->result = sf_pair_batch_create(&matcher->pairs, table->spec->columns);
	if (table->spec->filter != NIL)
		create_filter(matcher, node);
	if (table->spec->bounds != NIL)
		matcher->ranges = sf_ranges_create(table, node);
	return matcher;
}

/* Forgets the current rows. */
void
sf_matcher_reset(SfMatcher *matcher)
{
	matcher->rows.count = matcher->candidates.count = 0;
}

/* Starts on a side's current rows. This may allocate in the current memory context. */
void
sf_matcher_probe(SfMatcher *matcher, const SfJoinSide *probe)
{
	static SfChain no_rows;
	const SfJoinSpec *spec = matcher->spec;
	SfSelection found;

	memset(matcher->matched, false, probe->selection.rows[probe->selection.count - 1] + 1);
	if (probe->matched != NULL)
		SF_EACH_ROW(probe->selection, matcher->matched[row] = probe->matched->values[row] != 0);
	if (spec->returns_unmatched_probe)
		SF_EACH_ROW(probe->selection, matcher->chains[row] = &no_rows);
	found =
		sf_join_table_look_up(matcher->table, probe->vectors, probe->selection, matcher->chains);
	matcher->rows = spec->returns_unmatched_probe ? probe->selection : found;
	matcher->link = NULL;
	matcher->quota = FIRST_QUOTA;
	matcher->pairs.probe = probe;
	matcher->pairs.is_aligned = matcher->table->is_unique;
	sf_side_narrow(probe, matcher->rows);
	if (matcher->table->is_sorted)
		sf_ranges_search(matcher->ranges, probe, matcher->rows, matcher->chains);
}

/* Makes the candidates of all rows, none of which has more than one. */
static void
pair_aligned(SfMatcher *matcher)
{
	SF_EACH_ROW(matcher->rows, matcher->pairs.build_rows[row] = matcher->chains[row]->first;
				matcher->is_last[row] = true);
	matcher->candidates = matcher->rows;
	matcher->rows.count = 0;
}

SF_INLINE void
add_candidate(SfMatcher *matcher, SfRow probe_row, SfBuildRow *build_row)
{
	int pair = matcher->candidates.count++;

	matcher->pairs.probe_rows[pair] = probe_row;
	matcher->pairs.build_rows[pair] = build_row;
	matcher->is_last[pair] = false;
}

/*
 * Adds candidates for a probe row until there are so many in all. Returns the link at which to go
 * on, or NULL at the end of the chain. Build rows that are done with leave their chain.
 */
SF_INLINE SfBuildRow **
follow_chain(SfMatcher *matcher, SfRow row, SfBuildRow **link, int limit)
{
	while (*link != NULL)
	{
		if (matcher->spec->matches_build_once && (*link)->is_matched)
			*link = (*link)->next;
		else if (matcher->candidates.count == limit)
			return link;
		else
		{
			add_candidate(matcher, row, *link);
			link = &(*link)->next;
		}
	}
	return NULL;
}

/* The same for a sorted chain, which needs no link to go on. Returns whether there are more. */
SF_INLINE bool
follow_range(SfMatcher *matcher, SfRow row, int limit)
{
	SfBuildRow *next;

	while ((next = sf_ranges_peek(matcher->ranges, matcher->chains[row], row)) != NULL &&
		   matcher->candidates.count < limit)
	{
		add_candidate(matcher, row, next);
		matcher->ranges->left[row]--;
	}
	return next != NULL;
}

/* Adds candidates for the first row that is left. Returns false if it has more than that. */
SF_INLINE bool
pair_row(SfMatcher *matcher, SfRow row)
{
	bool needs_one = matcher->spec->matches_probe_once;
	int first = matcher->candidates.count;
	int limit = needs_one ? Min(first + matcher->quota, SF_MAX_BATCH_ROWS) : SF_MAX_BATCH_ROWS;
	SfBuildRow **link = matcher->link != NULL ? matcher->link : &matcher->chains[row]->first;
	bool has_more = false;

	matcher->link = NULL;
	if (!(needs_one && matcher->matched[row]))
		has_more = matcher->table->is_sorted
					   ? follow_range(matcher, row, limit)
					   : (matcher->link = follow_chain(matcher, row, link, limit)) != NULL;
	matcher->quota = has_more ? Min(2 * matcher->quota, SF_MAX_BATCH_ROWS) : FIRST_QUOTA;
	if (has_more)
		return false;
	if (matcher->candidates.count == first && matcher->spec->returns_unmatched_probe)
		add_candidate(matcher, row, NULL);
	if (matcher->candidates.count > first)
		matcher->is_last[matcher->candidates.count - 1] = true;
	return true;
}

/* Makes the next batch of candidates, where a row may have many. */
static void
pair_chains(SfMatcher *matcher)
{
	SfSelection *rows = &matcher->rows;

	matcher->candidates = sf_all_rows(0);
	while (rows->count > 0 && matcher->candidates.count < SF_MAX_BATCH_ROWS &&
		   pair_row(matcher, rows->rows[0]))
		*rows = (SfSelection){rows->rows + 1, rows->count - 1};
}

/* Notes which candidates pass the filter, or may if they are marked for recheck. */
static void
test_candidates(SfMatcher *matcher)
{
	SfColumnBatch *batch;
	int count = 0;

	SF_EACH_ROW(matcher->candidates, {
		matcher->passes[row] = false;
		matcher->tested_rows[count] = (SfRow) row;
		count += matcher->pairs.build_rows[row] != NULL;
	});
	batch = sf_pair_batch_begin(matcher->tested, (SfSelection){matcher->tested_rows, count});
	sf_filter_apply(matcher->filter, batch);
	SF_EACH_ROW(batch->selection, matcher->passes[row] = true);
}

static pg_noinline bool
recheck(SfMatcher *matcher, SfRow pair)
{
	MemoryContext outer = MemoryContextSwitchTo(matcher->row_memory);
	bool passes;

	CHECK_FOR_INTERRUPTS();
	passes = sf_filter_recheck(matcher->filter, &matcher->tested->batch, pair);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(matcher->row_memory);
	return passes;
}

/* May a candidate be a match, as far as can be told without the server? */
SF_INLINE bool
may_match(const SfMatcher *matcher, SfRow pair, SfRow probe_row)
{
	const SfJoinSpec *spec = matcher->spec;
	SfBuildRow *build_row = matcher->pairs.build_rows[pair];

	return (matcher->filter != NULL ? matcher->passes[pair] : build_row != NULL) &&
		   !(spec->matches_probe_once && matcher->matched[probe_row]) &&
		   !(spec->matches_build_once && build_row->is_matched);
}

/* Notes whether a candidate is a match, and returns whether the join returns it. */
SF_INLINE bool
settle(SfMatcher *matcher, SfRow pair, SfRow probe_row, bool is_match)
{
	const SfJoinSpec *spec = matcher->spec;

	if (is_match)
	{
		matcher->matched[probe_row] = true;
		if (spec->matches_build_once || spec->returns_unmatched_build)
			((SfBuildRow *) matcher->pairs.build_rows[pair])->is_matched = true;
		return spec->returns_matches;
	}
	matcher->pairs.build_rows[pair] = NULL;
	return spec->returns_unmatched_probe && matcher->is_last[pair] &&
		   !matcher->matched[probe_row] && !matcher->deferred[probe_row];
}

/*
 * Goes through the candidates, and returns those that the join returns. Unless all rows will be
 * read, it stops where the server must decide while there are rows to return first.
 */
static SfSelection
choose_pairs(SfMatcher *matcher)
{
	SfSelection left = matcher->candidates;
	int count = 0;

	for (; left.count > 0; left.rows++, left.count--)
	{
		SfRow pair = left.rows[0];
		SfRow probe_row = matcher->pairs.is_aligned ? pair : matcher->pairs.probe_rows[pair];
		bool is_match = may_match(matcher, pair, probe_row);

		if (is_match && matcher->filter != NULL &&
			unlikely(matcher->tested->batch.recheck->has[pair]))
		{
			if (count > 0 && !matcher->node->reads_all)
				break;
			is_match = recheck(matcher, pair);
		}
		matcher->result_rows[count] = pair;
		count += settle(matcher, pair, probe_row, is_match);
	}
	matcher->candidates = left;
	return (SfSelection){matcher->result_rows, count};
}

static bool
returns_all_candidates(const SfJoinSpec *spec)
{
	return spec->filter == NIL && !spec->returns_unmatched_probe &&
		   !spec->returns_unmatched_build && !spec->matches_probe_once && !spec->matches_build_once;
}

/* Begins the batch of some pairs. The probe side need not convert rows that nothing will return. */
static SfColumnBatch *
begin_result(SfMatcher *matcher, SfSelection selection)
{
	SfColumnBatch *batch = sf_pair_batch_begin(matcher->result, selection);

	if (matcher->pairs.is_aligned && matcher->candidates.count == 0)
	{
		sf_side_narrow(matcher->pairs.probe, selection);

		/* A node that returns rows may filter its batch afresh, and so widen it again. */
		matcher->result->narrows_probe = matcher->node->gives_batches;
	}
	return batch;
}

/* Returns the next batch of the result for the current probe rows, or NULL when they are done. */
SfColumnBatch *
sf_matcher_next(SfMatcher *matcher)
{
	SfSelection result = {0};

	while (result.count == 0)
	{
		CHECK_FOR_INTERRUPTS();
		if (matcher->candidates.count == 0)
		{
			if (matcher->rows.count == 0)
				return NULL;
			(matcher->pairs.is_aligned ? pair_aligned : pair_chains)(matcher);
			if (matcher->filter != NULL)
				test_candidates(matcher);
		}
		result = matcher->candidates;
		if (returns_all_candidates(matcher->spec))
			matcher->candidates.count = 0;
		else
			result = choose_pairs(matcher);
	}
	return begin_result(matcher, result);
}

/* Is told that no more rows will probe the table as it is. */
void
sf_matcher_end_probing(SfMatcher *matcher)
{
	matcher->pairs.probe = NULL;
	matcher->pairs.is_aligned = false;
	matcher->next_row = matcher->table->keyless;
	matcher->next_group = 0;
}

/* After that, returns the next batch of build rows that nothing has matched, or NULL. */
SfColumnBatch *
sf_matcher_next_unmatched(SfMatcher *matcher)
{
	const SfGroupTable *groups = matcher->table->groups;
	SfBuildRow *row = matcher->next_row;
	int count = 0;

	while (count < SF_MAX_BATCH_ROWS && (row != NULL || matcher->next_group < groups->count))
	{
		CHECK_FOR_INTERRUPTS();
		if (row == NULL)
		{
			row = ((SfChain *) sf_group_state(groups, matcher->next_group++))->first;
			continue;
		}
		matcher->pairs.build_rows[count] = row;
		count += !row->is_matched;
		row = row->next;
	}
	matcher->next_row = row;
	return count > 0 ? sf_pair_batch_begin(matcher->result, sf_all_rows(count)) : NULL;
}
