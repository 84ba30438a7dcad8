/*
 * aggregate_result.h
 *		The node that hands out finished groups as the aggregates that the query wrote.
 */
#ifndef SF_AGG_AGGREGATE_RESULT_H
#define SF_AGG_AGGREGATE_RESULT_H

#include "nodes/extensible.h"

extern const CustomScanMethods sf_aggregate_result_methods;

#endif
