/*
 * statistics.h
 *		Gives the planner statistics for tables that have none, or whose files have changed.
 */
#ifndef SF_STATS_STATISTICS_H
#define SF_STATS_STATISTICS_H

extern void sf_statistics_init(void);

#endif
