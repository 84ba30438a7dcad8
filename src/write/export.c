/*
 * export.c
 *		simd_fdw_export: a query's rows to one file.
 *
 * The executor hands each row straight to the writer, so memory does not grow with the result. The
 * file takes its name only after the query, with its triggers, has finished without an error.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "executor/spi.h"
#include "foreign/foreign.h"
#include "tcop/tcopprot.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "common/json_options.h"
#include "write/export_options.h"
#include "write/output.h"

typedef struct Export
{
	DestReceiver receiver;
	MemoryContext context;
	SfExportOptions options;
	SfDestination destination;
	SfOutput *output;
	int64 rows;
} Export;

PG_FUNCTION_INFO_V1(simd_fdw_export);

/* DestReceiver's rStartup. */
static void
start_file(DestReceiver *receiver, int operation, TupleDesc descriptor)
{
	Export *export = (Export *) receiver;
	MemoryContext outer = MemoryContextSwitchTo(export->context);
	int count;
	SfWrittenColumn *columns = sf_exported_columns(&export->options, descriptor, NULL, NIL, &count);
	SfWriter *writer = sf_writer_create(&export->options.write, columns, count);

	export->output =
		sf_output_open(sf_new_file(sf_keep_destination(&export->destination), ""), writer);
	MemoryContextSwitchTo(outer);
}

/* DestReceiver's receiveSlot. */
static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	Export *export = (Export *) receiver;

	sf_writer_add_row(export->output->writer, slot, &export->output->records);
	sf_output_advance(export->output);
	export->rows++;
	return true;
}

/* Runs a query into the export. A second statement could append rows of another shape. */
static void
run_query(Export *export, const char *query)
{
	SPIExecuteOptions how = {.must_return_tuples = true, .dest = &export->receiver};
	int result;

	if (list_length(pg_parse_query(query)) != 1)
		ereport(ERROR, (errcode(ERRCODE_SYNTAX_ERROR),
						errmsg("the query of an export must be exactly one statement")));
	export->receiver.rStartup = start_file;
	export->receiver.receiveSlot = receive_row;
	export->receiver.mydest = DestCopyOut;
	SPI_connect();
	result = SPI_execute_extended(query, &how);
	if (result < 0 || export->output == NULL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("the query of an export must return rows")));
	SPI_finish();
}

/* Returns where the path is resolved: beneath a server's directory, or with none, anywhere. */
static SfRoot
root_of(const char *server)
{
	if (server == NULL)
		return (SfRoot){.is_authorized = true};
	return sf_root_of_server(get_foreign_server_oid(server, false),
							 "export through a server that has no directory");
}

/* simd_fdw_export(query text, path text, options jsonb) returns bigint */
Datum
simd_fdw_export(PG_FUNCTION_ARGS)
{
	Export export = {.receiver = *None_Receiver};
	const char *path = text_to_cstring(PG_GETARG_TEXT_PP(1));
	MemoryContext outer;
	SfNewFile *file;

	sf_require_role(ROLE_PG_WRITE_SERVER_FILES, "export to a file");
	export.context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw export", ALLOCSET_DEFAULT_SIZES);
	outer = MemoryContextSwitchTo(export.context);
	export.options = sf_export_options(sf_options_from_json(PG_GETARG_JSONB_P(2)), path);
	export.destination = sf_destination_of_path(root_of(export.options.server), path);
	export.destination.compressor = sf_compressor_for_name(path);

	run_query(&export, text_to_cstring(PG_GETARG_TEXT_PP(0)));
	file = export.output->file;
	sf_output_close(export.output);
	sf_new_file_publish_now(file);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(export.context);
	PG_RETURN_INT64(export.rows);
}
