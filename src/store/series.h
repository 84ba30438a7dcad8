/*
 * series.h
 *		What a file's name tells of the names that it may have had before.
 */
#ifndef SF_STORE_SERIES_H
#define SF_STORE_SERIES_H

#include "nodes/pg_list.h"

/* The examples are for app.log.2.gz. All names are full paths. */
typedef struct SfSeriesName
{
	const char *plain; /* without a suffix of compression: app.log.2 */
	List *live;        /* without a number or a date: app.log; NIL if it has neither */
	int generation;    /* that number: 2; or -1 */
	int number_start;  /* where it is written in plain */
	int number_end;
} SfSeriesName;

extern const char *sf_plain_name(const char *name);
extern char *sf_zip_name(const char *name);
extern SfSeriesName sf_parse_series_name(const char *name);
extern bool sf_in_same_series(const SfSeriesName *a, const SfSeriesName *b);
extern char *sf_generation_name(const SfSeriesName *name, int generation);

#endif
