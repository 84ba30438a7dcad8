/*
 * copies.c
 *		Finds the listed files that hold one stream between them. match.h has the model.
 *
 * A stream has two names while it is compressed, copied for copytruncate or mirrored, and for good
 * after gzip -k or ln. A copy under an unrelated name is a new file: two deliveries may be equal.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "load/match.h"

/* How two contents lie to each other. */
typedef struct Overlap
{
	bool is_prefix; /* all of one is the start of the other */
	int order;      /* less than 0 if the first is shorter, and 0 if they are equal */
	int64 nlines;   /* that end in the shorter; only counted as far as a header goes */
	bool ends_line;
	bool is_header; /* the shorter has no record */
} Overlap;

/* Reads two files until they differ or one ends. */
static Overlap
compare_contents(const SfMatch *match, SfLoadFile *first, SfLoadFile *second)
{
	SfContent *a = sf_open_listed(match, first);
	SfContent *b = sf_open_listed(match, second);
	int64 wanted = match->load->header_lines;
	Overlap overlap = {.is_prefix = true};
	size_t len = BLCKSZ;

	for (int64 offset = 0; overlap.is_prefix && len == BLCKSZ; offset += BLCKSZ)
	{
		size_t a_len = sf_content_read(a, offset, a->buffer, BLCKSZ);
		size_t b_len = sf_content_read(b, offset, b->buffer, BLCKSZ);

		len = Min(a_len, b_len);
		overlap.is_prefix = memcmp(a->buffer, b->buffer, len) == 0;
		overlap.order = (int) a_len - (int) b_len;
		for (size_t i = 0; i < len && overlap.nlines <= wanted; i++)
			overlap.nlines += a->buffer[i] == '\n';
		if (len > 0)
			overlap.ends_line = a->buffer[len - 1] == '\n';
	}
	first->is_partial |= a->is_partial;
	second->is_partial |= b->is_partial;

	overlap.is_prefix &= !a->is_partial && !b->is_partial;
	overlap.is_header = overlap.nlines <= wanted && (overlap.order != 0 || overlap.ends_line);
	return overlap;
}

/* Returns how much of a file is dealt with, unless that is only a header. */
static int64
progress_of(const SfLoadFile *file)
{
	return sf_has_history(file) || sf_is_known_copy(file) ? file->entry->loaded.length : 0;
}

/* Notes that one of two files is a copy of the other. order is as in an Overlap. */
static void
note_copy(SfLoadFile *first, SfLoadFile *second, int64 order)
{
	SfLoadFile *copy;
	SfLoadFile *original;

	if (order == 0)
		order = progress_of(first) - progress_of(second);
	if (order == 0)
		order = sf_is_known_copy(second) - sf_is_known_copy(first);
	copy = order < 0 ? first : second;
	original = order < 0 ? second : first;

	if (progress_of(copy) > progress_of(original))
	{
		sf_continue_entry(original, copy->entry);
		copy->is_untouched = false;
	}
	copy->original = original;
}

/* Returns whether two files can be paired at all. A copy has one original, which is no copy. */
static bool
may_be_paired(const SfMatch *match, const SfLoadFile *a, const SfLoadFile *b)
{
	return a != b && a->original == NULL && b->original == NULL && a->file->size > 0 &&
		   b->file->size > 0 && !a->has_changed && !b->has_changed && a->unreadable == NULL &&
		   b->unreadable == NULL && sf_in_same_partition(match, a->name, b->name);
}

/* Returns whether a file has been touched, and no record has been loaded from it. */
static bool
is_undecided(const SfLoadFile *file)
{
	return !file->is_untouched && !sf_has_history(file);
}

/*
 * Compares a file with one that has a later name in its series. Generations of a log may start
 * alike, but an earlier one has records of its own in the ledger, or was last written earlier.
 */
static void
compare_relatives(const SfMatch *match, SfLoadFile *earlier, SfLoadFile *later)
{
	bool is_generation = strcmp(earlier->series.plain, later->series.plain) != 0;
	bool is_older = is_generation && later->file->mtime < earlier->file->mtime;
	Overlap overlap;

	if (!(is_undecided(earlier) || is_undecided(later)) || !may_be_paired(match, earlier, later))
		return;
	if (is_generation && !sf_is_known_copy(earlier) &&
		(sf_has_history(later) || (sf_is_known_copy(later) && later->is_untouched)))
		return;
	if (is_older && later->file->mtime < sf_birth_of(match, earlier))
		return;
	overlap = compare_contents(match, earlier, later);
	if (overlap.is_prefix && overlap.is_header)
		later->may_become_copy |= overlap.order >= 0;
	else if (overlap.is_prefix && (!is_older || overlap.order > 0))
		note_copy(earlier, later, overlap.order);
}

/* Compares each of some files with each of some later ones, which are opened in a context. */
static void
compare_all(const SfMatch *match, List *earlier, List *later, MemoryContext context)
{
	ListCell *first;
	ListCell *second;

	foreach (second, later)
		foreach (first, earlier)
		{
			MemoryContext outer;

			/* Files of one plain name meet from both sides, and once is enough. */
			if (lfirst(first) == lfirst(second))
				break;
			outer = MemoryContextSwitchTo(context);
			compare_relatives(match, lfirst(first), lfirst(second));
			MemoryContextSwitchTo(outer);
			MemoryContextReset(context);
		}
}

/* Pairs the hard links among the files. Writing through one touches all. */
static void
find_links(const SfMatch *match)
{
	SfNameMap *by_identity = sf_name_map_create(list_length(match->touched));
	ListCell *cell;
	ListCell *other;

	foreach (cell, match->touched)
	{
		SfLoadFile *file = lfirst(cell);
		char *key = psprintf(UINT64_FORMAT " " UINT64_FORMAT, file->file->identity.volume,
							 file->file->identity.number);

		CHECK_FOR_INTERRUPTS();
		foreach (other, sf_name_map_get(by_identity, key))
		{
			SfLoadFile *link = lfirst(other);

			if (may_be_paired(match, link, file))
				note_copy(link, file, link->file->size - file->file->size);
		}
		if (file->original == NULL)
			sf_name_map_add(by_identity, key, file);
	}
}

/* Returns whether one of some files has content that is no copy. */
static bool
any_original(List *files)
{
	ListCell *cell;

	foreach (cell, files)
	{
		const SfLoadFile *file = lfirst(cell);

		if (file->file->size > 0 && file->original == NULL && !sf_is_known_copy(file))
			return true;
	}
	return false;
}

/*
 * Returns the files of which one may be a copy by its name. It cannot be one of the live file if
 * another generation has come between them.
 */
static List *
earlier_relatives(const SfMatch *match, const SfSeriesName *name)
{
	List *files = NIL;
	ListCell *cell;

	if (name->generation > 0 && sf_is_live_name_listed(match, name))
		files = list_copy(
			sf_name_map_get(match->by_plain_name, sf_generation_name(name, name->generation - 1)));
	foreach (cell, any_original(files) ? NIL : name->live)
		files = list_concat(files, sf_name_map_get(match->by_plain_name, lfirst(cell)));
	return files;
}

/* Sets the original of each file that is a copy. Files are opened in file_context. */
void
sf_find_copies(SfMatch *match, MemoryContext file_context)
{
	ListCell *cell;

	find_links(match);
	foreach (cell, match->files)
	{
		const SfLoadFile *file = lfirst(cell);
		List *self = sf_name_map_get(match->by_name, file->name);

		CHECK_FOR_INTERRUPTS();
		compare_all(match, sf_name_map_get(match->by_plain_name, file->series.plain), self,
					file_context);
		compare_all(match, earlier_relatives(match, &file->series), self, file_context);
		compare_all(match, self, sf_name_map_get(match->by_name, sf_zip_name(file->name)),
					file_context);
	}
}

/*
 * Returns whether sources with other archive_members have loaded all that this one reads of a zip.
 * It is an error if they have loaded a part of that, since a zip is loaded whole.
 */
bool
sf_is_loaded_by_others(const SfLoadFile *file, SfContent *content)
{
	SfNameMap *loaded = sf_name_map_create(0);
	List *wanted = sf_content_member_names(content, content->members);
	const char *twice = NULL;
	int count = 0;
	ListCell *pattern;
	ListCell *cell;

	foreach (pattern, file->other_members)
		foreach (cell, sf_content_member_names(content, lfirst(pattern)))
			sf_name_map_add(loaded, lfirst(cell), lfirst(pattern));
	foreach (cell, wanted)
		if (sf_name_map_get(loaded, lfirst(cell)) != NIL)
		{
			twice = lfirst(cell);
			count++;
		}
	if (twice != NULL && count < list_length(wanted))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("some members of file \"%s\" have been loaded already", file->name),
						errdetail("Member \"%s\" was loaded with archive_members '%s'.", twice,
								  (char *) linitial(sf_name_map_get(loaded, twice))),
						errhint("Let archive_members match only the others.")));
	return twice != NULL;
}
