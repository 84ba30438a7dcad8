/*
 * aggregate.h
 *		A scan that returns partial groups instead of rows.
 */
#ifndef SF_AGG_AGGREGATE_H
#define SF_AGG_AGGREGATE_H

#include "scan/scan.h"

extern SfAggregation *sf_aggregation_create(SfScan *scan, List *targets, TupleDesc descriptor);
extern TupleTableSlot *sf_aggregation_next(SfAggregation *aggregation);
extern void sf_aggregation_restart(SfAggregation *aggregation);

#endif
