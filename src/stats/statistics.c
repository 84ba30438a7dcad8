/*
 * statistics.c
 *		Gives the planner statistics for tables that have none, or whose files have changed.
 *
 * Autovacuum does not analyze foreign tables, so most never are. When the planner first asks about
 * a column, the files are sampled. The result is kept for the session, under a hash of the table's
 * definition and the versions of its files, so it never needs to be invalidated.
 */
#include "postgres.h"

#include <xxhash.h>

#include "access/htup_details.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/acl.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"

#include "common/settings.h"
#include "exec/foreign_table.h"
#include "index/stamp.h"
#include "stats/rel_size.h"
#include "stats/sample_stats.h"
#include "stats/statistics.h"

/* The cache is emptied when it has grown to this size. */
#define MAX_CACHE_SIZE ((Size) 8 * 1024 * 1024)

/* So many columns are sampled in one pass over the files. */
#define MAX_COLUMNS_AT_ONCE 16

typedef struct CacheKey
{
	uint64 source; /* a hash of the definition, the files and who reads them */
	Oid relid;
	int column;
} CacheKey;

typedef struct CacheEntry
{
	CacheKey key;
	HeapTuple statistics; /* NULL if the sample said nothing */
} CacheEntry;

static get_relation_stats_hook_type previous_hook;
static MemoryContext cache_memory;
static HTAB *cache;

/* Makes sure that there is a cache, and that it has room. */
static void
prepare_cache(void)
{
	HASHCTL control = {.keysize = sizeof(CacheKey), .entrysize = sizeof(CacheEntry)};

	if (cache_memory == NULL)
		cache_memory = AllocSetContextCreate(CacheMemoryContext, "simd_fdw statistics",
											 ALLOCSET_DEFAULT_SIZES);
	if (cache != NULL && MemoryContextMemAllocated(cache_memory, true) < MAX_CACHE_SIZE)
		return;
	cache = NULL;
	MemoryContextReset(cache_memory);
	control.hcxt = cache_memory;
	cache = hash_create("simd_fdw statistics", 64, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

/* Returns a column's key in the cache. */
static CacheKey
cache_key(Relation relation, SfRelInfo *table, int column)
{
	if (table->source_hash == 0)
	{
		pg_uuid_t definition = sf_hash_definition(relation, table->options, NULL);
		uint64 reader = sf_hash_reader(&table->options->root, table->options->filename);

		table->source_hash =
			sf_hash_files(table->files, XXH3_64bits_withSeed(&definition, UUID_LEN, reader));
	}
	return (CacheKey){table->source_hash, RelationGetRelid(relation), column};
}

/*
 * Returns whether a column is better sampled than taken from ANALYZE. A metadata column always is,
 * as the list of files has all its values.
 */
static bool
needs_sample(Relation relation, const SfRelInfo *table, int column)
{
	if (!sf_can_sample_column(relation, table->options, column))
		return false;
	return !table->is_analyzed || table->options->columns[column].source != SF_SOURCE_FIELD ||
		   !SearchSysCacheExists3(STATRELATTINH, ObjectIdGetDatum(RelationGetRelid(relation)),
								  Int16GetDatum(column + 1), BoolGetDatum(false));
}

/* Returns the other fields that the planner is likely to ask about: those in any condition. */
static List *
other_samples(RelOptInfo *rel, Relation relation, SfRelInfo *table, int asked)
{
	Bitmapset *tested = NULL;
	List *samples = NIL;

	pull_varattnos((Node *) extract_actual_clauses(rel->baserestrictinfo, false), rel->relid,
				   &tested);
	for (int i = 0; i < table->options->ncolumns && list_length(samples) < MAX_COLUMNS_AT_ONCE; i++)
	{
		CacheKey key = cache_key(relation, table, i);
		bool is_joined = bms_next_member(rel->attr_needed[i + 1 - rel->min_attr], 0) > 0;

		if (i != asked && table->options->columns[i].source == SF_SOURCE_FIELD &&
			(is_joined || bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber, tested)) &&
			needs_sample(relation, table, i) && hash_search(cache, &key, HASH_FIND, NULL) == NULL)
			samples = lappend(samples, sf_column_sample_create(relation, table->options, i));
	}
	return samples;
}

/* Turns a sample into statistics, and puts them in the cache. */
static void
remember(Relation relation, SfRelInfo *table, SfColumnSample *sample, double rows)
{
	CacheKey key = cache_key(relation, table, sample->column);
	HeapTuple statistics = sf_statistics_of_sample(relation, sample, rows);
	MemoryContext outer = MemoryContextSwitchTo(cache_memory);

	statistics = heap_copytuple(statistics);
	((CacheEntry *) hash_search(cache, &key, HASH_ENTER, NULL))->statistics = statistics;
	MemoryContextSwitchTo(outer);
}

/* Samples a column, perhaps with others, and puts the results in the cache. */
static void
sample_column(RelOptInfo *rel, Relation relation, SfRelInfo *table, int column)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw sample", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	List *samples = list_make1(sf_column_sample_create(relation, table->options, column));
	ListCell *cell;

	prepare_cache();
	if (table->options->columns[column].source == SF_SOURCE_FIELD)
	{
		SfOptions options = *table->options;

		sf_wait_only_briefly(&options.root);
		samples = list_concat(samples, other_samples(rel, relation, table, column));
		sf_sample_columns(&options, samples, table->files, table->tuples);
	}
	else
		sf_sample_file_metadata(table->options, linitial(samples), table->files);
	foreach (cell, samples)
		remember(relation, table, lfirst(cell), table->tuples);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(memory);
}

/* Would a sample fetch remote bytes for a scan that fetches none? */
static bool
is_sample_too_dear(const SfRelInfo *table, int column)
{
	return table->cached_share >= 1 && table->options->columns[column].source == SF_SOURCE_FIELD &&
		   sf_is_remote(&table->options->root, table->options->filename);
}

/* Returns a copy of a column's statistics, or NULL to leave the column to the server. */
static HeapTuple
statistics_of_column(RelOptInfo *rel, Relation relation, SfRelInfo *table, int column)
{
	CacheKey key;

	if (table->files == NIL || !needs_sample(relation, table, column))
		return NULL;
	key = cache_key(relation, table, column);
	if (cache == NULL || hash_search(cache, &key, HASH_FIND, NULL) == NULL)
	{
		if (is_sample_too_dear(table, column))
			return NULL;
		sample_column(rel, relation, table, column);
	}
	return heap_copytuple(((CacheEntry *) hash_search(cache, &key, HASH_FIND, NULL))->statistics);
}

/* Returns the simd_fdw table that a range table entry stands for, or NULL. */
static RelOptInfo *
find_table(PlannerInfo *root, const RangeTblEntry *entry, RelOptInfo *likely)
{
	RelOptInfo *rel = NULL;

	if (entry->rtekind != RTE_RELATION || entry->relkind != RELKIND_FOREIGN_TABLE || entry->inh)
		return NULL;
	if (likely != NULL && likely->relid < (Index) root->simple_rel_array_size &&
		root->simple_rte_array[likely->relid] == entry)
		rel = root->simple_rel_array[likely->relid];
	for (int i = 1; rel == NULL && i < root->simple_rel_array_size; i++)
		if (root->simple_rte_array[i] == entry)
			rel = root->simple_rel_array[i];
	return rel != NULL && sf_is_our_routine(rel->fdwroutine) ? rel : NULL;
}

/* Returns whether the user may see a column's values, and so have any operator applied to them. */
static bool
may_see_column(const RangeTblEntry *entry, AttrNumber attribute)
{
	return entry->securityQuals == NIL &&
		   (pg_class_aclcheck(entry->relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK ||
			pg_attribute_aclcheck(entry->relid, attribute, GetUserId(), ACL_SELECT) == ACLCHECK_OK);
}

/* The get_relation_stats_hook. An earlier hook comes first. */
static bool
get_statistics(PlannerInfo *root, RangeTblEntry *entry, AttrNumber attribute,
			   VariableStatData *result)
{
	RelOptInfo *rel;
	Relation relation;

	if (previous_hook != NULL && previous_hook(root, entry, attribute, result))
		return true;
	if (!sf_enable_sampling || attribute <= 0 ||
		(rel = find_table(root, entry, result->rel)) == NULL)
		return false;

	relation = table_open(entry->relid, NoLock);
	result->statsTuple =
		statistics_of_column(rel, relation, sf_rel_info(root, rel, relation), attribute - 1);
	table_close(relation, NoLock);
	if (result->statsTuple == NULL)
		return false;
	result->freefunc = heap_freetuple;
	result->acl_ok = may_see_column(entry, attribute);
	return true;
}

/* Installs the hook. */
void
sf_statistics_init(void)
{
	previous_hook = get_relation_stats_hook;
	get_relation_stats_hook = get_statistics;
}
