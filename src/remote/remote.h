/*
 * remote.h
 *		The stores of S3 and of web servers. Others reach them only through store/store.h.
 *
 * remote.c has their tables, which lead to read.c, s3_list.c and s3_write.c. All of those ask
 * through request.h, at the places and with the credentials that service.h gives.
 *
 * A file with a length, a strong ETag and ranges is regular, and its identity is a hash of its path
 * and that ETag. Any other is a stream. No remote file grows or is renamed, so none is followed.
 */
#ifndef SF_REMOTE_REMOTE_H
#define SF_REMOTE_REMOTE_H

#include "remote/request.h"
#include "store/source.h"

/* Which failures to reach a file are errors. The others show in its type. */
typedef enum SfReport
{
	SF_REPORT_NOTHING,
	SF_REPORT_FAILURES, /* but not that it is missing */
	SF_REPORT_ALL
} SfReport;

extern SfFile sf_remote_file(const SfService *service, const char *path, int64 size, int64 seconds,
							 const char *etag);
extern SfFile sf_remote_probe(const SfService *service, const char *path, SfReport report);
extern SfSource *sf_remote_open(const SfRoot *root, const char *path, bool report_errors);
extern SfSource *sf_remote_open_listed(const SfRoot *root, const SfFile *file, bool reads_whole);
extern void sf_remote_ask_early(SfSource *source);
extern size_t sf_remote_read_at(SfSource *source, int64 offset, char *buffer, size_t size);
extern bool sf_remote_expect(SfSource *source, int64 start, int64 end);
extern void sf_remote_close(SfSource *source, bool is_at_end);

extern List *sf_s3_match(const SfService *service, const char *filename, SfListFilter *filter);
extern List *sf_s3_names(const SfService *service, const char *folder, bool only_one);

extern char *sf_s3_check_replaceable(const SfRoot *root, const char *path);
extern void sf_s3_create(SfNewFile *file);
extern void sf_s3_write(SfNewFile *file, const char *data, size_t len);
extern void sf_s3_finish(SfNewFile *file);
extern void sf_s3_publish(List *files, bool with_commit);
extern void sf_s3_discard(SfNewFile *file);
extern void sf_s3_end_transaction(bool has_committed);
extern List *sf_s3_unpublished(const SfService *service);

/* read_marks.c */
extern void sf_mark_as_read(const SfService *service, const SfFile *file);
extern bool sf_remote_has_read(const SfRoot *root, const SfFile *file);
extern uint64 sf_remote_hash_reader(const SfRoot *root);

#endif
