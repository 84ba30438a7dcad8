/*
 * aggregates.h
 *		A query's aggregates together: their accumulators, and where those lie in each group.
 *
 * Values come to the accumulators in streams. The first stream is the input's rows. Each argument
 * of a DISTINCT aggregate has a stream of its own, in which no value comes twice for a group.
 */
#ifndef SF_AGG_AGGREGATES_H
#define SF_AGG_AGGREGATES_H

#include "agg/accumulator.h"

/* With any aggregates, a group's state starts with its number of rows in the first stream. */
#define SF_ROW_COUNT(state) (*(int64 *) (state))

typedef struct SfValueStream
{
	List *types; /* of its values; a DISTINCT stream's second, if any, is a count of rows */
	List *accumulators;
	int argument; /* for a DISTINCT stream, which of the input's arguments it is made of */
	SfKeyType key;
} SfValueStream;

typedef struct SfAggregates
{
	List *streams;
	List *accumulators;
	Size state_size;
	int count;
	SfAggregate *items;
	bool is_serial; /* some state cannot pass between processes */
	int nsorts;
} SfAggregates;

extern const SfAggregateFunction *sf_find_aggregate(const Aggref *call);
extern const SfAggregateFunction *sf_choose_aggregate(const Aggref *call, bool has_keys);
extern Aggref *sf_make_count(bool has_argument);
extern Aggref *sf_make_first(const Node *column);

extern SfAggregates *sf_aggregates_create(List *calls, List *argument_of, List *arguments,
										  bool has_keys);
extern void sf_aggregates_equip(SfAggregates *aggregates, struct EState *estate,
								SfMemoryBudget *budget);
extern void sf_aggregates_attach(SfAggregates *aggregates, SfGroupTable *table);
extern void sf_aggregates_clear(SfAggregates *aggregates, SfGroupTable *table);
extern int64 sf_aggregates_end(SfAggregates *aggregates);
extern void sf_aggregates_add(SfAggregates *aggregates, int stream, SfGroupTable *table,
							  const SfVector *const *values);
extern int sf_aggregates_complete(SfAggregates *aggregates, const SfGroupTable *table,
								  uint32 first);
extern void sf_aggregates_finish(const SfAggregates *aggregates, int aggregate, uint32 first,
								 SfSelection selection, SfVector *result);

/* states.c */
extern List *sf_state_types(const SfAggregates *aggregates);
extern void sf_export_states(const SfAggregates *aggregates, const SfGroupTable *table,
							 uint32 first, SfSelection selection, SfVector *const *states);
extern void sf_merge_states(SfAggregates *aggregates, SfGroupTable *table,
							const SfVector *const *states);

#endif
