/*
 * aggregate.h
 *		Aggregates over frames.
 */
#ifndef SF_WINDOW_AGGREGATE_H
#define SF_WINDOW_AGGREGATE_H

#include "agg/aggregates.h"
#include "exec/window_calls.h"
#include "window/functions.h"

extern void sf_begin_frame_aggregate(SfWindowCall *call);
extern void sf_frame_aggregate_sees(SfWindowCall *call, const SfVector *values,
									SfSelection selection);
extern bool sf_frame_aggregate_may_fail(const SfWindowCall *call, const SfVector *values,
										SfSelection selection);

#endif
