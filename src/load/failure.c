/*
 * failure.c
 *		Lets a file fail without the call, and knows when it is worth another try.
 *
 * A file that has failed keeps its entry, or gets one with nothing loaded. The entry has seen the
 * file, so later calls know it by one stat, and it holds a hash of all else that the outcome
 * depended on. The file is tried again when either differs.
 */
#include "postgres.h"

#include <xxhash.h>

#include "catalog/pg_inherits.h"
#include "commands/defrem.h"
#include "utils/rel.h"

#include "load/attempt.h"
#include "load/load_file.h"

static const SfLoadOutcome failed = {.status = "failed"};

static uint64
hash_string(uint64 hash, const char *string)
{
	return XXH3_64bits_withSeed(string, strlen(string), hash);
}

/* Adds a list of DefElem to a hash, less the options that decide nothing about a file. */
static uint64
hash_options(uint64 hash, List *options)
{
	ListCell *cell;

	foreach (cell, options)
	{
		DefElem *option = lfirst_node(DefElem, cell);

		if (strcmp(option->defname, "dry_run") != 0 && strcmp(option->defname, "max_files") != 0 &&
			strcmp(option->defname, "share") != 0)
			hash = hash_string(hash_string(hash, option->defname), defGetString(option));
	}
	return hash;
}

static uint64
hash_table(uint64 hash, Relation table)
{
	TupleDesc descriptor = RelationGetDescr(table);
	int counts[] = {list_length(RelationGetIndexList(table)),
					list_length(RelationGetFKeyList(table)),
					table->trigdesc != NULL ? table->trigdesc->numtriggers : 0,
					list_length(find_inheritance_children(RelationGetRelid(table), NoLock))};

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);
		int64 facts[] = {column->atttypid, column->atttypmod, column->attnotnull,
						 column->atthasdef};

		hash =
			XXH3_64bits_withSeed(facts, sizeof(facts), hash_string(hash, NameStr(column->attname)));
	}
	for (int i = 0; descriptor->constr != NULL && i < descriptor->constr->num_check; i++)
		hash = hash_string(hash, descriptor->constr->check[i].ccbin);
	return XXH3_64bits_withSeed(counts, sizeof(counts), hash);
}

/* Returns a hash of the call's options, and of the definitions of the source and the target. */
uint64
sf_hash_setup(const SfLoad *load)
{
	const SfOptions *source = load->source_options;
	uint64 hash = hash_options(hash_options(0, load->options.given), source->given);

	for (int i = 0; i < source->ncolumns; i++)
		hash = hash_options(hash, source->columns[i].given);
	return hash_table(hash_table(hash, load->source), load->target);
}

/*
 * Returns whether an error comes from what a file holds. One that any other file would meet too,
 * such as a cancel, a full disk or a missing privilege on a table, does not.
 */
static bool
is_fault_of_file(const SfLoad *load, const SfLoadFile *file, const ErrorData *error)
{
	if (!sf_is_as_listed(load, file->file))
		return false;
	if (error->sqlerrcode == ERRCODE_INSUFFICIENT_PRIVILEGE)
		return sf_test_file(load, file->file) != NULL;
	return sf_is_fault_of_reading(error) ||
		   error->sqlerrcode == ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE ||
		   error->sqlerrcode == ERRCODE_CARDINALITY_VIOLATION ||
		   error->sqlerrcode == ERRCODE_RAISE_EXCEPTION ||
		   ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION;
}

/*
 * Does some work on a file in a subtransaction. Returns NULL, or the error for which the file is to
 * be skipped; its entry is then as it was. Other errors are raised.
 */
ErrorData *
sf_attempt_file(SfLoad *load, SfLoadFile *file, void (*work)(void *argument), void *argument)
{
	SfLedgerEntry before = file->entry != NULL ? *file->entry : (SfLedgerEntry){0};
	ErrorData *error = sf_attempt(work, argument);

	if (error == NULL)
		return NULL;
	load->source_options->root.pinned = NULL;
	if (!sf_survives_files(load) || !is_fault_of_file(load, file, error))
		ReThrowError(error);
	if (file->entry != NULL)
		*file->entry = before;
	return error;
}

/* Tells of a file's error, and notes it in the ledger if that has the columns for it. */
SfLoadOutcome
sf_record_failure(SfLoad *load, SfLoadFile *file, const ErrorData *error)
{
	SfLedgerEntry fresh = {.filename = file->name, .next_line = 1, .has_grown = file->is_log};
	SfLedgerEntry *entry = file->entry;
	ErrorData warning = *error;
	ErrorContextCallback *callbacks = error_context_stack;

	/* The error has its context already. */
	warning.elevel = WARNING;
	error_context_stack = NULL;
	ThrowErrorData(&warning);
	error_context_stack = callbacks;
	if (!load->ledger->is_complete)
		return failed;

	if (entry == NULL && file->named != NULL && file->named->holder == NULL && !file->ends_named)
		entry = file->named;
	else if (entry == NULL)
		entry = &fresh;
	if (file->has_changed)
		entry->state = SF_ENTRY_CHANGED;
	else if (entry->state != SF_ENTRY_COPY && entry->state != SF_ENTRY_CHANGED)
		entry->state = SF_ENTRY_FAILED;

	/* Nothing is known of an unreadable file, and so it must be compared again. */
	if (file->unreadable == NULL)
	{
		entry->has_grown |= entry == file->entry && sf_has_grown(entry, file->file);
		entry->seen = *file->file;
		entry->missing_since = 0;
	}
	entry->error =
		error->detail != NULL ? psprintf("%s: %s", error->message, error->detail) : error->message;
	entry->failed_setup = load->setup;
	sf_ledger_store(load->ledger, entry, 0, 0);
	entry->error = NULL;
	return failed;
}

/* Reports a file that has failed in an earlier call. Only a dry run repeats why. */
SfLoadOutcome
sf_recall_failure(const SfLoad *load, const SfLoadFile *file)
{
	if (load->options.dry_run)
		ereport(WARNING, (errmsg("%s", file->named->error)));
	return failed;
}
