/*
 * router.c
 *		Takes each row of a statement to the file of its table and partition folder.
 *
 * The first few folders get an open file each. Records for any further folder wait in a sort, which
 * spills beyond work_mem, and are written one file after another when the statement ends. So each
 * folder gets one file, in whatever order the rows come. All tables of a statement share a router,
 * because a partitioned table can have any number of foreign partitions.
 *
 * If an earlier statement has a file for the folder (store/new_file.h), the records wait in memory
 * to be added to that, unless they become enough for a file of their own.
 */
#include "postgres.h"

#include "catalog/pg_operator_d.h"
#include "catalog/pg_type_d.h"
#include "lib/ilist.h"
#include "storage/fd.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "common/compat.h"
#include "store/stream.h"
#include "write/router.h"

#define MAX_OPEN_FILES 16

/* A statement adds at most so many bytes of records to an earlier one's file. */
#define MAX_SHARED_SIZE (1024 * 1024)

/* The columns of the sort. All but the record are its keys. */
enum
{
	SORT_FOLDER,
	SORT_TARGET,   /* its address, as rows only have to come together */
	SORT_SEQUENCE, /* keeps a file's records in the order of their rows */
	SORT_RECORD,
	SORT_COLUMNS
};

typedef struct OpenFile
{
	SfTarget *target;
	SfText folder;      /* a C string too */
	StringInfo records; /* the output's, or else those that wait */
	SfOutput *output;   /* NULL while they do */
	MemoryContext context;
} OpenFile;

struct SfRouter
{
	dlist_node node;
	EState *statement;
	OpenFile files[MAX_OPEN_FILES];
	int nfiles;
	StringInfoData folder; /* of the row in hand, after room for a varlena header */
	StringInfoData record; /* likewise */
	Tuplesortstate *sort;
	TupleTableSlot *slot;
	int64 sequence;
	MemoryContext row_context;
};

/* The routers of the statements that are running, which may be nested. */
static dlist_head routers = DLIST_STATIC_INIT(routers);

static void
forget_router(void *router)
{
	dlist_delete(&((SfRouter *) router)->node);
}

/* Returns a statement's router, which lives as long as the statement's memory. */
SfRouter *
sf_router_of(EState *statement)
{
	MemoryContext outer;
	SfRouter *router;
	dlist_iter iterator;

	dlist_foreach(iterator, &routers)
	{
		router = dlist_container(SfRouter, node, iterator.cur);
		if (router->statement == statement)
			return router;
	}
	outer = MemoryContextSwitchTo(statement->es_query_cxt);
	router = palloc0(sizeof(SfRouter));
	router->statement = statement;
	router->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw router", ALLOCSET_DEFAULT_SIZES);
	initStringInfo(&router->folder);
	initStringInfo(&router->record);
	sf_call_on_reset(forget_router, router);
	dlist_push_head(&routers, &router->node);
	MemoryContextSwitchTo(outer);
	return router;
}

/* Returns whether a file is that of a target's folder. */
static bool
serves(const OpenFile *file, const SfTarget *target, SfText folder)
{
	return file->target == target && file->folder.len == folder.len &&
		   memcmp(file->folder.data, folder.data, folder.len) == 0;
}

/* Begins a new file, with the records that have waited. */
static void
begin_output(OpenFile *file)
{
	MemoryContext outer = MemoryContextSwitchTo(file->context);

	file->output = sf_target_open_file(file->target, file->folder.data);
	appendBinaryStringInfo(&file->output->records, file->records->data, file->records->len);
	pfree(file->records->data);
	file->records = &file->output->records;
	MemoryContextSwitchTo(outer);
}

/* Prepares for a folder's records, in the statement's memory. */
static void
open_file(const SfRouter *router, OpenFile *file, SfTarget *target, SfText folder)
{
	MemoryContext context = AllocSetContextCreate(router->statement->es_query_cxt,
												  "simd_fdw open file", ALLOCSET_START_SMALL_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);

	file->target = target;
	file->folder = (SfText){pnstrdup(folder.data, folder.len), folder.len};
	file->records = makeStringInfo();
	file->output = NULL;
	file->context = context;
	target->has_rows = true;
	if (sf_find_shared_file(&target->destination, file->folder.data) == NULL)
		begin_output(file);
	MemoryContextSwitchTo(outer);
}

/* Is called after a record has been appended. */
static inline void
advance(OpenFile *file)
{
	if (file->records->len < SF_OUTPUT_BATCH)
		return;
	if (file->output != NULL)
		sf_output_write(file->output);
	else if (file->records->len > MAX_SHARED_SIZE)
		begin_output(file);
}

/*
 * Completes a folder's file. The statement itself may have listed the one that it meant to share.
 */
static void
close_file(OpenFile *file)
{
	SfNewFile *shared = NULL;

	if (file->output == NULL &&
		(shared = sf_find_shared_file(&file->target->destination, file->folder.data)) == NULL)
		begin_output(file);
	if (shared != NULL)
	{
		file->output = sf_output_reopen(shared, file->target->writer);
		appendBinaryStringInfo(&file->output->records, file->records->data, file->records->len);
	}
	sf_output_close(file->output);
	MemoryContextDelete(file->context);
}

/* Returns the open file for a folder, or NULL if there is none and no other can be opened. */
static OpenFile *
find_file(SfRouter *router, SfTarget *target, SfText folder)
{
	for (int i = router->nfiles - 1; i >= 0; i--)
		if (serves(&router->files[i], target, folder))
			return &router->files[i];
	if (router->nfiles >= Min(MAX_OPEN_FILES, max_safe_fds / 8))
		return NULL;
	open_file(router, &router->files[router->nfiles], target, folder);
	return &router->files[router->nfiles++];
}

static void
begin_sort(SfRouter *router)
{
	MemoryContext outer = MemoryContextSwitchTo(router->statement->es_query_cxt);
	TupleDesc descriptor = CreateTemplateTupleDesc(SORT_COLUMNS);
	AttrNumber keys[] = {SORT_FOLDER + 1, SORT_TARGET + 1, SORT_SEQUENCE + 1};
	Oid operators[] = {ByteaLessOperator, Int8LessOperator, Int8LessOperator};
	Oid collations[lengthof(keys)] = {InvalidOid};
	bool nulls_first[lengthof(keys)] = {false};

	for (int i = 0; i < SORT_COLUMNS; i++)
		TupleDescInitEntry(descriptor, (AttrNumber) (i + 1), NULL,
						   i == SORT_FOLDER || i == SORT_RECORD ? BYTEAOID : INT8OID, -1, 0);
	TupleDescFinalize(descriptor);
	router->sort = tuplesort_begin_heap(descriptor, lengthof(keys), keys, operators, collations,
										nulls_first, work_mem, NULL, TUPLESORT_NONE);
	router->slot = MakeSingleTupleTableSlot(descriptor, &TTSOpsMinimalTuple);
	MemoryContextSwitchTo(outer);
}

/* Returns a buffer that starts with room for a varlena header as a bytea. */
static Datum
as_bytea(StringInfo buffer)
{
	SET_VARSIZE(buffer->data, buffer->len);
	return PointerGetDatum(buffer->data);
}

/* Puts a row's record in the sort. */
static void
put_aside(SfRouter *router, SfTarget *target, TupleTableSlot *slot)
{
	Datum *values;

	if (router->sort == NULL)
		begin_sort(router);
	router->record.len = VARHDRSZ;
	sf_target_append_record(target, slot, &router->record);

	values = ExecClearTuple(router->slot)->tts_values;
	values[SORT_FOLDER] = as_bytea(&router->folder);
	values[SORT_TARGET] = Int64GetDatum((int64) (intptr_t) target);
	values[SORT_SEQUENCE] = Int64GetDatum(router->sequence++);
	values[SORT_RECORD] = as_bytea(&router->record);
	memset(router->slot->tts_isnull, false, SORT_COLUMNS);
	tuplesort_puttupleslot(router->sort, ExecStoreVirtualTuple(router->slot));
}

/* Writes a row, or keeps it until the statement ends. */
void
sf_router_add_row(SfRouter *router, SfTarget *target, TupleTableSlot *slot)
{
	MemoryContext outer = MemoryContextSwitchTo(router->row_context);
	OpenFile *file;

	router->folder.len = VARHDRSZ;
	sf_target_append_folder(target, slot, &router->folder);
	file = find_file(router, target,
					 (SfText){router->folder.data + VARHDRSZ, router->folder.len - VARHDRSZ});
	if (file == NULL)
		put_aside(router, target, slot);
	else
	{
		sf_target_append_record(target, slot, file->records);
		advance(file);
	}
	MemoryContextSwitchTo(outer);
	MemoryContextReset(router->row_context);
}

/* Writes the records that have waited in the sort. */
static void
write_sorted(SfRouter *router)
{
	const Datum *values = router->slot->tts_values;
	OpenFile file = {0};

	tuplesort_performsort(router->sort);
	while (tuplesort_gettupleslot(router->sort, true, false, router->slot, NULL))
	{
		SfTarget *target;
		SfText record;

		CHECK_FOR_INTERRUPTS();
		slot_getallattrs(router->slot);
		target = (SfTarget *) (intptr_t) DatumGetInt64(values[SORT_TARGET]);
		if (!serves(&file, target, sf_text_of(values[SORT_FOLDER])))
		{
			if (file.target != NULL)
				close_file(&file);
			MemoryContextReset(router->row_context);
			open_file(router, &file, target, sf_text_of(values[SORT_FOLDER]));
		}
		record = sf_text_of(values[SORT_RECORD]);
		appendBinaryStringInfo(file.records, record.data, record.len);
		advance(&file);
	}
	if (file.target != NULL)
		close_file(&file);
}

/* Completes the files of all the statement's tables. Each table calls it, and the first does it. */
void
sf_router_finish(SfRouter *router)
{
	MemoryContext outer = MemoryContextSwitchTo(router->row_context);

	while (router->nfiles > 0)
		close_file(&router->files[--router->nfiles]);
	if (router->sort != NULL)
	{
		write_sorted(router);
		ExecDropSingleTupleTableSlot(router->slot);
		tuplesort_end(router->sort);
		router->sort = NULL;
	}
	MemoryContextSwitchTo(outer);
}
