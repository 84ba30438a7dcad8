/*
 * listed_file.h
 *		The files of one call, and what is known of each. match.h tells how that is found out.
 */
#ifndef SF_LOAD_LISTED_FILE_H
#define SF_LOAD_LISTED_FILE_H

#include "load/ledger.h"
#include "load/name_map.h"
#include "store/series.h"

/* A listed file, and what is known of it. */
typedef struct SfLoadFile
{
	SfFile *file;
	const char *name;            /* the full path, as it is shown and as the ledger has it */
	SfLedgerEntry *named;        /* the entry that has this name, or NULL */
	SfLedgerEntry *entry;        /* the entry that the file continues, or NULL */
	struct SfLoadFile *original; /* the file of which it is a copy, or NULL */
	List *other_members;         /* the archive_members that other sources have loaded from it */
	bool is_untouched;           /* it is just as named has seen it */
	bool is_partial;             /* it cannot be judged before more of it has been written */
	bool has_changed;            /* it is in conflict with named */
	bool ends_named;             /* named has no file any more, and gives up the name */
	bool has_lost_named;         /* it does so with records that may not all have been loaded */
	bool is_log;                 /* it has taken the place of a file that was seen to grow */
	bool is_replacing;           /* the rows that it had given are being deleted */
	bool was_renamed;            /* since the last call, and is otherwise the same file */
	ErrorData *unreadable;       /* why it cannot be compared with anything, or NULL */

	/* For the steps of matching. */
	SfSeriesName series;
	List *candidates;     /* of SfCandidate */
	bool may_become_copy; /* it starts like an earlier relative, but has no record yet */

	/* Under key; see file_order.c. */
	const char *order_name;
	bool is_generation; /* of a rotated series */
	int order_index;

	/* For its copies: how much is dealt with, by this call or before it. PG_INT64_MAX for all. */
	int64 loaded_bytes;
} SfLoadFile;

/* The files of one call. */
typedef struct SfMatch
{
	const SfLoad *load;
	List *files;      /* of SfLoadFile, in the order of their names */
	List *touched;    /* those that are new or not as their entries saw them */
	bool any_missing; /* an entry's file has left the listing since the last call */
	SfNameMap *by_name;
	SfNameMap *by_plain_name; /* like each file's series, only if there is something to do */
} SfMatch;

/* listed_file.c */
extern const char *sf_listed_name(const SfLoad *load, const SfFile *file);
extern List *sf_listed_names(const SfMatch *match);
extern SfContent *sf_open_listed(const SfMatch *match, const SfLoadFile *file);
extern void sf_continue_entry(SfLoadFile *file, SfLedgerEntry *entry);
extern bool sf_is_live_name_listed(const SfMatch *match, const SfSeriesName *name);

/* Returns when a file was made, or 0 if that is not known. */
static inline int64
sf_birth_of(const SfMatch *match, const SfLoadFile *file)
{
	return sf_file_birth(&match->load->source_options->root, file->file);
}

/* Returns whether a file has failed, and would only do so again. */
static inline bool
sf_is_known_failure(const SfLoadFile *file)
{
	return file->is_untouched && file->original == NULL && file->named->error != NULL;
}

/* Returns whether a file holds the content of an entry that has another name. */
static inline bool
sf_is_rotated(const SfLoadFile *file)
{
	return file->entry != NULL && file->entry != file->named;
}

/* Returns whether records have been loaded from a file's content. */
static inline bool
sf_has_history(const SfLoadFile *file)
{
	return file->entry != NULL && file->entry->has_records;
}

/* Returns whether a file's bytes were another's to load. */
static inline bool
sf_is_known_copy(const SfLoadFile *file)
{
	return file->entry != NULL && file->entry->state == SF_ENTRY_COPY;
}

/* listing.c */
extern void sf_refuse_source(const SfLoad *load, const char *what);
extern List *sf_list_source(const SfLoad *load);
extern void sf_check_listing(const SfMatch *match);

/* file_order.c */
extern List *sf_order_files(SfLoad *load, const SfMatch *match);
extern void sf_check_file_order(const SfLoad *load, const SfLoadFile *file);
extern void sf_guard_later_rows(const SfLoad *load, const SfLoadFile *file);

#endif
