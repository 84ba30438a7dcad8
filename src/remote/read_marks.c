/*
 * read_marks.c
 *		Remembers which credentials have read which version of a remote file.
 *
 * The right to list is not the right to read, so what is kept about an object counts only for those
 * who have read it. To ask the service each time would take a request for each object, and often
 * longer than to read them all.
 *
 * A mark is a hash of the credentials, the URL and the version. All sessions share one sparse file
 * of them, in which a mark has its bucket, and pushes out the oldest there. It needs no lock and no
 * care: a mark that is torn or lost only costs that request.
 */
#include "postgres.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/stringinfo.h"
#include "pgstat.h"
#include "storage/fd.h"

#include "remote/service.h"
#include "remote/remote.h"
#include "remote/s3_signature.h"

#define MARKS_PATH PG_STAT_TMP_DIR "/simd_fdw.marks"
#define NBUCKETS (1 << 17)
#define MARKS_IN_BUCKET 8

typedef struct Mark
{
	uint64 words[2];
} Mark;

static void
add_string(StringInfo text, const char *string)
{
	appendStringInfoString(text, string != NULL ? string : "");
	appendStringInfoChar(text, '\0');
}

static Mark
mark_of(const SfService *service, const SfFile *file)
{
	const SfCredentials *credentials = sf_credentials_of(service);
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	StringInfoData text;
	Mark mark;

	initStringInfo(&text);
	add_string(&text, credentials->access_key_id);
	add_string(&text, credentials->secret_access_key);
	add_string(&text, credentials->session_token);
	add_string(&text, service->base_url);
	add_string(&text, service->prefix);
	add_string(&text, service->query);
	add_string(&text, file->path);
	appendBinaryStringInfo(&text, (const char *) &file->version, sizeof(SfVersion));
	sf_sha256(text.data, text.len, digest);
	pfree(text.data);
	memcpy(&mark, digest, sizeof(mark));
	return mark;
}

/* Returns whether a mark is there, and if asked, adds it. */
static bool
search_marks(Mark mark, bool adds)
{
	Mark marks[1 + MARKS_IN_BUCKET] = {mark};
	size_t size = sizeof(marks) - sizeof(Mark);
	off_t offset = (off_t) (mark.words[0] % NBUCKETS * size);
	int fd = OpenTransientFile(MARKS_PATH, O_RDWR | O_CREAT | O_CLOEXEC);
	bool found = false;

	if (fd < 0)
		return false;
	if (pread(fd, marks + 1, size, offset) > 0)
		for (int i = 1; i <= MARKS_IN_BUCKET; i++)
			found |= memcmp(&marks[i], &mark, sizeof(Mark)) == 0;
	if (adds && !found && pwrite(fd, marks, size, offset) < 0)
		elog(DEBUG1, "could not write to \"%s\": %m", MARKS_PATH);
	CloseTransientFile(fd);
	return found;
}

void
sf_mark_as_read(const SfService *service, const SfFile *file)
{
	search_marks(mark_of(service, file), true);
}

/* An SfStore's hash_reader. */
uint64
sf_remote_hash_reader(const SfRoot *root)
{
	return mark_of(sf_service_of(root), &(SfFile){0}).words[0];
}

/* An SfStore's has_read. */
bool
sf_remote_has_read(const SfRoot *root, const SfFile *file)
{
	return search_marks(mark_of(sf_service_of(root), file), false);
}
