/*
 * sample.h
 *		A small sample of a table's values, taken while a query is planned.
 */
#ifndef SF_STATS_SAMPLE_H
#define SF_STATS_SAMPLE_H

#include "column/converter.h"
#include "index/key.h"
#include "store/files.h"

typedef struct SfSampledValue
{
	Datum value;
	SfKeyedValue keyed;
	double weight;
	int position;    /* in the sample */
	bool starts_run; /* it differs from the value before it in the file, or that was not sampled */
} SfSampledValue;

/* The sample of one column. It is made of stretches of consecutive rows. */
typedef struct SfColumnSample
{
	int column;
	Oid type; /* a domain's base type */
	SfConverter *converter;

	SfSampledValue *values; /* without NULLs, in the order of the files */
	int nvalues;
	double null_weight;
	int nstretches;   /* that have any value */
	int last_stretch; /* the number of the latest such */
	bool is_complete; /* it has every row */
} SfColumnSample;

extern bool sf_can_sample_column(Relation relation, const SfOptions *options, int column);
extern SfColumnSample *sf_column_sample_create(Relation relation, const SfOptions *options,
											   int column);
extern bool sf_file_value(const SfOptions *options, const SfColumnSample *sample,
						  const SfFile *file, Datum *value, bool *is_null);
extern void sf_sample_file_metadata(const SfOptions *options, SfColumnSample *sample, List *files);
extern void sf_sample_columns(const SfOptions *options, List *samples, List *files, double rows);

#endif
