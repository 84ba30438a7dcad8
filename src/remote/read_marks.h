/*
 * read_marks.h
 *		Remembers which credentials have read which version of a remote file.
 */
#ifndef SF_REMOTE_READ_MARKS_H
#define SF_REMOTE_READ_MARKS_H

#include "remote/service.h"
#include "store/store.h"

extern void sf_mark_as_read(const SfService *service, const SfFile *file);
extern bool sf_remote_has_read(const SfRoot *root, const SfFile *file);
extern uint64 sf_remote_hash_reader(const SfRoot *root);

#endif
