/*
 * new_file.h
 *		The life of a written file, from its hidden name to its own or to its removal.
 */
#ifndef SF_STORE_NEW_FILE_H
#define SF_STORE_NEW_FILE_H

#include "store/hidden_names.h"
#include "store/root.h"
#include "store/store.h"
#include "write/compress.h"

/* Where files go, and what they are called. */
typedef struct SfDestination
{
	SfRoot root;
	const char *folder;             /* the fixed folder: empty, or ending in a slash */
	const char *name;               /* with one * unless it replaces a file */
	const SfCompressor *compressor; /* or NULL */
	bool replaces;                  /* the file takes this very name, and the folder must exist */
	int depth;                      /* how many partition folders lie beneath the fixed one */
	const char *definition; /* the table's, as text: its files can share rows while it holds */
} SfDestination;

typedef struct SfNewFile SfNewFile;

extern const SfDestination *sf_keep_destination(const SfDestination *destination);
extern char *sf_sample_name(const char *name);
extern SfNewFile *sf_new_file(const SfDestination *destination, const char *partition);
extern const SfDestination *sf_new_file_destination(const SfNewFile *file);
extern const char *sf_new_file_partition(const SfNewFile *file);
extern char *sf_new_file_path(const SfNewFile *file);
extern int sf_new_file_create(SfNewFile *file);
extern int sf_new_file_open(const SfNewFile *file);
extern bool sf_new_file_was_listed(const SfNewFile *file);
extern void sf_new_file_await_commit(SfNewFile *file);
extern void sf_new_file_publish_now(SfNewFile *file);

#endif
