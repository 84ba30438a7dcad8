/*
 * list_files.c
 *		simd_fdw_files(): the files that a scan of a table would read.
 */
#include "postgres.h"

#include "access/table.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"
#include "utils/tuplestore.h"

#include "common/printable.h"
#include "exec/foreign_table.h"
#include "store/files.h"
#include "store/shard.h"

PG_FUNCTION_INFO_V1(simd_fdw_files);

/* Adds a file to the function's result, if it exists. A FIFO has neither size nor time. */
static void
add_file(ReturnSetInfo *result, const SfRoot *root, const SfFile *file)
{
	bool is_regular = file->size >= 0;
	Datum values[] = {CStringGetTextDatum(sf_printable(sf_full_path(root, file->path))),
					  Int64GetDatum(file->size), TimestampTzGetDatum(sf_file_modified(file))};
	bool nulls[] = {false, !is_regular, !is_regular};

	if (is_regular || file->type == SF_FILE_STREAM)
		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* Lists the files without opening any. A table that runs a program has none. */
Datum
simd_fdw_files(PG_FUNCTION_ARGS)
{
	Relation relation = sf_open_table_to_read(PG_GETARG_OID(0));
	const SfOptions *options = sf_options_of_table(relation);
	List *files = sf_list_shard(options, true);
	ListCell *cell;

	InitMaterializedSRF(fcinfo, 0);
	foreach (cell, files)
	{
		CHECK_FOR_INTERRUPTS();
		add_file((ReturnSetInfo *) fcinfo->resultinfo, &options->root, lfirst(cell));
	}
	table_close(relation, NoLock);
	return (Datum) 0;
}
