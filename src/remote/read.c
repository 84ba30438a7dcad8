/*
 * read.c
 *		Opens and reads a file in S3 or on a web server.
 *
 * A file that has been listed is opened without any request. Any other is described by
 * the answer to its first range. Each later request names the ETag, and since a server may ignore
 * that, each answer's is checked too.
 */
#include "postgres.h"

#include <xxhash.h>

#include "remote/ranges.h"
#include "remote/remote.h"

/* A file of up to this size is asked for at once, as is so much of one that will be read whole. */
#define SMALL_FILE ((int64) 1024 * 1024)

/* A chunk is read up to the end of its last line, which is mostly within this many bytes. */
#define LINE_SLACK 16384

/* The state of a source. */
typedef struct Remote
{
	MemoryContext context; /* of the requests */
	const SfService *service;
	const char *url;
	const char *name;
	SfFile file; /* unknown until the first answer, unless it was listed */
	bool is_marked;
	SfRanges ranges;

	/* For a stream. */
	SfRequest *request;
	size_t used; /* of the bytes in its room */
} Remote;

/* Describes a regular file. Listings and answers agree only in whole seconds, and not on quotes. */
SfFile
sf_remote_file(const SfService *service, const char *path, int64 size, int64 seconds,
			   const char *etag)
{
	const char *bare = etag + (etag[0] == '"');
	int len = (int) strcspn(bare, "\"");
	int64 time = seconds * SF_NS_PER_SECOND;
	uint64 number = XXH3_64bits_withSeed(bare, len, XXH3_64bits(path, strlen(path)));
	SfFile file = sf_regular_file(path, size, time, time, (SfIdentity){0, number});

	file.is_object = sf_is_s3(service);
	if (len > 0 && len + 2 < (int) sizeof(file.etag) && strpbrk(bare, "\r\n") == NULL &&
		(file.is_object || bare != etag))
		snprintf(file.etag, sizeof(file.etag), "\"%.*s\"", len, bare);
	return file;
}

/* Returns the size of the file that an answer holds a range of, and where that starts; or -1. */
static int64
parse_range(const SfResponse *response, int64 *start)
{
	const char *slash = strchr(response->content_range, '/');

	*start = 0;
	if (response->status != 206)
		return response->length;
	if (pg_strncasecmp(response->content_range, "bytes ", 6) != 0 || slash == NULL ||
		!isdigit((unsigned char) slash[1]))
		return -1;
	*start = strtoll(response->content_range + 6, NULL, 10);
	return strtoll(slash + 1, NULL, 10);
}

/* Describes a file by its first answer. S3 serves the stored bytes, whatever their encoding. */
static SfFile
describe(const Remote *remote, const SfResponse *response, int64 size)
{
	bool is_as_stored = response->content_encoding[0] == '\0' ||
						pg_strcasecmp(response->content_encoding, "identity") == 0;
	bool has_etag = response->etag[0] != '\0' && strncmp(response->etag, "W/", 2) != 0;

	if (size >= 0 && has_etag &&
		(sf_is_s3(remote->service) || (response->status == 206 && is_as_stored)))
		return sf_remote_file(remote->service, remote->file.path, size, response->modified,
							  response->etag);
	return sf_file_of_type(remote->file.path, SF_FILE_STREAM);
}

/* SfRequest.check. */
static void
check_answer(SfRequest *request)
{
	Remote *remote = request->argument;
	const SfResponse *response = &request->transfer.response;
	int64 start;
	int64 size = parse_range(response, &start);
	SfFile now = sf_remote_file(remote->service, remote->file.path, size, 0, response->etag);

	if (remote->file.type == SF_FILE_UNKNOWN)
		remote->file = describe(remote, response, size);
	if (remote->file.type == SF_FILE_STREAM)
	{
		request->length = 0;
		return;
	}
	if (!sf_same_identity(&now, &remote->file) || size != remote->file.size)
		sf_refuse_replaced(remote->name);
	request->length = Min(request->length, size - request->offset);
	if (start != request->offset + (int64) request->len_before ||
		response->length > request->length - (int64) request->len_before)
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
						errmsg("could not read \"%s\": the server sent another range than was "
							   "asked for",
							   remote->name)));
	request->etag = remote->file.etag;
	if (!remote->is_marked)
		sf_mark_as_read(remote->service, &remote->file);
	remote->is_marked = true;
}

/* SfRanges.send. Until the file is known, the answer may be all of it, and needs room to stream. */
static SfRequest *
send_range(void *argument, int64 offset, int64 length)
{
	Remote *remote = argument;
	SfRequest *request =
		sf_request_create(remote->service, "GET", remote->url, "read", remote->name);

	sf_request_bytes(request, offset, length,
					 remote->file.type == SF_FILE_REGULAR ? length : SF_SMALL_RANGE);
	request->etag = remote->file.etag;
	request->check = check_answer;
	request->argument = remote;
	sf_request_send(request);
	return request;
}

/* Makes the state for a file in a memory context of its own, and switches to that. */
static MemoryContext
begin_remote(Remote *remote, const SfService *service, SfFile file)
{
	MemoryContext outer = CurrentMemoryContext;

	*remote = (Remote){.service = service,
					   .file = file,
					   .ranges = {.send = send_range,
								  .argument = remote,
								  .file_size = file.size,
								  .is_guided = service->deadline != 0}};
	remote->context = AllocSetContextCreate(outer, "simd_fdw remote", ALLOCSET_SMALL_SIZES);
	MemoryContextSwitchTo(remote->context);
	remote->url = sf_url_of(service, file.path);
	remote->name = sf_remote_name(service, file.path);
	return outer;
}

/*
 * Asks for a file's first bytes, which describes it, and returns the request. A failure shows in
 * the file's type. An empty file has no range at all, and a stream's would be of no use.
 */
static SfRequest *
ask_first(Remote *remote, int64 length, bool wants_bytes, SfReport report)
{
	SfRequest *request = send_range(remote, 0, length);
	const SfResponse *response = &request->transfer.response;
	bool succeeded = sf_request_wait(request, 0);

	if (response->status == 416 ||
		(response->status == 206 && remote->file.type == SF_FILE_STREAM && wants_bytes))
	{
		sf_request_free(request);
		request = send_range(remote, 0, 0);
		response = &request->transfer.response;
		succeeded = sf_request_wait(request, 0);
	}
	if (succeeded)
		return request;
	remote->file.type = response->status == 404 || response->status == 410   ? SF_FILE_MISSING
						: response->status == 401 || response->status == 403 ? SF_FILE_DENIED
																			 : SF_FILE_UNKNOWN;
	if (report == SF_REPORT_ALL ||
		(report == SF_REPORT_FAILURES && remote->file.type != SF_FILE_MISSING))
		sf_request_report(request, ERROR);
	return NULL;
}

/*
 * Describes a file as a reader finds it. HEAD would not do: its errors have no code, it does not
 * show whether ranges work, and a URL that was signed for GET refuses it.
 */
SfFile
sf_remote_probe(const SfService *service, const char *path, SfReport report)
{
	Remote remote;
	MemoryContext outer = begin_remote(&remote, service, sf_file_of_type(path, SF_FILE_UNKNOWN));
	SfRequest *request = ask_first(&remote, 1, false, report);

	/* Only then can the connection be used again. */
	if (remote.file.type == SF_FILE_REGULAR)
		sf_request_wait(request, SF_WHOLE_BODY);
	MemoryContextDelete(MemoryContextSwitchTo(outer));
	return remote.file;
}

/* SfStore.open. */
SfSource *
sf_remote_open(const SfRoot *root, const char *path, bool report_errors)
{
	SfSource *source = sf_source_create(sf_store_of(root, path), path, sizeof(Remote));
	Remote *remote = source->state;
	MemoryContext outer =
		begin_remote(remote, sf_service_of(root), sf_file_of_type(pstrdup(path), SF_FILE_UNKNOWN));
	SfRequest *request =
		ask_first(remote, SF_SMALL_RANGE, true, report_errors ? SF_REPORT_ALL : SF_REPORT_NOTHING);

	source->file = remote->file;
	remote->ranges.file_size = remote->file.size;
	if (sf_source_is_regular(source))
		sf_ranges_add(&remote->ranges, request);
	else
		remote->request = request;
	MemoryContextSwitchTo(outer);
	return request != NULL ? source : NULL;
}

/* SfStore.open_listed. */
SfSource *
sf_remote_open_listed(const SfRoot *root, const SfFile *file, bool reads_whole)
{
	SfSource *source = sf_source_create(sf_store_of(root, file->path), file->path, sizeof(Remote));
	Remote *remote = source->state;
	MemoryContext outer;

	source->file = *file;
	source->file.path = pstrdup(file->path);
	outer = begin_remote(remote, sf_service_of(root), source->file);
	if (reads_whole)
		remote->ranges.run_start = -SMALL_FILE;
	MemoryContextSwitchTo(outer);
	return source;
}

/* SfStore.ask_early. */
void
sf_remote_ask_early(SfSource *source)
{
	Remote *remote = source->state;
	MemoryContext outer = MemoryContextSwitchTo(remote->context);

	if (remote->file.size > 0)
		sf_ranges_add(&remote->ranges, send_range(remote, 0, Min(remote->file.size, SMALL_FILE)));
	MemoryContextSwitchTo(outer);
}

/* Copies what has come of a request from some place on, after waiting for at least a byte. */
static size_t
take_bytes(SfRequest *request, size_t from, char *buffer, size_t size)
{
	sf_advance_requests();
	sf_request_await(request, from + 1);
	size = Min(size, request->transfer.len - from);
	memcpy(buffer, request->transfer.data + from, size);
	return size;
}

static size_t
read_stream(Remote *remote, char *buffer, size_t size)
{
	SfRequest *request = remote->request;

	if (remote->used == request->transfer.len)
	{
		remote->used = 0;
		sf_request_make_room(request);
	}
	size = take_bytes(request, remote->used, buffer, size);
	remote->used += size;
	request->is_spent = true;
	return size;
}

/* SfStore.read_at. */
size_t
sf_remote_read_at(SfSource *source, int64 offset, char *buffer, size_t size)
{
	Remote *remote = source->state;
	MemoryContext outer;
	SfRequest *request;

	if (remote->request != NULL)
		return read_stream(remote, buffer, size);
	if (offset >= remote->file.size)
		return 0;
	if (remote->ranges.requests == NIL && remote->file.size <= SMALL_FILE)
		sf_remote_ask_early(source);
	outer = MemoryContextSwitchTo(remote->context);
	request = sf_ranges_find(&remote->ranges, offset);
	size = take_bytes(request, offset - request->offset, buffer, size);
	MemoryContextSwitchTo(outer);
	return size;
}

/* SfStore.expect. */
bool
sf_remote_expect(SfSource *source, int64 start, int64 end)
{
	Remote *remote = source->state;
	MemoryContext outer = MemoryContextSwitchTo(remote->context);
	bool fits = sf_ranges_expect(&remote->ranges, Min(start, source->offset) - LINE_SLACK,
								 Max(start - 1, 0), end + LINE_SLACK);

	MemoryContextSwitchTo(outer);
	return fits;
}

/* SfStore.close. */
void
sf_remote_close(SfSource *source, bool is_at_end)
{
	Remote *remote = source->state;

	MemoryContextDeleteChildren(remote->context);
	remote->ranges.requests = NIL;
	remote->request = NULL;
}
