/*
 * new_file.h
 *		The life of a written file, from its first byte to its publication or its removal.
 *
 * A store creates a file where no listing finds it, and is given its bytes in order. Once the file
 * is finished, its bytes are durable and its own transaction sees it, except in S3. Others do once
 * it is published, which is done to an INSERT's files together, just before the commit record is
 * written. An abort has them discarded, at whichever stage they are by then.
 *
 * If its store can reopen a file, later statements of the transaction may add rows to it, until a
 * listing has shown it (hidden_names.h). So no query sees a file change. The rows go where the
 * format's trailer was, and a rollback to a savepoint cuts them off again.
 */
#ifndef SF_STORE_NEW_FILE_H
#define SF_STORE_NEW_FILE_H

#include "lib/ilist.h"

#include "store/hidden_names.h"
#include "store/store.h"

/* Where files go, and what they are called. */
typedef struct SfDestination
{
	SfRoot root;
	const char *folder;                    /* the fixed folder: empty, or ending in a slash */
	const char *name;                      /* with one * unless it replaces a file */
	const struct SfCompressor *compressor; /* for the writer; or NULL */
	bool replaces;          /* the file takes this very name, and the folder must exist */
	int depth;              /* how many partition folders lie beneath the fixed one */
	const char *definition; /* the table's, as text: its files can share rows while it holds */
} SfDestination;

/* What follows the rows of a finished file. */
typedef struct SfFileEnd
{
	int64 offset;
	int len;
	char trailer[64]; /* no format's takes more, compressed or not */
} SfFileEnd;

struct SfNewFile
{
	dlist_node node;
	const SfDestination *destination;
	const SfStore *store;
	void *state; /* the store's own, in TopTransactionContext; NULL until it is created */
	SubTransactionId subtransaction;
	SubTransactionId saved_in; /* a rollback of this one already undoes what is added now */
	bool is_finished;
	int64 size;
	SfFileEnd end;
	char unique[SF_UNIQUE_NAME_LEN + 1];
	char partition[FLEXIBLE_ARRAY_MEMBER]; /* the folders beneath the fixed one */
};

extern const SfStore *sf_writable_store(const SfRoot *root, const char *path);
extern SfDestination sf_destination_of_path(SfRoot root, const char *path);
extern const SfDestination *sf_keep_destination(const SfDestination *destination);
extern char *sf_sample_name(const char *name);

extern SfNewFile *sf_new_file(const SfDestination *destination, const char *partition);
extern void sf_new_file_name(char out[PATH_MAX], const SfNewFile *file);
extern char *sf_new_file_path(const SfNewFile *file);
extern void sf_new_file_write(SfNewFile *file, const char *data, size_t len);
extern void sf_new_file_finish(SfNewFile *file, const char *trailer, int len);
extern void sf_new_file_publish_now(SfNewFile *file);
extern SfNewFile *sf_find_shared_file(const SfDestination *destination, const char *partition);
extern void sf_new_file_reopen(SfNewFile *file);

#endif
