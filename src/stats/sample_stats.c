/*
 * sample_stats.c
 *		From a column's sample to a row in the form of pg_statistic.
 *
 * ANALYZE's own routines assume rows that were drawn independently. This sample has stretches of
 * neighbours, which in a sorted file mostly have the same value. So a run of equal neighbours
 * counts here as one observation when distinct and common values are estimated.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/rel.h"
#include "utils/sortsupport.h"
#include "utils/typcache.h"

#include "common/compat.h"
#include "stats/sample_stats.h"

#define MAX_COMMON_VALUES 100
#define MAX_BOUNDS 101

/* Longer values are counted, but not kept. */
#define MAX_VALUE_SIZE 1024

/* Unless every value was seen more than once, a common one must have been seen in so many runs. */
#define MIN_COMMON_RUNS 8

/* The sampled values that are equal to each other. */
typedef struct ValueGroup
{
	const SfSampledValue *first;
	double weight;
	double position_sum;
	int count;
	int nruns;
	bool is_common;
} ValueGroup;

typedef struct Statistics
{
	const SfColumnSample *sample;
	const TypeCacheEntry *type;
	Oid collation;

	ValueGroup *groups; /* in the order of their keys */
	int ngroups;
	int nruns;
	int nsingles;        /* groups with one run */
	double value_weight; /* of all groups */
	double total_weight; /* and of NULLs, and of what the sample may have missed */
	double ndistinct;

	int nslots;
	Datum values[Natts_pg_statistic];
	bool nulls[Natts_pg_statistic];
} Statistics;

static int
compare_values(const void *a, const void *b)
{
	const SfKeyedValue *x = &((const SfSampledValue *) a)->keyed;
	const SfKeyedValue *y = &((const SfSampledValue *) b)->keyed;
	int order = sf_compare_keys(&x->key, &y->key);

	return order != 0 ? order : (x->hash > y->hash) - (x->hash < y->hash);
}

/* Sorts the sample, and gathers its equal values. */
static void
make_groups(Statistics *stats, SfColumnSample *sample)
{
	qsort(sample->values, sample->nvalues, sizeof(SfSampledValue), compare_values);
	stats->groups = palloc0(sample->nvalues * sizeof(ValueGroup));
	for (int i = 0; i < sample->nvalues; i++)
	{
		const SfSampledValue *value = &sample->values[i];
		ValueGroup *group;

		if (i == 0 || compare_values(value - 1, value) != 0)
			stats->groups[stats->ngroups++].first = value;
		group = &stats->groups[stats->ngroups - 1];
		group->weight += value->weight;
		group->position_sum += value->position;
		group->count++;
		group->nruns += value->starts_run;
		stats->nruns += value->starts_run;
		stats->value_weight += value->weight;
	}
	for (int i = 0; i < stats->ngroups; i++)
		stats->nsingles += stats->groups[i].nruns == 1;
	stats->total_weight = stats->value_weight + sample->null_weight + !sample->is_complete;
}

/*
 * Estimates the distinct values among so many that are not NULL. This is the estimator of Haas and
 * Stokes that ANALYZE uses, with runs for rows. How often the value changes within a stretch tells
 * how many runs the table has.
 */
static double
estimate_distinct(const Statistics *stats, double nvalues)
{
	const SfColumnSample *sample = stats->sample;
	SfTypeClass class = sf_type_of(sample->type)->key_class;
	double changes = Max(stats->nruns - sample->nstretches, 0.5);
	double runs = stats->nruns;
	double all_runs = Max(runs, nvalues * changes / Max(1, sample->nvalues - sample->nstretches));
	double estimate;

	if (sample->is_complete || stats->ngroups == 0)
		return stats->ngroups;
	estimate = runs * stats->ngroups / (runs - stats->nsingles + stats->nsingles * runs / all_runs);
	if ((class == SF_CLASS_INTEGER || class == SF_CLASS_DATE) && sample->nstretches > 1)
		estimate = Min(estimate,
					   1 + (double) (stats->groups[stats->ngroups - 1].first->keyed.key.words[0] -
									 stats->groups[0].first->keyed.key.words[0]));
	return rint(Max(stats->ngroups, Min(estimate, nvalues)));
}

static bool
is_short(const Statistics *stats, const ValueGroup *group)
{
	return datumGetSize(group->first->value, stats->type->typbyval, stats->type->typlen) <=
		   MAX_VALUE_SIZE;
}

/* Fills in the next slot. The numbers may be NULL. */
static void
add_slot(Statistics *stats, int16 kind, Oid operator, Datum * values, Datum *numbers, int count)
{
	const TypeCacheEntry *type = stats->type;
	int slot = stats->nslots++;

	stats->values[Anum_pg_statistic_stakind1 - 1 + slot] = Int16GetDatum(kind);
	stats->values[Anum_pg_statistic_staop1 - 1 + slot] = ObjectIdGetDatum(operator);
	stats->values[Anum_pg_statistic_stacoll1 - 1 + slot] = ObjectIdGetDatum(stats->collation);
	stats->values[Anum_pg_statistic_stavalues1 - 1 + slot] = PointerGetDatum(construct_array(
		values, count, type->type_id, type->typlen, type->typbyval, type->typalign));
	stats->nulls[Anum_pg_statistic_stavalues1 - 1 + slot] = false;
	if (numbers == NULL)
		return;
	stats->values[Anum_pg_statistic_stanumbers1 - 1 + slot] = PointerGetDatum(
		construct_array(numbers, count, FLOAT4OID, sizeof(float4), true, TYPALIGN_INT));
	stats->nulls[Anum_pg_statistic_stanumbers1 - 1 + slot] = false;
}

/* Returns whether the sample shows a value's frequency better than the average does. */
static bool
may_be_common(const Statistics *stats, const ValueGroup *group)
{
	bool is_complete = stats->sample->is_complete;

	if (!is_short(stats, group))
		return false;
	if (stats->ngroups <= MAX_COMMON_VALUES && (is_complete || stats->nsingles == 0))
		return true;
	return (is_complete || group->nruns >= MIN_COMMON_RUNS) &&
		   group->weight > 1.25 * stats->value_weight / stats->ndistinct;
}

static int
compare_weights(const void *a, const void *b)
{
	double x = (*(ValueGroup *const *) a)->weight;
	double y = (*(ValueGroup *const *) b)->weight;

	return (x < y) - (x > y);
}

/* Adds the list of the most common values. */
static void
add_common_values(Statistics *stats)
{
	ValueGroup **common = palloc(stats->ngroups * sizeof(ValueGroup *));
	Datum values[MAX_COMMON_VALUES];
	Datum frequencies[MAX_COMMON_VALUES];
	int count = 0;

	for (int i = 0; i < stats->ngroups; i++)
		if (may_be_common(stats, &stats->groups[i]))
			common[count++] = &stats->groups[i];
	qsort(common, count, sizeof(ValueGroup *), compare_weights);
	count = Min(count, MAX_COMMON_VALUES);
	for (int i = 0; i < count; i++)
	{
		common[i]->is_common = true;
		values[i] = common[i]->first->value;
		frequencies[i] = Float4GetDatum((float4) (common[i]->weight / stats->total_weight));
	}
	if (count > 0)
		add_slot(stats, STATISTIC_KIND_MCV, stats->type->eq_opr, values, frequencies, count);
}

/* Returns whether the sample's lesser values come clearly before or after its greater ones. */
static bool
has_trend(const Statistics *stats)
{
	double middle = (stats->sample->nvalues - 1) / 2.0;
	double position_sum = 0;
	int count = 0;

	for (int i = 0; i < stats->ngroups / 2; i++)
	{
		position_sum += stats->groups[i].position_sum;
		count += stats->groups[i].count;
	}
	return count > 0 && fabs(position_sum / count - middle) > 0.25 * middle;
}

static int
compare_datums(const void *a, const void *b, void *order)
{
	return ApplySortComparator(*(const Datum *) a, false, *(const Datum *) b, false, order);
}

/* Picks up to so many values at equal steps of weight among those that are not common. */
static int
choose_bounds(const Statistics *stats, Datum *bounds, int most)
{
	const ValueGroup **rest = palloc(stats->ngroups * sizeof(ValueGroup *));
	double weight = 0;
	double passed = 0;
	int nrest = 0;
	int count;

	for (int i = 0; i < stats->ngroups; i++)
		if (!stats->groups[i].is_common && is_short(stats, &stats->groups[i]))
			weight += (rest[nrest++] = &stats->groups[i])->weight;
	count = Min(nrest, most);
	for (int bound = 0, i = 0; bound < count && count > 1; bound++)
	{
		for (; i < nrest - 1 && passed + rest[i]->weight <= weight * bound / (count - 1); i++)
			passed += rest[i]->weight;
		bounds[bound] = rest[i]->first->value;
	}
	return count;
}

/*
 * Adds the histogram. The bounds are chosen in byte order, which is cheap, and only then sorted by
 * the collation. In a sorted file each stretch is one point, so more bounds than stretches would
 * give the gaps between them too little weight.
 */
static void
add_histogram(Statistics *stats)
{
	const SfColumnSample *sample = stats->sample;
	SortSupportData order = {.ssup_cxt = CurrentMemoryContext, .ssup_collation = stats->collation};
	bool is_sorted = !sample->is_complete && has_trend(stats);
	Datum bounds[MAX_BOUNDS];
	int count =
		choose_bounds(stats, bounds, is_sorted ? Min(sample->nstretches, MAX_BOUNDS) : MAX_BOUNDS);

	if (count < 2)
		return;
	PrepareSortSupportFromOrderingOp(stats->type->lt_opr, &order);
	qsort_arg(bounds, count, sizeof(Datum), compare_datums, &order);
	add_slot(stats, STATISTIC_KIND_HISTOGRAM, stats->type->lt_opr, bounds, NULL, count);
}

/* Fills in the columns that every row of pg_statistic has. */
static void
add_totals(Statistics *stats, Relation relation, double rows)
{
	const SfColumnSample *sample = stats->sample;
	double size = 0;

	for (int i = 0; i < sample->nvalues; i++)
		size += (double) datumGetSize(sample->values[i].value, stats->type->typbyval,
									  stats->type->typlen);
	stats->values[Anum_pg_statistic_starelid - 1] = ObjectIdGetDatum(RelationGetRelid(relation));
	stats->values[Anum_pg_statistic_staattnum - 1] = Int16GetDatum((int16) (sample->column + 1));
	stats->values[Anum_pg_statistic_stanullfrac - 1] =
		Float4GetDatum((float4) (sample->null_weight / stats->total_weight));
	stats->values[Anum_pg_statistic_stawidth - 1] =
		Int32GetDatum((int32) (size / Max(1, sample->nvalues)));
	stats->values[Anum_pg_statistic_stadistinct - 1] =
		Float4GetDatum((float4) (stats->ndistinct > 0.1 * rows ? -Min(1, stats->ndistinct / rows)
															   : stats->ndistinct));
	for (int i = Anum_pg_statistic_stanumbers1 - 1; i < Natts_pg_statistic; i++)
		stats->nulls[i] = true;
}

/*
 * Returns the statistics of a column of a table with so many rows, or NULL if the sample says
 * nothing. That is so if it is empty, or only the start of a file and all of one value.
 */
HeapTuple
sf_statistics_of_sample(Relation relation, SfColumnSample *sample, double rows)
{
	Statistics stats = {
		.sample = sample,
		.type = lookup_type_cache(sample->type, TYPECACHE_EQ_OPR | TYPECACHE_LT_OPR),
		.collation = TupleDescAttr(RelationGetDescr(relation), sample->column)->attcollation};
	Relation catalog;
	HeapTuple tuple;

	make_groups(&stats, sample);
	if (stats.value_weight + sample->null_weight == 0 || (!sample->is_complete && stats.nruns == 1))
		return NULL;
	stats.ndistinct = estimate_distinct(&stats, rows * stats.value_weight /
													(stats.value_weight + sample->null_weight));
	add_totals(&stats, relation, rows);
	add_common_values(&stats);
	add_histogram(&stats);

	catalog = table_open(StatisticRelationId, AccessShareLock);
	tuple = heap_form_tuple(RelationGetDescr(catalog), stats.values, stats.nulls);
	table_close(catalog, AccessShareLock);
	return tuple;
}
