/*
 * conflict.c
 *		Decides what it means that a file does not continue the entry of its name.
 *
 * Rotation reuses names all the time, and deletes the oldest content. But a delivery that is sent
 * again with corrections looks much the same, and to load it as new would double its rows. So the
 * other files of the series must show the rotation. match.h has the model.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "load/match.h"

/*
 * Returns whether a log has been emptied in place beside a copy that was made at about the last
 * call. That call may have loaded lines that copytruncate did not copy.
 */
static bool
has_fresh_copy(const SfMatch *match, SfNameMap *by_live, const SfLoadFile *file)
{
	const SfFile *seen = &file->named->seen;
	ListCell *cell;

	foreach (cell, sf_same_identity(seen, file->file) ? sf_name_map_get(by_live, file->name) : NIL)
	{
		const SfLoadFile *member = lfirst(cell);

		if (member->series.live != NIL && sf_is_known_copy(member) &&
			member->file->mtime >= seen->mtime - match->load->options.settle_time)
			return true;
	}
	return false;
}

/*
 * Returns whether a member of a file's series may hold another generation than at the last call. It
 * does not if it was both made and written after that file, which is live: it is then a delivery.
 */
static bool
is_renewed(const SfMatch *match, SfLoadFile *member, const SfLoadFile *file)
{
	if (member->is_untouched || sf_is_rotated(member))
		return !member->is_untouched;
	return !sf_has_history(member) && !(file->series.live == NIL && file->file->size > 0 &&
										member->file->mtime > file->file->mtime &&
										sf_birth_of(match, member) > file->file->ctime);
}

/*
 * Returns whether a log's series still has a loaded file, and also an unknown one. Rotation deletes
 * the oldest first, so the unknown one may well be the log, edited before it was rotated.
 */
static bool
has_gap(SfNameMap *by_live, const SfLoadFile *file)
{
	bool any_loaded = false;
	bool any_unknown = false;
	ListCell *cell;

	foreach (cell, sf_name_map_get(by_live, file->name))
	{
		const SfLoadFile *member = lfirst(cell);

		any_loaded |= sf_has_history(member);
		any_unknown |= member->series.live != NIL && member->entry == NULL &&
					   member->original == NULL && member->file->size > 0;
	}
	return any_loaded && any_unknown;
}

/*
 * Returns whether rotation explains why the content of a file's name is nowhere. Deliveries have
 * numbers and dates too, so the series must be known as a log's. by_live has the files under their
 * own plain names and their live names.
 */
static bool
was_rotated_away(const SfMatch *match, SfNameMap *by_live, const SfLoadFile *file)
{
	bool is_numbered = file->series.generation >= 0;
	bool is_log = file->named->has_grown || file->named->was_rotated ||
				  (is_numbered && sf_is_live_name_listed(match, &file->series));
	List *names = is_numbered ? file->series.live : list_make1(unconstify(char *, file->name));
	int ndated = 0;
	ListCell *name;
	ListCell *cell;

	/* The content may still be there, in an edited form. */
	if (file->named->state != SF_ENTRY_CHANGED &&
		(file->named->is_altered || has_gap(by_live, file)))
		return false;

	/* Rotation never gives a name to older content, but a restore does. */
	if (file->file->size > 0 && file->file->mtime < file->named->seen.mtime &&
		!sf_is_interrupted(file->file))
		return false;

	/* A generation that had been missing was deleted as the oldest. */
	if (is_numbered && is_log && file->named->missing_since != 0)
		return true;
	foreach (name, names)
		foreach (cell, sf_name_map_get(by_live, lfirst(name)))
		{
			SfLoadFile *member = lfirst(cell);

			if (member == file || (!is_numbered && member->series.live == NIL) ||
				!is_renewed(match, member, file))
				continue;
			if (is_log || sf_is_rotated(member))
				return true;

			/* Beside a live name, a new number shows rotation. One new date may be a delivery. */
			if (!is_numbered && (member->series.generation >= 0 || ++ndated > 1))
				return true;
		}
	return false;
}

/* Returns a hash table of the files under their plain names and their live names. */
static SfNameMap *
index_by_live_name(const SfMatch *match)
{
	SfNameMap *by_live = sf_name_map_create(list_length(match->files));
	ListCell *cell;
	ListCell *name;

	foreach (cell, match->files)
	{
		SfLoadFile *file = lfirst(cell);

		sf_name_map_add(by_live, file->series.plain, file);
		foreach (name, file->series.live)
			sf_name_map_add(by_live, lfirst(name), file);
	}
	return by_live;
}

/* Decides about a file that is new but for its name, whose entry no other file continues. */
static void
judge_reused_name(const SfMatch *match, SfNameMap *by_live, SfLoadFile *file)
{
	const SfLedgerEntry *named = file->named;

	if (!named->has_records || named->is_found || has_fresh_copy(match, by_live, file))
		file->ends_named = true;
	else if (was_rotated_away(match, by_live, file))
	{
		file->ends_named = true;
		file->has_lost_named = file->series.live == NIL;
	}
	else if (file->series.generation >= 0 && sf_is_fresh(match->load, file->file) &&
			 (file->file->size == 0 || file->may_become_copy))
		file->is_partial = true;
	else
		file->has_changed = true;
}

/* Finds the files that have changed, and the entries that give up their names. */
void
sf_judge_reused_names(const SfMatch *match)
{
	SfNameMap *by_live = index_by_live_name(match);
	ListCell *cell;

	foreach (cell, match->files)
	{
		SfLoadFile *file = lfirst(cell);
		const SfLedgerEntry *named = file->named;

		CHECK_FOR_INTERRUPTS();
		if (named == NULL || named == file->entry || file->has_changed)
			continue;
		if (named->holder == NULL && (file->entry != NULL || file->original != NULL))
			file->ends_named = true;
		else if (named->holder == NULL && !file->is_partial)
			judge_reused_name(match, by_live, file);
		file->is_log = !file->has_changed && file->series.live == NIL &&
					   (named->has_grown ||
						(named->holder != NULL && sf_has_grown(named, named->holder->file)));
	}
}
