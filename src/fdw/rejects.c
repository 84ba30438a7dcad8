/*
 * rejects.c
 *		simd_fdw_rejects(): the records that on_error 'ignore' would drop.
 */
#include "postgres.h"

#include "access/table.h"
#include "catalog/objectaddress.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/tuplestore.h"

#include "common/compat.h"
#include "common/printable.h"
#include "exec/foreign_table.h"
#include "scan/rows.h"
#include "scan/scan.h"
#include "store/files.h"
#include "store/shard.h"

PG_FUNCTION_INFO_V1(simd_fdw_rejects);

/* A text value, or zero for NULL. */
static Datum
text_or_zero(const char *string)
{
	return string != NULL ? CStringGetTextDatum(string) : (Datum) 0;
}

/* Adds a row to the function's result. */
static void
add_reject(void *argument, const SfReject *reject)
{
	ReturnSetInfo *result = argument;
	Datum values[] = {
		text_or_zero(reject->path),    Int64GetDatum(reject->line),
		text_or_zero(reject->column),  text_or_zero(unpack_sql_state(reject->sqlstate)),
		text_or_zero(reject->message), text_or_zero(reject->record)};
	bool nulls[] = {reject->path == NULL,  false, reject->column == NULL, false, false,
					reject->record == NULL};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/*
 * Returns a list of the one file of a table that has this name, as it is shown or as it is listed.
 */
static List *
find_file(Relation relation, const char *name)
{
	const SfOptions *options = sf_options_of_table(relation);
	List *files = sf_list_shard(options, true);
	ListCell *cell;

	foreach (cell, files)
	{
		SfFile *file = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (strcmp(name, file->path) == 0 ||
			strcmp(name, sf_printable(sf_full_path(&options->root, file->path))) == 0)
			return list_make1(file);
	}
	ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FILE),
					errmsg("\"%s\" is not a file of foreign table \"%s\"", name,
						   RelationGetRelationName(relation)),
					errhint("simd_fdw_files() lists the table's files.")));
}

/* Scans the table, or the one file that is named, with every column checked and none returned. */
Datum
simd_fdw_rejects(PG_FUNCTION_ARGS)
{
	Relation relation = sf_open_table_to_read(PG_GETARG_OID(0));
	SfScanRequest request = {.schema = sf_schema_of_table(relation, NULL),
							 .on_reject = add_reject,
							 .reject_argument = fcinfo->resultinfo};
	SfScan *scan;

	InitMaterializedSRF(fcinfo, 0);
	if (PG_NARGS() > 1)
		request.files = find_file(relation, text_to_cstring(PG_GETARG_TEXT_PP(1)));
	scan = sf_scan_create(&request);
	sf_scan_start(scan);
	while (!TTS_EMPTY(sf_scan_next_row(scan)))
		;
	sf_scan_end(scan);

	table_close(relation, NoLock);
	return (Datum) 0;
}
