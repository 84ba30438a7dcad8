/*
 * load_rejects.c
 *		The table of the records that a load has set aside.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/compat.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"

#include "load/load_rejects.h"

#define PENDING_NAME "simd_fdw_pending_rejects"

static const SfSideColumn rejects_columns[] = {
	{"filename", "pg_catalog.text NOT NULL", false},
	{"line_number", "bigint", false},
	{"column_name", "pg_catalog.text", false},
	{"error_code", "pg_catalog.text NOT NULL", false},
	{"message", "pg_catalog.text", false},
	{"record", "pg_catalog.text", false},
	{"detail", "pg_catalog.text", false},
	{"rejected_at", "timestamp with time zone NOT NULL DEFAULT pg_catalog.now()", true},
};

static const SfSideTableKind rejects_kind = {.option = "rejects",
											 .suffix = "_rejects",
											 .columns = rejects_columns,
											 .ncolumns = lengthof(rejects_columns)};

/* A load writes all of them but the last. */
#define NCOLUMNS ((int) lengthof(rejects_columns) - 1)
#define LINE_COLUMN 1

/* Finds or creates the rejects table of a call. */
SfRejects *
sf_rejects_open(const SfLoad *load)
{
	SfRejects *rejects = palloc0(sizeof(SfRejects));
	TupleDesc descriptor = CreateTemplateTupleDesc(NCOLUMNS);

	rejects->table = sf_open_side_table(load, &rejects_kind, load->options.rejects);
	rejects->options = &load->options;
	for (int i = 0; i < NCOLUMNS; i++)
		TupleDescInitEntry(descriptor, (AttrNumber) (i + 1), rejects_columns[i].name,
						   i == LINE_COLUMN ? INT8OID : TEXTOID, -1, 0);
	TupleDescFinalize(descriptor);
	rejects->pending.md = (EphemeralNamedRelationMetadataData){
		.name = PENDING_NAME, .tupdesc = descriptor, .enrtype = ENR_NAMED_TUPLESTORE};
	if (SPI_register_relation(&rejects->pending) != SPI_OK_REL_REGISTER)
		elog(ERROR, "could not register the pending rejects");
	return rejects;
}

/* Starts collecting a file's rejects, in the current memory context. */
void
sf_rejects_begin_file(SfRejects *rejects, const char *filename)
{
	/* A file that is skipped must not use up the limit of those after it. */
	if (rejects->options->skips_files)
		rejects->count = 0;
	rejects->filename = filename;
	rejects->pending.reldata = tuplestore_begin_heap(false, false, work_mem);
}

/* Notes a reject of the current file, or raises an error if it is one too many. */
void
sf_rejects_add(SfRejects *rejects, const SfReject *reject, const char *detail)
{
	const char *texts[] = {
		rejects->filename, NULL,           reject->column, unpack_sql_state(reject->sqlstate),
		reject->message,   reject->record, detail};
	Datum values[NCOLUMNS];
	bool nulls[NCOLUMNS];

	if (++rejects->count > rejects->options->reject_limit)
		ereport(ERROR, (errcode(reject->sqlstate),
						errmsg("rejected more than reject_limit (%lld) rows",
							   (long long) rejects->options->reject_limit),
						errdetail("The last one, on line %lld: %s.", (long long) reject->line,
								  reject->message)));
	if (tuplestore_tuple_count(rejects->pending.reldata) == 0)
		snprintf(rejects->first, sizeof(rejects->first), "on line %lld: %.*s",
				 (long long) reject->line,
				 pg_mbcliplen(reject->message, (int) strlen(reject->message), SF_MAX_FIRST_REJECT),
				 reject->message);
	for (int i = 0; i < NCOLUMNS; i++)
	{
		nulls[i] = texts[i] == NULL;
		values[i] = nulls[i] ? (Datum) 0 : CStringGetTextDatum(texts[i]);
	}
	values[LINE_COLUMN] = Int64GetDatum(reject->line);
	nulls[LINE_COLUMN] = false;
	tuplestore_putvalues(rejects->pending.reldata, rejects->pending.md.tupdesc, values, nulls);
}

/* Writes the current file's rejects to the table, and returns their number. */
int64
sf_rejects_end_file(SfRejects *rejects)
{
	int64 count = tuplestore_tuple_count(rejects->pending.reldata);

	if (count > 0 && !rejects->options->dry_run)
	{
		StringInfoData sql;

		initStringInfo(&sql);
		appendStringInfo(&sql, "INSERT INTO %s ", rejects->table.name);
		for (int i = 0; i < NCOLUMNS; i++)
			appendStringInfo(&sql, "%s%s", i == 0 ? "(" : ", ", rejects_columns[i].name);
		appendStringInfoString(&sql, ") SELECT * FROM " PENDING_NAME " ORDER BY line_number");
		rejects->pending.md.enrtuples = (double) count;
		sf_run_sql(sql.data);
	}
	tuplestore_end(rejects->pending.reldata);
	return count;
}
