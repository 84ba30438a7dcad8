/*
 * variance.h
 *		The variance and standard deviation of exact numbers, from their sums.
 */
#ifndef SF_AGG_VARIANCE_H
#define SF_AGG_VARIANCE_H

extern Datum sf_numeric_variance(int64 count, Datum sum, Datum squares, bool of_sample);
extern Datum sf_numeric_deviation(Datum variance);

#endif
