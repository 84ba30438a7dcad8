/*
 * local.h
 *		The store of local files. Nothing outside this folder includes it.
 *
 * local.c			the table, and reading		root.c			system calls within a directory
 * local_list.c		patterns					links.c			symbolic links that wildcards match
 * birth_time.c		when a file was made		folder.c		the folders that are written to
 * local_write.c	writing a file				leftovers.c		what a crash has left behind
 * local_commit.c	publishing files			visibility.c	which of them a query sees
 */
#ifndef SF_STORE_LOCAL_H
#define SF_STORE_LOCAL_H

#include "store/root.h"
#include "store/store.h"

extern SfFile sf_file_from_stat(const char *path, const struct stat *status);
extern List *sf_local_list(const SfRoot *root, const char *filename, bool report_errors);
extern int64 sf_local_birth(const SfRoot *root, const SfFile *file);

extern char *sf_local_check_replaceable(const SfRoot *root, const char *path);
extern void sf_local_create(SfNewFile *file);
extern void sf_local_write(SfNewFile *file, const char *data, size_t len);
extern void sf_local_finish(SfNewFile *file);
extern void sf_local_publish(List *files, bool with_commit);
extern void sf_local_discard(SfNewFile *file);
extern void sf_local_end_transaction(bool has_committed);
extern void sf_local_reopen(SfNewFile *file);
extern void sf_local_cut_back(SfNewFile *file);

#endif
