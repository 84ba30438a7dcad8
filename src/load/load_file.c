/*
 * load_file.c
 *		Loads what is new in one file, and brings its entry up to date.
 *
 * The file is opened once, and the scan reads through that descriptor and only as far as the file
 * went when it was listed. So the rows and the fingerprint are of the same bytes, whatever is
 * appended or renamed meanwhile.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "common/printable.h"
#include "load/load_file.h"
#include "load/load_rejects.h"
#include "load/load_rows.h"
#include "load/load_statement.h"

static const SfLoadOutcome nothing = {0};
static const SfLoadOutcome waiting = {.status = "waiting", .is_waiting = true};
static const SfLoadOutcome skipped = {.status = "skipped"};

/* Stores that an entry has lost its name. */
static void
record_replaced(SfLoad *load, SfLedgerEntry *entry)
{
	entry->state = SF_ENTRY_REPLACED;
	sf_ledger_store(load->ledger, entry, 0, 0);
}

/*
 * Gives entries the names under which they were found. This is done for all files before any is
 * loaded, because max_files may stop the call halfway through a chain of renames.
 */
void
sf_record_rotations(SfLoad *load, List *files)
{
	ListCell *cell;

	foreach (cell, files)
	{
		SfLoadFile *file = lfirst(cell);

		if (!sf_is_rotated(file))
			continue;
		if (sf_displaces_entry(file))
			record_replaced(load, file->named);
		file->entry->filename = file->name;
		file->entry->state = SF_ENTRY_LOADED;
		file->entry->was_rotated = true;
		file->entry->seen = (SfFile){0};
		sf_ledger_store(load->ledger, file->entry, 0, 0);
	}
}

/* Returns whether a file has the name of an entry, but not the content that was loaded. */
static bool
has_changed(const SfLoadFile *file)
{
	return file->entry == NULL && sf_displaces_entry(file) && !file->is_partial;
}

/* Raises the error of on_change 'error'. */
static void
refuse_change(const SfLoadFile *file, const char *detail)
{
	ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("file \"%s\" has changed since it was loaded", file->name),
					errdetail("%s", detail),
					errhint("Set on_change to 'reload' or 'skip'. If the file was rotated, let the "
							"source's pattern match its new name too.")));
}

/* Under on_change 'error', fails before any work is done that would be rolled back. */
void
sf_refuse_changed_files(const SfLoad *load, List *files)
{
	ListCell *cell;

	foreach (cell, files)
	{
		const SfLoadFile *file = lfirst(cell);

		if (load->options.on_change == SF_ON_CHANGE_ERROR && has_changed(file))
			refuse_change(
				file,
				psprintf(
					"Neither it nor any other file starts with the %lld bytes that were loaded.",
					(long long) file->named->loaded.length));
	}
}

/* Returns whether there is nothing to do or to say about a file. */
bool
sf_is_up_to_date(const SfLoadFile *file)
{
	return file->is_untouched && file->entry != NULL && file->entry->state == SF_ENTRY_LOADED;
}

/* Returns whether a plain file's last record is to be taken as whole even without a line end. */
static bool
is_finished(const SfLoad *load, const SfFile *file, const SfLedgerEntry *entry)
{
	return sf_file_modified(file) < load->options.settled_before &&
		   (!load->skips_unfinished || load->options.settle_time_given || entry->was_rotated);
}

static bool
is_line_break(char c)
{
	return c == '\n' || c == '\r';
}

/*
 * Finds where the new records of a file that has grown begin. If the last one loaded had no line
 * end, the new bytes must start with it. Returns false if they continue that record instead.
 */
static bool
find_start(SfContent *content, const SfLedgerEntry *entry, SfPosition *start)
{
	int64 length = entry->loaded.length;
	size_t before = Min(length, 2);
	char around[4] = {0};

	*start = (SfPosition){length, Max(entry->next_line, 1)};
	if (entry->next_line == 1 || length == 0)
		return true;
	sf_content_read(content, length - (int64) before, around + 2 - before, before + 2);

	if (around[1] != '\n' && around[2] == '\n')
		start->offset += 1;
	else if (!is_line_break(around[1]) && around[2] == '\r' && around[3] == '\n')
		start->offset += 2;

	/* In UTF-16LE a zero byte follows the line break. */
	if (around[1] == '\0' && is_line_break(around[0]))
		start->offset = length;
	return entry->next_line > 0 &&
		   (start->offset > length || is_line_break(around[around[1] == '\0' ? 0 : 1]));
}

/* Runs the statement on a part, and counts the rows that went to the target and to the rejects. */
static void
load_part(SfLoad *load, const SfLoadFile *file, SfFilePart *part, SfLoadOutcome *outcome)
{
	if (load->rejects != NULL)
		sf_rejects_begin_file(load->rejects, file->name);
	outcome->nloaded = load->inserter != NULL ? sf_insert_good_rows(load->inserter, part)
											  : sf_statement_load(load, part);
	if (load->rejects != NULL)
		outcome->nrejected = sf_rejects_end_file(load->rejects);

	if (part->end.line == 0 && !part->is_filtered_out)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("statement did not read \"%s\" to its end",
							   RelationGetRelationName(load->source)),
						errdetail("The records that it left would count as loaded."),
						errhint("Remove any LIMIT, and check for a join with an empty table.")));
	if (part->end.offset < 0 && part->left_unfinished)
		ereport(
			ERROR,
			(errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
			 errmsg("file \"%s\" is unfinished, and can only be loaded whole", file->name),
			 errhint(
				 "Write such files under another name, and rename them when they are complete.")));
}

/* Reads a file through its open descriptor from a position on. */
static SfFilePart
read_from(SfLoad *load, const SfLoadFile *file, SfContent *content, SfPosition start, bool finished,
		  SfLoadOutcome *outcome)
{
	SfOptions *options = load->source_options;
	SfFilePart part = {.file = file->file, .start = start};

	options->root.pinned = content->source;
	options->unfinished_line = finished ? SF_UNFINISHED_READ : SF_UNFINISHED_SKIP;
	load_part(load, file, &part, outcome);
	options->root.pinned = NULL;
	return part;
}

/* An SfFaultHandler that leaves the reporting of all faults to the real scan. */
static void
pass_over_fault(void *argument, const SfFault *fault)
{
	if (!sf_fault_is_warning(fault->kind) &&
		(fault->in_header || !sf_fault_is_skippable(fault->kind)))
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg("%s", fault->message)));
}

/* Reads a file to its end if its format cannot start in the middle, and returns the reader. */
static const SfReader *
read_ahead(const SfOptions *options, const char *path)
{
	SfReader *reader = sf_reader_create(options, pass_over_fault, NULL);

	reader->tracks_end = true;
	sf_reader_open(reader, path);
	while (reader->sequential && sf_reader_next(reader))
		CHECK_FOR_INTERRUPTS();
	sf_reader_close(reader);
	return reader;
}

/*
 * Returns whether a file breaks off and cannot be continued from there, as a JSON array cannot.
 * None of its rows may then be loaded yet. The reader holds nothing that the file's context does
 * not free.
 */
static bool
must_wait_whole(const SfLoad *load, const SfLoadFile *file, const SfContent *content)
{
	MemoryContext context = CurrentMemoryContext;
	SfOptions *options = palloc(sizeof(SfOptions));
	volatile bool waits = false;

	*options = *load->source_options;
	options->root.pinned = content->source;
	options->unfinished_line = SF_UNFINISHED_SKIP;
	PG_TRY();
	{
		const SfReader *reader = read_ahead(options, file->file->path);

		waits = reader->left_unfinished && reader->sequential && reader->end.offset < 0;
	}
	PG_CATCH();
	{
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
	}
	PG_END_TRY();
	return waits;
}

/* Raises an error if a file no longer holds what it did, as when it is truncated and regrows. */
static void
check_not_rewritten(const SfLoadFile *file, SfContent *content, const SfFingerprint *part)
{
	if (!content->is_compressed && !sf_content_has_ends_of(content, part))
		ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
						errmsg("file \"%s\" was rewritten during the load", file->name),
						errhint("Nothing has been loaded. Call simd_fdw_load again.")));
}

/*
 * Warns if a file goes on after the line \. at which its rows have ended. No scan reads such
 * records, so they would never be loaded. Zero bytes are passed over for the sake of UTF-16.
 */
static void
warn_of_data_after_marker(const SfLoadFile *file, SfContent *content, SfPosition end)
{
	char rest[256];
	size_t got = sf_content_read(content, end.offset, rest, sizeof(rest) - 1);
	size_t len = 0;

	for (size_t i = 0; i < got; i++)
		if (rest[i] != '\0')
			rest[len++] = rest[i];
	rest[len] = '\0';
	if (strncmp(rest, "\\.", 2) == 0 && is_line_break(rest[2]) &&
		2 + strspn(rest + 2, "\r\n") < len)
		ereport(WARNING, (errmsg("data after the end-of-copy marker of file \"%s\" is not loaded",
								 sf_printable(file->file->path)),
						  errdetail("The marker \\. is on line %lld.", (long long) end.line),
						  errhint("To read past such lines, set comment '\\.' on the source, "
								  "and touch the file.")));
}

/*
 * Loads the records from a position on, and moves the entry past them. all describes the whole
 * content if that is compressed, and otherwise its first block. Returns false if the statement's
 * conditions leave the file out.
 */
static bool
advance(SfLoad *load, const SfLoadFile *file, SfContent *content, SfPosition start,
		const SfFingerprint *all, SfLedgerEntry *entry, SfLoadOutcome *outcome)
{
	bool finished =
		content->is_compressed || content->is_zip || is_finished(load, file->file, entry);
	SfFilePart part = read_from(load, file, content, start, finished, outcome);
	int64 before = entry->loaded.length;
	int64 end = part.end.offset >= 0 ? part.end.offset : PG_INT64_MAX;

	if (part.is_filtered_out)
		return false;
	check_not_rewritten(file, content, &entry->loaded);
	if (content->is_compressed && end >= all->length)
		entry->loaded = *all;
	else if (end > before)
		entry->loaded = sf_extend_fingerprint(content, entry->loaded, end);
	check_not_rewritten(file, content, all);

	if (load->source_options->format == SF_FORMAT_TEXT && part.end.offset >= 0)
		warn_of_data_after_marker(file, content, part.end);
	if (end >= before)
		entry->next_line = part.end.offset >= 0 ? part.end.line : 0;
	outcome->is_waiting = part.left_unfinished;
	outcome->has_advanced = entry->loaded.length > before;
	return true;
}

/* Stores what has been seen and loaded of a file. */
static void
record(SfLoad *load, const SfLoadFile *file, SfLedgerEntry *entry, SfEntryState state,
	   const SfLoadOutcome *outcome)
{
	entry->state = state;
	entry->seen = *file->file;
	sf_ledger_store(load->ledger, entry, outcome->nloaded, outcome->nrejected);
}

/* Follows on_change 'skip'. Remembering the file spares the next call from reading it. */
static SfLoadOutcome
skip_changed(SfLoad *load, const SfLoadFile *file, SfLedgerEntry *entry)
{
	if (entry->state != SF_ENTRY_CHANGED || !sf_entry_has_seen(entry, file->file))
		record(load, file, entry, SF_ENTRY_CHANGED, &skipped);
	return skipped;
}

/* Returns the status of a file that was read to its end, or NULL. changed is as in load_content. */
static const char *
status_of(const SfLoadFile *file, const SfLedgerEntry *changed, int64 start, bool has_advanced)
{
	if (changed != NULL)
		return "reloaded";
	if (sf_is_rotated(file))
		return "rotated";
	if (file->entry == NULL)
		return "loaded";
	if (!has_advanced)
		return NULL;
	return start > 0 ? "appended" : "loaded";
}

/* Loads the new records of an open file. changed is the entry that the file replaces, or NULL. */
static SfLoadOutcome
load_content(SfLoad *load, const SfLoadFile *file, SfContent *content, SfLedgerEntry *changed)
{
	SfLedgerEntry fresh = {.filename = file->name, .next_line = 1};
	SfLedgerEntry *entry = file->entry != NULL ? file->entry : &fresh;
	SfFingerprint all = sf_extend_fingerprint(
		content, (SfFingerprint){0}, content->is_compressed ? PG_INT64_MAX : SF_FINGERPRINT_BLOCK);
	bool has_more = (content->is_compressed ? all.length : file->file->size) > entry->loaded.length;
	SfLoadOutcome outcome = nothing;
	SfPosition start = {0, 1};

	if (content->is_partial)
		return waiting;
	if (!content->is_settled && entry->loaded.length == 0 &&
		!sf_format_of(load->source_options)->delimited && must_wait_whole(load, file, content))
		return waiting;
	if (has_more && !find_start(content, entry, &start))
	{
		if (load->options.on_change == SF_ON_CHANGE_ERROR)
			refuse_change(
				file,
				"It was loaded as a finished file, and the new bytes do not start a new record.");
		if (load->options.on_change == SF_ON_CHANGE_SKIP)
			return skip_changed(load, file, entry);
		changed = entry;
		entry = &fresh;
		start = (SfPosition){0, 1};
	}
	if (has_more && !advance(load, file, content, start, &all, entry, &outcome))
		return skipped;

	if (changed != NULL)
		record_replaced(load, changed);
	record(load, file, entry, outcome.is_waiting ? SF_ENTRY_WAITING : SF_ENTRY_LOADED, &outcome);
	outcome.status = outcome.is_waiting
						 ? waiting.status
						 : status_of(file, changed, start.offset, outcome.has_advanced);
	return outcome;
}

/* Loads what is new in a file that is not up to date. The current memory context closes it. */
SfLoadOutcome
sf_load_file(SfLoad *load, SfLoadFile *file)
{
	SfContent *content;

	if (file->is_partial ||
		(file->is_untouched && file->entry != NULL && !is_finished(load, file->file, file->entry)))
		return waiting;
	if (has_changed(file) && load->options.on_change == SF_ON_CHANGE_SKIP)
		return skip_changed(load, file, file->named);

	/* A file that has moved since it was listed is the next call's. */
	content =
		sf_content_open(&load->source_options->root, file->file, load->options.settled_before);
	if (content == NULL)
		return nothing;
	return load_content(load, file, content, has_changed(file) ? file->named : NULL);
}
