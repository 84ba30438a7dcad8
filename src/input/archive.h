/*
 * archive.h
 *		The stage that unpacks zip, bzip2, xz and lz4's legacy format, through libarchive.
 */
#ifndef SF_INPUT_ARCHIVE_H
#define SF_INPUT_ARCHIVE_H

#include "nodes/pg_list.h"

#include "store/source.h"

/* It is also an SfStream, which ends where the current member does. */
typedef struct SfArchive SfArchive;

/* The archive that a source's first bytes announce, or NULL. Only a zip has members. */
extern SfArchive *sf_archive_open(SfSource *source);
extern bool sf_archive_has_members(const SfArchive *archive);

/*
 * Moves to the next member that is a file, is not hidden, and matches a pattern unless that is
 * NULL. Returns its printable name, which lasts until the next call; or NULL if there is none.
 */
extern const char *sf_archive_next_member(SfArchive *archive, const char *pattern);

/* The names of those members of a source that has just been opened; NIL unless it is a zip. */
extern List *sf_archive_member_names(SfSource *source, const char *pattern);

#endif
