/*
 * sample_stats.h
 *		From a column's sample to a row in the form of pg_statistic.
 */
#ifndef SF_STATS_SAMPLE_STATS_H
#define SF_STATS_SAMPLE_STATS_H

#include "access/htup.h"

#include "stats/sample.h"

extern HeapTuple sf_statistics_of_sample(Relation relation, SfColumnSample *sample, double rows);

#endif
