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
#include "utils/tuplestore.h"

#include "common/printable.h"
#include "exec/foreign_table.h"
#include "load/attempt.h"
#include "load/listed_file.h"
#include "load/load_file.h"
#include "load/load_lock.h"
#include "load/load_rejects.h"
#include "load/load_statement.h"
#include "load/match.h"
#include "load/new_columns.h"

/* How often a call starts before its files count as too restless, and its pause after the first. */
#define MAX_ATTEMPTS 10
#define FIRST_PAUSE_US 5000L

/* One attempt at a call. */
typedef struct Call
{
	FunctionCallInfo fcinfo;
	MemoryContext context; /* holds the options and the listing, which are needed after an error */
	MemoryContext lasting_context; /* holds all else that outlasts a file */
	Oid source;
	Oid target;
	SfLoad load;
	List *listing; /* of SfFile */
} Call;

/* The work on one file. */
typedef struct FileWork
{
	Call *call;
	SfLoadFile *file;
	SfLoadOutcome outcome;
} FileWork;

PG_FUNCTION_INFO_V1(simd_fdw_load);

/* Opens the source. The call's on_error replaces the table's, so that no record goes unrecorded. */
static void
open_source(SfLoad *load, Oid relid)
{
	SfOptions *options;

	load->source = sf_open_table_to_read(relid);
	load->source_options = options = sf_options_of_table(load->source);
	if (options->program != NULL)
		sf_refuse_source(load, "a program");
	load->pattern = sf_printable(sf_full_path(&options->root, options->filename));
	load->header_lines = options->skip + options->skip_after_header +
						 (options->header == SF_HEADER_SKIP ? options->header_count : 1);
	load->skips_unfinished = options->unfinished_line == SF_UNFINISHED_SKIP;
	options->on_error = SF_ON_ERROR_STOP;
	options->reject_limit = 0;
}

/* Opens the source and the target, and makes the statement. */
static void
open_tables(Call *call)
{
	SfLoad *load = &call->load;
	MemoryContext outer = MemoryContextSwitchTo(call->context);

	open_source(load, call->source);
	MemoryContextSwitchTo(outer);
	load->target = sf_open_load_target(call->target, sf_load_lock_mode(load));
	load->statement = sf_statement_prepare(load);
	load->setup = sf_hash_setup(load);
}

static void
close_tables(SfLoad *load)
{
	table_close(load->target, NoLock);
	table_close(load->source, NoLock);
}

/* Chooses how rows get from the files to the statement. */
static void
prepare_to_load(SfLoad *load)
{
	const SfLoadOptions *options = &load->options;

	if (options->dry_run || options->key != NIL ||
		(options->keeps_rejects && options->statement == NULL))
		load->inserter = sf_row_inserter_create(load);
}

static void
list_files(Call *call)
{
	MemoryContext outer = MemoryContextSwitchTo(call->context);

	call->listing = sf_list_source(&call->load);
	MemoryContextSwitchTo(outer);
}

/* Returns whether other calls can work on these files too, without seeing this one's writes. */
static bool
can_be_shared(const SfLoad *load, const SfMatch *match)
{
	return !sf_any_moved(match) && !load->ledger->table.is_new &&
		   (load->rejects == NULL || !load->rejects->table.is_new);
}

/*
 * Waits for this call's turn or joins a group, and returns its files; or NULL if they are left to
 * the next call. Afterwards the option share tells whether the call is in a group.
 */
static SfMatch *
take_files(Call *call)
{
	SfLoad *load = &call->load;
	Oid target = RelationGetRelid(load->target);
	bool may_share = load->options.share;
	bool joined = false;
	SfMatch *match;

	if (may_share)
	{
		sf_begin_joining(target);
		list_files(call);
		joined = sf_join_group(target, call->listing);
	}
	if (!joined)
	{
		sf_take_turn(target);
		list_files(call);
	}
	load->ledger = sf_ledger_open(load, !joined);
	if (load->options.keeps_rejects)
		load->rejects = sf_rejects_open(load);
	match = sf_match_files(load, call->listing);
	if (!joined && match->touched != NIL)
		sf_check_listing(match);

	/* The call that has founded the group records those. */
	match->any_missing &= !joined;

	load->options.share = joined || (may_share && can_be_shared(load, match));
	if (load->options.share && !joined)
		sf_found_group(target, call->listing);
	if (may_share)
		sf_end_joining(target);
	return !joined || can_be_shared(load, match) ? match : NULL;
}

/* An SfEntryVisitor that keeps what claim needs of the source's entry. */
static void
keep_entry(void *kept, const SfLedgerEntry *entry)
{
	if (!entry->is_foreign)
		*(SfLedgerEntry *) kept = *entry;
}

/* Claims a file within a group. Returns false if another call has it, or has finished with it. */
static bool
claim(SfLoad *load, const SfLoadFile *file)
{
	const SfLedgerEntry *before = file->named;
	SfLedgerEntry now = {0};

	if (!sf_claim_load_file(RelationGetRelid(load->target), file->name))
		return false;
	sf_ledger_visit_named(load->ledger, list_make1(unconstify(char *, file->name)), keep_entry,
						  &now);
	if (before == NULL)
		return !now.is_stored;
	return memcmp(&now.id, &before->id, sizeof(pg_uuid_t)) == 0 && now.state == before->state &&
		   now.loaded.length == before->loaded.length;
}

/* An error context callback. */
static void
name_file(void *file)
{
	errcontext("loading file \"%s\"", ((SfLoadFile *) file)->name);
}

/* Loads the file of a FileWork. */
static void
work_on_file(void *argument)
{
	FileWork *work = argument;

	work->outcome = sf_load_file(&work->call->load, work->file);
}

/* The same, after adding the columns that it lacks. A table that is open cannot be altered. */
static void
widen_and_work(void *argument)
{
	FileWork *work = argument;
	SfLoad *load = &work->call->load;
	List *columns = work->outcome.lacking_columns;

	sf_add_columns(work->call->source, work->call->target, columns);
	open_tables(work->call);
	prepare_to_load(load);
	work_on_file(work);
	if (work->outcome.lacking_columns != NIL)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("no column can be added that takes a new field"),
						errhint("Set on_new_field to 'ignore' to leave it out.")));
	sf_notice_columns(load, columns);
	close_tables(load);
}

/* Loads a file. If it fails, so does the call, unless that survives files. */
static SfLoadOutcome
try_file(Call *call, SfLoadFile *file)
{
	SfLoad *load = &call->load;
	FileWork work = {.call = call, .file = file};
	ErrorData *error = NULL;

	if (sf_is_known_failure(file) && sf_survives_files(load))
		return sf_recall_failure(load, file);
	if (sf_survives_files(load))
		error = sf_attempt_file(load, file, work_on_file, &work);
	else
		work_on_file(&work);

	if (error == NULL && work.outcome.lacking_columns != NIL)
	{
		MemoryContext outer;

		close_tables(load);
		error = sf_attempt_file(load, file, widen_and_work, &work);
		outer = MemoryContextSwitchTo(call->lasting_context);
		open_tables(call);
		prepare_to_load(load);
		MemoryContextSwitchTo(outer);
	}
	return error != NULL ? sf_record_failure(load, file, error) : work.outcome;
}

/* Loads a file, and adds a row to the function's result if there is anything to say. */
static SfLoadOutcome
load_and_report(Call *call, SfLoadFile *file, bool may_load)
{
	ReturnSetInfo *result = (ReturnSetInfo *) call->fcinfo->resultinfo;
	ErrorContextCallback callback = {error_context_stack, name_file, file};
	SfLoadOutcome outcome = {0};

	error_context_stack = &callback;
	if (may_load && (!call->load.options.share || claim(&call->load, file)))
		outcome = try_file(call, file);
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

/* Returns the files that need work in their order, but copies after their originals. */
static List *
files_to_load(List *files)
{
	List *originals = NIL;
	List *copies = NIL;
	ListCell *cell;

	foreach (cell, files)
	{
		SfLoadFile *file = lfirst(cell);

		file->loaded_bytes = file->entry != NULL ? file->entry->loaded.length : 0;
		if (sf_is_up_to_date(file))
			file->loaded_bytes = PG_INT64_MAX;
		else if (file->original != NULL)
			copies = lappend(copies, file);
		else
			originals = lappend(originals, file);
	}
	return list_concat(originals, copies);
}

/* Loads the files as far as max_files allows. Copies do not count. */
static void
load_files(Call *call, const SfMatch *match, List *files)
{
	SfLoad *load = &call->load;
	MemoryContext file_context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw load", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(file_context);
	int64 nadvanced = 0;
	bool must_wait = false;
	ListCell *cell;

	if (!sf_survives_files(load))
		sf_refuse_changed_files(load, files);
	sf_record_moves(load, match);
	foreach (cell, files)
	{
		SfLoadFile *file = lfirst(cell);
		bool may_load = nadvanced < load->options.max_files || file->original != NULL;
		SfLoadOutcome outcome;

		CHECK_FOR_INTERRUPTS();
		file->is_partial |= must_wait;
		outcome = load_and_report(call, file, may_load);
		nadvanced += outcome.has_advanced;

		/* The rest of this file would be refused if a later one came before it. */
		must_wait |=
			outcome.is_waiting && load->order != NULL && load->statement->filename_column < 0;
		MemoryContextReset(file_context);
	}
	MemoryContextSwitchTo(outer);
	sf_await_next_tick(match);
}

/* Tells of what is lawful, but seldom meant. */
static void
give_notices(const SfLoad *load)
{
	if (load->ledger->table.is_new)
		sf_notice_unmatched_columns(load);
	else if (sf_target_is_empty(load->target) && sf_ledger_counts_rows(load->ledger, NULL))
		ereport(NOTICE,
				(errmsg("\"%s\" is empty, but its ledger counts rows as loaded",
						RelationGetRelationName(load->target)),
				 errhint("To load all files again, empty %s too.", load->ledger->table.name)));
}

/* Does what the files of a call need. */
static void
work_on_files(Call *call, const SfMatch *match)
{
	SfLoad *load = &call->load;
	List *files = files_to_load(match->files);

	/* At commit it would be too late to set a row or a file aside. */
	bool checks_at_once = files != NIL && !load->options.dry_run &&
						  (load->options.skips_files ||
						   (load->options.keeps_rejects && load->options.statement == NULL));

	if (files != NIL && load->options.key != NIL)
		files = files_to_load(sf_order_files(load, match));
	if (files != NIL)
	{
		load->drift = sf_drift_begin(load, match);
		prepare_to_load(load);
	}
	if (checks_at_once)
		sf_set_constraints_immediate(load->target);
	load_files(call, match, files);
	if (checks_at_once)
		sf_defer_constraints_again(load->target);
}

/* Makes one attempt at a Call. */
static void
run_call(void *argument)
{
	Call *call = argument;
	SfLoad *load = &call->load;
	const SfMatch *match;

	SPI_connect();
	call->lasting_context = CurrentMemoryContext;

	/* A call that waited with locks on the tables would keep this one from altering them. */
	if (load->options.on_new_field == SF_NEW_FIELD_ADD)
	{
		table_close(sf_open_load_target(call->target, AccessShareLock), AccessShareLock);
		sf_take_turn(call->target);
	}
	open_tables(call);
	sf_check_drift_options(load);
	sf_check_replace_options(load);
	match = take_files(call);
	give_notices(load);
	if (match != NULL)
		work_on_files(call, match);

	SPI_finish();
	close_tables(load);
}

/* Returns whether an error may come from files that were moved or truncated during the attempt. */
static bool
is_worth_repeating(const Call *call, const ErrorData *error)
{
	ListCell *cell;

	if (error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE)
		return true;
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION)
		return false;
	foreach (cell, call->listing)
		if (!sf_is_as_listed(&call->load, lfirst(cell)))
			return true;
	return false;
}

/*
 * Loads the records of a table's files that the target has not received yet. Nothing can keep a log
 * from being rotated meanwhile, so the work is done in a subtransaction, and again if that spoils
 * it.
 */
Datum
simd_fdw_load(PG_FUNCTION_ARGS)
{
	SfLoadOptions options = sf_parse_load_options(PG_GETARG_JSONB_P(2));
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw call", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer;

	if (!options.dry_run)
		PreventCommandIfReadOnly("simd_fdw_load()");
	if (IsolationUsesXactSnapshot())
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("simd_fdw_load() requires the isolation level READ COMMITTED"),
				 errdetail("An older snapshot could miss what another call has just loaded.")));
	InitMaterializedSRF(fcinfo, 0);

	outer = MemoryContextSwitchTo(context);
	for (int nattempts = 1;; nattempts++)
	{
		Call call = {.fcinfo = fcinfo,
					 .context = context,
					 .source = PG_GETARG_OID(0),
					 .target = PG_GETARG_OID(1),
					 .load.options = options};
		ErrorData *error = sf_attempt(run_call, &call);

		if (error == NULL)
			break;
		if (nattempts == MAX_ATTEMPTS || !is_worth_repeating(&call, error))
			ReThrowError(error);
		tuplestore_clear(((ReturnSetInfo *) fcinfo->resultinfo)->setResult);
		MemoryContextReset(context);
		pg_usleep(nattempts * FIRST_PAUSE_US);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
	return (Datum) 0;
}
