/*
 * shared_file.h
 *		Letting the statements of a transaction add their rows to one file.
 *
 * A statement adds its rows all at once when it ends, and only to a file that no listing has shown
 * (store/hidden_names.h). So no query sees a file change, and none sees rows too early. They go
 * where the format's trailer was, as a compressed stream of their own, and a rollback to a
 * savepoint cuts them off again.
 */
#ifndef SF_WRITE_SHARED_FILE_H
#define SF_WRITE_SHARED_FILE_H

#include "write/output.h"

typedef struct SfSharedFile SfSharedFile;

extern void sf_finish_and_share(SfOutput *output);
extern SfSharedFile *sf_find_shared_file(const SfDestination *destination, const char *partition);
extern void sf_add_to_shared_file(SfSharedFile *shared, SfWriter *writer, StringInfo records);

#endif
