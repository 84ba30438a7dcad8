/*
 * load_file.c
 *		Loads what is new in one file, and brings its entry up to date.
 *
 * The file is opened once, and the scan reads through that source and only as far as the file
 * went when it was listed. So the rows and the fingerprint are of the same bytes, whatever is
 * appended or renamed meanwhile.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/rel.h"

#include "input/input.h"
#include "load/attempt.h"
#include "load/load_file.h"
#include "load/load_rejects.h"
#include "load/load_statement.h"
#include "load/match.h"

static const SfLoadOutcome nothing = {0};
static const SfLoadOutcome waiting = {.status = "waiting", .is_waiting = true};
static const SfLoadOutcome skipped = {.status = "skipped"};

/* A reading of a part that only looks for its end. */
typedef struct ReadAhead
{
	SfOptions options;
	const SfFilePart *part;
	bool needs_all; /* even if the format can stop anywhere */
	bool breaks_off;
} ReadAhead;

/* Raises the error of on_change 'error'. */
static void
refuse_change(const SfLoadFile *file, const char *detail)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("file \"%s\" has changed since it was loaded", file->name), errdetail("%s", detail),
		 errhint("Set on_change to 'replace', 'reload' or 'skip'. If the file was rotated, let the "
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

		if (load->options.on_change == SF_ON_CHANGE_ERROR && file->has_changed)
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
	return file->is_untouched && file->entry != NULL && file->original == NULL &&
		   file->entry->error == NULL &&
		   (file->entry->state == SF_ENTRY_LOADED || file->entry->state == SF_ENTRY_COPY);
}

/*
 * Returns whether a plain file's last record is to be taken as whole even without a line end. The
 * writer of a log may pause for any time in the middle of a line, but it is done with a rotated
 * one.
 */
static bool
is_finished(const SfLoad *load, const SfLoadFile *file, const SfLedgerEntry *entry)
{
	if (load->options.settle_time == 0)
		return true;
	if (!sf_is_settled(load, file->file))
		return sf_is_interrupted(file->file) && file->was_renamed;
	return entry->was_rotated ||
		   (!entry->has_grown && (!load->skips_unfinished || load->options.settle_time_given));
}

/*
 * Returns whether a download has left a page of markup. It is no title that a header will follow.
 */
static bool
is_web_page(SfContent *content)
{
	char start[64] = {0};
	const char *tag;

	sf_content_read(content, 0, start, sizeof(start) - 1);
	tag = start + strspn(start, " \t\r\n");
	return pg_strncasecmp(tag, "<html", 5) == 0 || pg_strncasecmp(tag, "<!doctype", 9) == 0 ||
		   pg_strncasecmp(tag, "<?xml", 5) == 0;
}

/*
 * Returns whether a file fails if it has no record for a bad reason. Otherwise a failed download
 * would count as loaded, or as a correction that withdraws every row.
 */
static bool
must_be_sound(const SfLoad *load, const SfLoadFile *file)
{
	return load->options.skips_files || file->is_replacing;
}

/* Raises an error if a file has given no record because all are bad, or it is no data at all. */
static void
check_is_sound(const SfLoad *load, const SfLoadFile *file, SfContent *content,
			   const SfLoadOutcome *outcome)
{
	if (outcome->nrejected > 0)
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("every record of file \"%s\" was rejected", file->name),
						errdetail("The first is %s.", load->rejects->first)));
	if (is_web_page(content))
		ereport(ERROR, (errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
						errmsg("file \"%s\" is HTML or XML, and has no records", file->name),
						errhint("Fetch it again, or remove it.")));
}

/* Runs the statement on a part, and counts the rows that went to the target and to the rejects. */
static void
load_part(SfLoad *load, const SfLoadFile *file, SfContent *content, SfFilePart *part,
		  SfLoadOutcome *outcome)
{
	if (load->rejects != NULL)
		sf_rejects_begin_file(load->rejects, file->name);
	outcome->nloaded = load->inserter != NULL ? sf_insert_good_rows(load->inserter, file, part)
											  : sf_statement_load(load, part);
	if (load->rejects != NULL)
		outcome->nrejected = sf_rejects_end_file(load->rejects);

	if (must_be_sound(load, file) && !part->has_good_record && part->start.offset == 0 &&
		part->end.line != 0)
		check_is_sound(load, file, content, outcome);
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

/* Reads a part of a file through its open source. */
static void
read_part(SfLoad *load, const SfLoadFile *file, SfContent *content, SfFilePart *part,
		  SfLedgerEntry *entry, SfLoadOutcome *outcome)
{
	bool finished = content->is_compressed || content->is_zip || is_finished(load, file, entry) ||
					is_web_page(content);
	SfOptions *options = load->source_options;

	options->root.pinned = content->source;
	options->unfinished_line = finished ? SF_UNFINISHED_READ : SF_UNFINISHED_SKIP;
	if (load->drift != NULL)
		outcome->lacking_columns = sf_check_fields(load, part, entry);
	if (outcome->lacking_columns == NIL && file->is_replacing)
		sf_delete_rows_of(load, file, part);
	if (outcome->lacking_columns == NIL)
		load_part(load, file, content, part, outcome);
	options->root.pinned = NULL;
}

/* Carries out a ReadAhead. */
static void
read_ahead(void *argument)
{
	ReadAhead *ahead = argument;
	SfReader *reader = sf_reader_create(&ahead->options, sf_pass_over_fault, NULL);

	reader->tracks_end = true;
	reader->hole = ahead->part->hole;
	reader->start = ahead->part->start;
	sf_reader_open(reader, ahead->part->file->path);
	while ((ahead->needs_all || reader->sequential) && sf_reader_next(reader))
		CHECK_FOR_INTERRUPTS();
	sf_reader_close(reader);
	ahead->breaks_off = reader->left_unfinished &&
						(ahead->needs_all || (reader->sequential && reader->end.offset < 0));
}

/*
 * Returns whether a part breaks off and cannot be continued from there, as a JSON array cannot.
 * None of its rows may then be loaded yet. Nor may half a correction withdraw the rows that it has
 * not come to. The real scan reports any other fault.
 */
static bool
must_wait_whole(const SfLoad *load, const SfLoadFile *file, SfContent *content,
				const SfFilePart *part)
{
	ReadAhead ahead = {
		.options = *load->source_options, .part = part, .needs_all = file->is_replacing};
	ErrorData *error;

	if (content->is_settled || is_web_page(content) ||
		(!ahead.needs_all && ahead.options.format != SF_FORMAT_JSON &&
		 ahead.options.format != SF_FORMAT_BINARY))
		return false;
	ahead.options.root.pinned = content->source;
	ahead.options.unfinished_line = SF_UNFINISHED_SKIP;
	error = sf_attempt(read_ahead, &ahead);
	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
		ReThrowError(error);
	return ahead.breaks_off;
}

/* Raises an error if a file no longer holds what it did, as when it is truncated and regrows. */
static void
check_not_rewritten(const SfLoadFile *file, SfContent *content, const SfFingerprint *part)
{
	if (!content->is_compressed && !sf_content_has_ends_of(content, part))
		sf_refuse_restless_file(file->name);
}

/*
 * Loads the records of a part, and moves the entry past them. all describes the whole content if
 * that is compressed, and otherwise its first block. Returns false if the statement's conditions
 * leave the file out, or if columns must be added first.
 */
static bool
advance(SfLoad *load, const SfLoadFile *file, SfContent *content, SfFilePart *part,
		const SfFingerprint *all, SfLedgerEntry *entry, SfLoadOutcome *outcome)
{
	int64 before = entry->loaded.length;
	int64 end;

	read_part(load, file, content, part, entry, outcome);
	if (part->is_filtered_out || outcome->lacking_columns != NIL)
		return false;
	end = part->end.offset >= 0 ? part->end.offset : PG_INT64_MAX;
	check_not_rewritten(file, content, &entry->loaded);
	if (content->is_compressed && end >= all->length)
		entry->loaded = *all;
	else if (end > before)
		entry->loaded = sf_extend_fingerprint(content, entry->loaded, end);
	check_not_rewritten(file, content, all);

	if (end >= before)
		entry->next_line = part->end.offset >= 0 ? part->end.line : 0;
	outcome->is_waiting = part->left_unfinished;
	outcome->has_advanced = entry->loaded.length > before;
	return true;
}

/* Stores what has been seen and loaded of a file. */
static void
record(SfLoad *load, SfLoadFile *file, SfLedgerEntry *entry, SfEntryState state,
	   const SfLoadOutcome *outcome)
{
	entry->state = state;
	entry->seen = *file->file;
	entry->missing_since = 0;
	entry->error = NULL;
	sf_ledger_store(load->ledger, entry, outcome->nloaded, outcome->nrejected);
	if (entry->new_names != NIL)
		sf_accept_fields(load, entry);
	if (state != SF_ENTRY_CHANGED)
		file->loaded_bytes = state == SF_ENTRY_WAITING ? entry->loaded.length : PG_INT64_MAX;
}

/* Follows on_change 'skip'. Remembering the file spares the next call from reading it. */
static SfLoadOutcome
skip_changed(SfLoad *load, SfLoadFile *file, SfLedgerEntry *entry)
{
	if (entry->state != SF_ENTRY_CHANGED || entry->error != NULL ||
		!sf_entry_has_seen(entry, file->file))
		record(load, file, entry, SF_ENTRY_CHANGED, &skipped);
	return skipped;
}

/*
 * Gives a copy an entry for as much of it as has been loaded from elsewhere. If that is not all,
 * the entry has not seen it, so that it is looked at again: the original may yet be deleted.
 */
static SfLoadOutcome
record_copy(SfLoad *load, SfLoadFile *file, SfContent *content, int64 limit)
{
	SfLedgerEntry fresh = {.filename = file->name};
	SfLedgerEntry *entry = file->entry != NULL ? file->entry : &fresh;
	bool is_all;
	char byte;

	if (limit > entry->loaded.length)
		entry->loaded = sf_extend_fingerprint(content, entry->loaded, limit);
	is_all = sf_content_read(content, entry->loaded.length, &byte, 1) == 0;
	file->loaded_bytes = entry->loaded.length;

	entry->state = SF_ENTRY_COPY;
	entry->error = NULL;
	entry->next_line = 0;
	entry->missing_since = 0;
	entry->seen = *file->file;
	if (!is_all)
		sf_entry_see_unread(entry, file->file);
	if (content->is_zip)
		entry->members = load->ledger->members;
	sf_ledger_store(load->ledger, entry, 0, 0);
	return is_all && !sf_is_fresh(load, file->file) ? skipped : waiting;
}

/* Returns the status of a file that was read to its end, or NULL. changed is as in load_content. */
static const char *
status_of(const SfLoadFile *file, const SfLedgerEntry *changed, int64 start, bool has_advanced)
{
	if (changed != NULL)
		return file->is_replacing ? "replaced" : "reloaded";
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
load_content(SfLoad *load, SfLoadFile *file, SfContent *content, SfLedgerEntry *changed)
{
	const SfOptions *options = load->source_options;
	SfLedgerEntry fresh = {.filename = file->name, .next_line = 1, .has_grown = file->is_log};
	SfLedgerEntry *entry = file->entry != NULL ? file->entry : &fresh;
	SfFingerprint all = sf_extend_fingerprint(
		content, (SfFingerprint){0}, content->is_compressed ? PG_INT64_MAX : SF_FINGERPRINT_BLOCK);
	bool has_more = sf_has_more(options, content,
								content->is_compressed ? all.length : file->file->size, entry);
	SfLoadOutcome outcome = nothing;
	SfFilePart part = {.file = file->file, .start = {0, 1}};
	SfEntryState state =
		entry->state == SF_ENTRY_COPY && !has_more ? SF_ENTRY_COPY : SF_ENTRY_LOADED;

	if (content->is_partial)
		return waiting;
	if (has_more && !sf_find_start(options, content, entry, &part.start))
	{
		if (load->options.on_change == SF_ON_CHANGE_ERROR)
			refuse_change(
				file,
				"It was loaded as a finished file, and the new bytes do not start a new record.");
		if (load->options.on_change == SF_ON_CHANGE_SKIP)
			return skip_changed(load, file, entry);
		changed = entry;
		entry = &fresh;
		part.start = (SfPosition){0, 1};
	}
	entry->has_grown |= sf_has_grown(entry, file->file);
	file->is_replacing = changed != NULL && load->options.on_change == SF_ON_CHANGE_REPLACE;
	if (must_be_sound(load, file) && file->file->size == 0 &&
		sf_plain_name(file->name) != file->name)
	{
		if (!content->is_settled)
			return waiting;
		sf_check_not_empty(content->source);
	}
	if (has_more)
	{
		part.hole = sf_find_hole(options, content);
		if (part.start.offset <= part.hole)
			part.start = (SfPosition){0, 1};
		if (must_wait_whole(load, file, content, &part))
			return waiting;
		if (!advance(load, file, content, &part, &all, entry, &outcome))
			return outcome.lacking_columns != NIL ? outcome : skipped;
		entry->members = content->is_zip ? load->ledger->members : NULL;
	}
	else if (file->is_replacing && !content->is_settled)
		return waiting;
	else if (file->is_replacing)
		sf_delete_rows_of(load, file, NULL);

	if (file->is_replacing)
	{
		/* Nothing is left of the old content, so its entry is the new one's. */
		sf_ledger_start_over(load->ledger, changed);
		entry->id = changed->id;
		entry->is_stored = true;
	}
	else if (changed != NULL)
		sf_record_replaced(load, changed);
	record(load, file, entry, outcome.is_waiting ? SF_ENTRY_WAITING : state, &outcome);
	outcome.status = outcome.is_waiting
						 ? waiting.status
						 : status_of(file, changed, part.start.offset, outcome.has_advanced);
	return outcome;
}

/* Loads what is new in a file that is not up to date. The current memory context closes it. */
SfLoadOutcome
sf_load_file(SfLoad *load, SfLoadFile *file)
{
	SfContent *content;

	if (file->unreadable != NULL)
		ReThrowError(file->unreadable);
	sf_refuse_changed_files(load, list_make1(file));
	if (file->is_partial || (file->is_untouched && file->entry != NULL && file->original == NULL &&
							 !is_finished(load, file, file->entry)))
		return waiting;
	if (file->has_changed && load->options.on_change == SF_ON_CHANGE_SKIP)
		return skip_changed(load, file, file->named);

	/* A file that has moved since it was listed is the next call's. */
	content = sf_content_open(load, file->file);
	if (content == NULL)
		return nothing;
	if (content->is_partial)
		return waiting;
	if (file->original != NULL)
		return record_copy(load, file, content, file->original->loaded_bytes);
	if (file->named == NULL && file->other_members != NIL && content->is_zip &&
		sf_is_loaded_by_others(file, content))
		return record_copy(load, file, content, PG_INT64_MAX);
	return load_content(load, file, content, file->has_changed ? file->named : NULL);
}
