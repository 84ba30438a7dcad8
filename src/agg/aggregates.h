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

typedef struct SfValueStream
{
	List *types; /* of its values */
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
} SfAggregates;

extern const SfAggregateFunction *sf_find_aggregate(const Aggref *call);
extern SfAggregates *sf_aggregates_create(List *calls, List *argument_of, List *arguments);
extern void sf_aggregates_attach(SfAggregates *aggregates, SfGroupTable *table);
extern void sf_aggregates_end(SfAggregates *aggregates);
extern void sf_aggregates_add(SfAggregates *aggregates, int stream, SfGroupTable *table,
							  const SfVector *const *values);
extern void sf_aggregates_finish(const SfAggregates *aggregates, int aggregate, uint32 first,
								 SfSelection selection, SfVector *result);

/* States pass between processes as vectors: one of their bytes, and one for each held value. */
extern List *sf_state_types(const SfAggregates *aggregates);
extern void sf_export_states(const SfAggregates *aggregates, const SfGroupTable *table,
							 uint32 first, SfSelection selection, SfVector *const *states);
extern void sf_merge_states(SfAggregates *aggregates, SfGroupTable *table,
							const SfVector *const *states);

#endif
