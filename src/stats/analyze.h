/*
 * analyze.h
 *		ANALYZE of a foreign table.
 */
#ifndef SF_STATS_ANALYZE_H
#define SF_STATS_ANALYZE_H

#include "foreign/fdwapi.h"

extern bool sf_analyze_table(Relation relation, AcquireSampleRowsFunc *function,
							 BlockNumber *pages);
extern BlockNumber sf_pages_of(double size);

#endif
