/*
 * match.h
 *		Decides which entry of the ledger each of the source's files continues.
 */
#ifndef SF_LOAD_MATCH_H
#define SF_LOAD_MATCH_H

#include "load/ledger.h"

typedef struct SfLoadFile
{
	SfFile *file;
	const char *name;     /* the full path, as it is shown and as the ledger has it */
	SfLedgerEntry *named; /* the entry that has this name, or NULL */
	SfLedgerEntry *entry; /* the entry whose loaded part the file starts with, or NULL */
	bool is_untouched;    /* it is just as named has seen it */
	bool is_partial;      /* it is still being compressed, or its original is yet to be removed */
} SfLoadFile;

extern bool sf_match_files(const SfLoad *load, List *files, List *entries, List **matched);

/* Returns whether a file holds the content of an entry that has another name. */
static inline bool
sf_is_rotated(const SfLoadFile *file)
{
	return file->entry != NULL && file->entry != file->named;
}

/* Returns whether a file's name belongs to an entry whose content is nowhere to be found. */
static inline bool
sf_displaces_entry(const SfLoadFile *file)
{
	return file->named != NULL && file->named->holder == NULL;
}

#endif
