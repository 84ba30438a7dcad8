/*
 * to.c
 *		COPY TO: the rows of a table or a query to the writer.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "commands/copy.h"
#include "commands/progress.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "copy/client.h"
#include "copy/destination.h"
#include "copy/statement.h"
#include "write/writer.h"

/* A table's progress is reported after so many rows. A query may look at its own, after any. */
#define PROGRESS_ROWS 64

typedef struct CopyTo
{
	DestReceiver receiver;
	QueryDesc *query; /* NULL for a table */
	SfWriter *writer;
	SfCopyDestination destination;
	int64 nrows;
} CopyTo;

static void
report_progress(const CopyTo *self)
{
	const int counters[] = {PROGRESS_COPY_BYTES_PROCESSED, PROGRESS_COPY_TUPLES_PROCESSED};
	const int64 values[] = {self->destination.size, self->nrows};

	pgstat_progress_update_multi_param(lengthof(counters), counters, values);
}

static void
start_progress(const SfCopy *copy)
{
	const int counters[] = {PROGRESS_COPY_COMMAND, PROGRESS_COPY_TYPE};
	const int64 values[] = {PROGRESS_COPY_COMMAND_TO, sf_copy_progress_type(copy->stmt)};

	pgstat_progress_start_command(PROGRESS_COMMAND_COPY,
								  copy->rel != NULL ? RelationGetRelid(copy->rel) : InvalidOid);
	pgstat_progress_update_multi_param(lengthof(counters), counters, values);
}

/* DestReceiver's receiveSlot. */
static bool
write_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	CopyTo *self = (CopyTo *) receiver;

	sf_writer_add_row(self->writer, slot, &self->destination.records);
	sf_destination_advance(&self->destination);
	if (++self->nrows % PROGRESS_ROWS == 0 || self->query != NULL)
		report_progress(self);
	return true;
}

/* Makes the writer, and writes the header. */
static void
start_writing(CopyTo *self, const SfWriteOptions *options, SfWrittenColumn *columns, int ncolumns)
{
	if (self->destination.file == NULL)
		sf_announce_copy(SF_COPY_OUT_RESPONSE, options->format == SF_FORMAT_BINARY, ncolumns);
	self->writer = sf_writer_create(options, columns, ncolumns);
	sf_writer_begin_file(self->writer, &self->destination.records);
	sf_destination_advance(&self->destination);
	report_progress(self);
}

static void
scan_table(CopyTo *self, Relation rel)
{
	TableScanDesc scan = sf_table_beginscan(rel, GetActiveSnapshot());
	TupleTableSlot *slot = table_slot_create(rel, NULL);

	while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		CHECK_FOR_INTERRUPTS();
		write_row(slot, &self->receiver);
	}
	report_progress(self);
	ExecDropSingleTupleTableSlot(slot);
	table_endscan(scan);
}

static void
write_rows(CopyTo *self, Relation rel)
{
	PG_TRY();
	{
		if (rel != NULL)
			scan_table(self, rel);
		else
			sf_executor_run(self->query);
	}
	PG_CATCH();
	{
		sf_destination_salvage(&self->destination);
		PG_RE_THROW();
	}
	PG_END_TRY();
}

/* Runs a COPY TO that has passed its checks, and returns the number of rows. */
uint64
sf_copy_write(const SfCopy *copy, const SfExportOptions *options, const SfCompressor *compressor)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw COPY", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	CopyTo self = {.receiver = *None_Receiver};
	SfWrittenColumn *columns;
	int ncolumns;

	self.receiver.receiveSlot = write_row;
	self.receiver.mydest = DestCopyOut;
	if (copy->rel == NULL)
		self.query = sf_copy_start_query(copy, copy->query, CURSOR_OPT_PARALLEL_OK, &self.receiver);
	columns = sf_exported_columns(
		options, copy->rel != NULL ? RelationGetDescr(copy->rel) : self.query->tupDesc, copy->rel,
		copy->stmt->attlist, &ncolumns);
	sf_destination_open(&self.destination, copy->stmt, compressor);
	start_progress(copy);

	start_writing(&self, &options->write, columns, ncolumns);
	write_rows(&self, copy->rel);
	sf_writer_end_file(self.writer, &self.destination.records);
	sf_destination_advance(&self.destination);
	sf_destination_finish(&self.destination);

	if (self.query != NULL)
		sf_copy_end_query(self.query);
	sf_destination_close(&self.destination);
	pgstat_progress_end_command();
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
	return self.nrows;
}

/* Does so for a plain one. */
uint64
sf_copy_to(const SfCopy *copy)
{
	CopyFormatOptions given = {0};
	SfExportOptions options = {.write.encoding = pg_get_client_encoding()};

	ProcessCopyOptions(copy->pstate, &given, false, copy->stmt->options);
	options.write.format = sf_copy_is_csv(&given) ? SF_FORMAT_CSV : SF_FORMAT_TEXT;
	sf_apply_copy_options(&options, &given);
	return sf_copy_write(copy, &options, NULL);
}
