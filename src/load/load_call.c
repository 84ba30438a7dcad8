/*
 * load_call.c
 *		simd_fdw_load(): one call, from its checks to its result. load.h has the overview.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "common/printable.h"
#include "load/load_file.h"
#include "load/load_lock.h"
#include "load/load_rejects.h"
#include "load/load_rows.h"
#include "load/load_statement.h"
#include "scan/table.h"

/* How often the files are listed before a folder counts as too restless to load. */
#define MAX_LISTINGS 10

PG_FUNCTION_INFO_V1(simd_fdw_load);

/* Raises an error for a source that gives its bytes only once. */
static void
refuse_source(const SfLoad *load, const char *what)
{
	ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE),
					errmsg("cannot load from \"%s\", which reads %s",
						   RelationGetRelationName(load->source), what),
					errdetail("Only regular files can be read again after a rollback."),
					errhint("Use INSERT ... SELECT.")));
}

/* Opens the source. The call's on_error replaces the table's, so that no record goes unrecorded. */
static void
open_source(SfLoad *load, Oid relid)
{
	SfOptions *options;

	load->source = sf_open_table_to_read(relid);
	load->source_options = options = sf_options_of_table(load->source);
	if (options->program != NULL)
		refuse_source(load, "a program");
	load->pattern = sf_printable(sf_full_path(&options->root, options->filename));
	load->skips_unfinished = options->unfinished_line == SF_UNFINISHED_SKIP;
	options->on_error = SF_ON_ERROR_STOP;
	options->reject_limit = 0;
}

/* Lists the source's files. A pattern need not match any: that is usual between deliveries. */
static List *
list_files(const SfLoad *load)
{
	const SfOptions *options = load->source_options;
	List *files = sf_list_files(&options->root, options->filename, true);
	struct stat status;

	if (files == NIL || ((SfFile *) linitial(files))->size >= 0)
		return files;
	if (sf_root_stat(&options->root, options->filename, &status) != 0 && errno == ENOENT &&
		options->allow_no_files)
		return NIL;
	sf_check_readable(&options->root, options->filename);
	refuse_source(load, "a FIFO or a device");
	pg_unreachable();
}

/*
 * Returns whether loaded files are still where they were listed. A listing takes time, and one
 * that overlaps a rotation can show the same content under its old name and its new one.
 */
static bool
is_listing_current(const SfLoad *load, List *files)
{
	bool any_new = false;
	ListCell *cell;

	foreach (cell, files)
		any_new |= ((SfLoadFile *) lfirst(cell))->entry == NULL &&
				   !((SfLoadFile *) lfirst(cell))->is_untouched;
	foreach (cell, any_new ? files : NIL)
	{
		const SfLoadFile *file = lfirst(cell);
		struct stat now;

		CHECK_FOR_INTERRUPTS();
		if (file->entry == NULL)
			continue;
		if (sf_root_stat(&load->source_options->root, file->file->path, &now) != 0 ||
			now.st_ino != file->file->inode || now.st_size < file->file->size)
			return false;
	}
	return true;
}

/* Lists the files and finds their entries. Returns SfLoadFiles, and sets listing to the SfFiles. */
static List *
match_files(SfLoad *load, List **listing)
{
	for (int i = 0; i < MAX_LISTINGS; i++)
	{
		List *files;

		*listing = list_files(load);
		if (sf_match_files(load, *listing, sf_ledger_entries(load->ledger), &files) &&
			is_listing_current(load, files))
			return files;
	}
	ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
					errmsg("the files of \"%s\" keep being moved or truncated",
						   RelationGetRelationName(load->source)),
					errhint("Nothing has been loaded. Call simd_fdw_load again.")));
}

/* Finds or creates the ledger and the rejects table. */
static void
open_side_tables(SfLoad *load)
{
	load->ledger = sf_ledger_open(load);
	if (load->options.keeps_rejects)
		load->rejects = sf_rejects_open(load);
}

/* Returns whether other calls can work on these files too, without seeing this one's writes. */
static bool
can_be_shared(const SfLoad *load, List *files)
{
	ListCell *cell;

	foreach (cell, files)
		if (sf_is_rotated(lfirst(cell)))
			return false;
	return !load->ledger->table.is_new && (load->rejects == NULL || !load->rejects->table.is_new);
}

/*
 * Waits for this call's turn or joins a group, and returns the SfLoadFiles. Afterwards the option
 * share tells whether the call is in a group.
 */
static List *
take_files(SfLoad *load)
{
	Oid target = RelationGetRelid(load->target);
	bool may_share = load->options.share;
	bool joined = false;
	List *listing = NIL;
	List *files;

	if (may_share)
	{
		sf_begin_joining(target);
		listing = list_files(load);
		joined = sf_join_group(target, listing);
	}
	if (!joined)
		sf_take_turn(target);
	open_side_tables(load);

	/* A member whose files have moved leaves them to the next call. */
	if (!joined)
		files = match_files(load, &listing);
	else if (!sf_match_files(load, listing, sf_ledger_entries(load->ledger), &files) ||
			 !can_be_shared(load, files))
		files = NIL;

	load->options.share = joined || (may_share && can_be_shared(load, files));
	if (load->options.share && !joined)
		sf_found_group(target, listing);
	if (may_share)
		sf_end_joining(target);
	return files;
}

/* Claims a file within a group. Returns false if another call has it, or has finished with it. */
static bool
claim(SfLoad *load, const SfLoadFile *file)
{
	const SfLedgerEntry *before = file->named;
	const SfLedgerEntry *now;

	if (!sf_claim_load_file(RelationGetRelid(load->target), file->name))
		return false;
	now = sf_ledger_find(load->ledger, file->name);
	if (now == NULL || before == NULL)
		return now == before;
	return memcmp(&now->id, &before->id, sizeof(pg_uuid_t)) == 0 && now->state == before->state &&
		   now->loaded.length == before->loaded.length;
}

/* An error context callback. */
static void
name_file(void *file)
{
	errcontext("loading file \"%s\"", ((SfLoadFile *) file)->name);
}

/* Loads a file, and adds a row to the function's result if there is anything to say. */
static SfLoadOutcome
load_and_report(SfLoad *load, SfLoadFile *file, bool may_load, ReturnSetInfo *result)
{
	ErrorContextCallback callback = {error_context_stack, name_file, file};
	SfLoadOutcome outcome = {0};

	error_context_stack = &callback;
	if (may_load && (!load->options.share || claim(load, file)))
		outcome = sf_load_file(load, file);
	error_context_stack = callback.previous;

	if (outcome.status == NULL && sf_is_rotated(file))
		outcome.status = "rotated";
	if (outcome.status != NULL)
	{
		Datum values[] = {CStringGetTextDatum(file->name), CStringGetTextDatum(outcome.status),
						  Int64GetDatum(outcome.nloaded), Int64GetDatum(outcome.nrejected)};
		bool nulls[lengthof(values)] = {0};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
	return outcome;
}

/* Loads the files in the order of their names, as far as max_files allows. */
static void
load_files(SfLoad *load, List *files, ReturnSetInfo *result)
{
	MemoryContext file_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw load", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(file_context);
	int64 nadvanced = 0;
	ListCell *cell;

	sf_refuse_changed_files(load, files);
	sf_record_rotations(load, files);
	foreach (cell, files)
	{
		CHECK_FOR_INTERRUPTS();
		if (sf_is_up_to_date(lfirst(cell)))
			continue;
		nadvanced +=
			load_and_report(load, lfirst(cell), nadvanced < load->options.max_files, result)
				.has_advanced;
		MemoryContextReset(file_context);
	}
	MemoryContextSwitchTo(outer);
}

/* Loads the records of a table's files that the target has not received yet. */
Datum
simd_fdw_load(PG_FUNCTION_ARGS)
{
	SfLoad load = {.options = sf_parse_load_options(PG_GETARG_JSONB_P(2))};
	List *files;

	PreventCommandIfReadOnly("simd_fdw_load()");
	if (IsolationUsesXactSnapshot())
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("simd_fdw_load() requires the isolation level READ COMMITTED"),
				 errdetail("An older snapshot could miss what another call has just loaded.")));
	InitMaterializedSRF(fcinfo, 0);
	SPI_connect();
	open_source(&load, PG_GETARG_OID(0));
	load.target = sf_open_load_target(PG_GETARG_OID(1));
	load.statement = sf_statement_prepare(&load);
	files = take_files(&load);

	if (load.options.keeps_rejects && load.options.statement == NULL)
		load.inserter = sf_row_inserter_begin(&load);
	load_files(&load, files, (ReturnSetInfo *) fcinfo->resultinfo);
	if (load.inserter != NULL)
		sf_row_inserter_end(load.inserter);

	SPI_finish();
	table_close(load.target, NoLock);
	table_close(load.source, NoLock);
	return (Datum) 0;
}
