/*
 * s3_write.c
 *		Writes objects to S3.
 *
 * Every object is an upload in parts, however small it is, because that is the one thing that S3
 * holds without showing it. To publish is to complete the upload, and to discard is to abort it.
 *
 * A part cannot be smaller than 5 MB, and an INSERT may have many files open. So each gathers its
 * next part in a temporary file, and only the few that are on their way take memory.
 */
#include "postgres.h"

#include "access/xact.h"
#include "lib/stringinfo.h"
#include "storage/buffile.h"
#include "utils/timestamp.h"

#include "remote/remote.h"
#include "store/new_file.h"
#include "store/files.h"

#define MAX_PARTS 10000
#define PART_SIZE ((size_t) 8 * 1024 * 1024)

/* Later parts are larger, so that an object can reach 300 GB. */
#define SMALL_PARTS 1000
#define LATER_PART_SIZE (4 * PART_SIZE)

/* No part is sent while those on their way would then hold more than this. */
#define MAX_IN_FLIGHT LATER_PART_SIZE

/* So many uploads are completed or aborted at a time. */
#define MAX_AT_ONCE 32

/* A rollback waits this long for each answer, as a cancel may be waiting for it. */
#define ROLLBACK_WAIT_MS 700

/* The state of a file. */
typedef struct Upload
{
	MemoryContext context; /* has all that the members lead to */
	SubTransactionId subtransaction;
	SfService *service;
	const char *path;
	const char *url;
	const char *id;     /* escaped; NULL until the service has told it */
	SfRequest *request; /* for the completion */
	SfRequest *abort;   /* NULL until a rollback has sent it */
	BufFile *part;      /* the next one; NULL once the file is finished */
	size_t part_len;
	int nparts;
	StringInfo parts; /* the XML for those that have arrived */
	bool may_exist;   /* its completion has been asked for */
} Upload;

typedef struct Part
{
	Upload *upload;
	SfRequest *request;
	int number;
} Part;

/* Both are in TopTransactionContext, and have the oldest first. */
static List *uploads;
static List *parts_in_flight;

/* Makes a request about an upload, in its memory. */
static SfRequest *
create_request(const Upload *upload, const char *method, const char *query, const char *action)
{
	MemoryContext outer = MemoryContextSwitchTo(upload->context);
	char *url = psprintf("%s%s", upload->url, query);
	char *name = sf_remote_name(upload->service, upload->path);
	SfRequest *request = sf_request_create(upload->service, method, url, action, name);

	pfree(url);
	pfree(name);
	MemoryContextSwitchTo(outer);
	return request;
}

/* SfStore.check_replaceable. */
char *
sf_s3_check_replaceable(const SfRoot *root, const char *path)
{
	char *plain = sf_plain_path(sf_service_of(root), path);

	if (sf_base_name(plain)[0] == '\0')
		ereport(ERROR,
				(errcode(ERRCODE_WRONG_OBJECT_TYPE), errmsg("\"%s\" is not a regular file", path)));
	return plain;
}

/* SfStore.create. */
void
sf_s3_create(SfNewFile *file)
{
	MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
	Upload *upload = palloc0(sizeof(Upload));

	upload->context =
		AllocSetContextCreate(TopTransactionContext, "simd_fdw upload", ALLOCSET_SMALL_SIZES);
	upload->subtransaction = file->subtransaction;
	file->state = upload;
	uploads = lappend(uploads, upload);
	MemoryContextSwitchTo(upload->context);
	upload->service = sf_service_of(&file->destination->root);
	upload->path = sf_new_file_path(file);
	upload->url = sf_url_of(upload->service, upload->path);
	upload->parts = makeStringInfo();
	appendStringInfoString(upload->parts, "<CompleteMultipartUpload>");
	upload->part = BufFileCreateTemp(false);
	MemoryContextSwitchTo(outer);
}

static void
refuse_answer(const SfRequest *request)
{
	ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
					errmsg("could not write \"%s\": the answer is not one of S3", request->name),
					errhint("Check the server's option endpoint.")));
}

/* Returns the text of an element that an answer must have. */
static const char *
require(const SfRequest *request, const char *path)
{
	const char *text = sf_request_element(request, path);

	if (text == NULL)
		refuse_answer(request);
	return text;
}

static void
begin_upload(Upload *upload)
{
	SfRequest *request = create_request(upload, "POST", "?uploads=", "write");

	request->transfer.payload = "";
	sf_request_send(request);
	sf_request_await(request, SF_WHOLE_BODY);
	upload->id =
		MemoryContextStrdup(upload->context, sf_escape_url(require(request, "/UploadId"), ""));
	sf_request_free(request);
}

/* Waits for the oldest part in flight, of whichever upload. */
static void
finish_oldest_part(void)
{
	Part *part = linitial(parts_in_flight);
	const char *etag = part->request->transfer.response.etag;

	sf_request_await(part->request, SF_WHOLE_BODY);
	if (etag[0] == '\0' || strpbrk(etag, "<&") != NULL)
		refuse_answer(part->request);
	appendStringInfo(part->upload->parts, "<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>",
					 part->number, etag);
	parts_in_flight = list_delete_first(parts_in_flight);
	sf_request_free(part->request);
}

static size_t
bytes_in_flight(void)
{
	size_t total = 0;
	ListCell *cell;

	foreach (cell, parts_in_flight)
		total += ((Part *) lfirst(cell))->request->transfer.payload_len;
	return total;
}

static void
rewind_part(const Upload *upload)
{
	if (BufFileSeek(upload->part, 0, 0, SEEK_SET) != 0)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not rewind temporary file")));
}

/* Sends what has been gathered as the next part, and does not wait for it. */
static void
send_part(Upload *upload)
{
	size_t len = upload->part_len;
	MemoryContext outer;
	SfRequest *request;
	char *payload;
	Part *part;

	if (upload->id == NULL)
		begin_upload(upload);
	if (upload->nparts == MAX_PARTS)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("object \"%s\" would have more than %d parts",
							   sf_remote_name(upload->service, upload->path), MAX_PARTS)));
	while (parts_in_flight != NIL && bytes_in_flight() + len > MAX_IN_FLIGHT)
		finish_oldest_part();

	request = create_request(upload, "PUT",
							 psprintf("?partNumber=%d&uploadId=%s", ++upload->nparts, upload->id),
							 "write");
	payload = MemoryContextAlloc(request->context, len);
	rewind_part(upload);
	if (BufFileRead(upload->part, payload, len) != len)
		ereport(ERROR, (errcode_for_file_access(), errmsg("could not read from temporary file")));
	rewind_part(upload);
	upload->part_len = 0;
	request->transfer.payload = payload;
	request->transfer.payload_len = len;
	sf_request_send(request);

	part = MemoryContextAlloc(request->context, sizeof(Part));
	*part = (Part){upload, request, upload->nparts};
	outer = MemoryContextSwitchTo(TopTransactionContext);
	parts_in_flight = lappend(parts_in_flight, part);
	MemoryContextSwitchTo(outer);
}

/* SfStore.write. */
void
sf_s3_write(SfNewFile *file, const char *data, size_t len)
{
	Upload *upload = file->state;

	while (len > 0)
	{
		size_t room =
			(upload->nparts < SMALL_PARTS ? PART_SIZE : LATER_PART_SIZE) - upload->part_len;
		size_t taken = Min(len, room);

		BufFileWrite(upload->part, unconstify(char *, data), taken);
		upload->part_len += taken;
		data += taken;
		len -= taken;
		if (taken == room)
			send_part(upload);
	}
	if (parts_in_flight != NIL)
		sf_advance_requests();
}

/* SfStore.finish. */
void
sf_s3_finish(SfNewFile *file)
{
	Upload *upload = file->state;

	if (upload->part_len > 0 || upload->nparts == 0)
		send_part(upload);
	BufFileClose(upload->part);
	upload->part = NULL;
	while (parts_in_flight != NIL)
		finish_oldest_part();
	appendStringInfoString(upload->parts, "</CompleteMultipartUpload>");
}

static void
send_completion(Upload *upload)
{
	upload->request = create_request(upload, "POST", psprintf("?uploadId=%s", upload->id), "write");
	upload->request->transfer.payload = upload->parts->data;
	upload->request->transfer.payload_len = upload->parts->len;
	upload->may_exist = true;
	sf_request_send(upload->request);
}

/*
 * Waits for a completion. If the answer to a try was lost, the next finds the upload gone, and the
 * object there. Only a unique name tells that it is this one, though.
 */
static void
await_completion(const SfNewFile *file)
{
	Upload *upload = file->state;
	SfRequest *request = upload->request;

	if (request == NULL)
		elog(ERROR, "completion of an upload has not been sent");
	if (sf_request_wait(request, SF_WHOLE_BODY))
		require(request, "CompleteMultipartUploadResult");
	else if (request->transfer.response.status != 404 || file->destination->replaces ||
			 sf_remote_probe(upload->service, upload->path, SF_REPORT_NOTHING).size != file->size)
		sf_request_report(request, ERROR);
	sf_request_free(request);
}

/* Frees all that a file's state leads to. None of its parts is in flight. */
static void
forget_upload(Upload *upload)
{
	uploads = list_delete_ptr(uploads, upload);
	MemoryContextDelete(upload->context);
}

/* SfStore.publish. */
void
sf_s3_publish(List *files, bool with_commit)
{
	for (int done = 0, sent = 0; done < list_length(files); done++)
	{
		while (sent < Min(done + MAX_AT_ONCE, list_length(files)))
			send_completion(((SfNewFile *) list_nth(files, sent++))->state);
		await_completion(list_nth(files, done));
	}
	for (int i = 0; i < list_length(files) && !with_commit; i++)
		forget_upload(((SfNewFile *) list_nth(files, i))->state);
}

/* Asks for an upload or an object to be removed during a rollback. */
static SfRequest *
send_removal(Upload *upload, const char *query, const char *action)
{
	SfRequest *request = create_request(upload, "DELETE", query, action);

	upload->service->deadline =
		TimestampTzPlusMilliseconds(GetCurrentTimestamp(), ROLLBACK_WAIT_MS);
	request->is_needed = true;
	request->transfer.closes = true;
	sf_request_send(request);
	return request;
}

/* Waits for that, and only warns of a failure. */
static void
await_removal(SfRequest *request)
{
	if (!sf_request_wait(request, SF_WHOLE_BODY) && request->transfer.response.status != 404)
		sf_request_report(request, WARNING);
}

/* Breaks off an upload's requests and sends its abort, unless that has been done. */
static void
begin_abort(Upload *upload)
{
	ListCell *cell;

	if (upload->abort != NULL)
		return;
	foreach (cell, parts_in_flight)
		if (((Part *) lfirst(cell))->upload == upload)
			parts_in_flight = foreach_delete_current(parts_in_flight, cell);
	MemoryContextDeleteChildren(upload->context);
	if (upload->id != NULL)
		upload->abort =
			send_removal(upload, psprintf("?uploadId=%s", upload->id), "abort the upload of");
}

/*
 * SfStore.discard. A rollback takes the newest file first, so the aborts of the next are sent
 * ahead. The server closes the temporary file. What an export has replaced is gone, so its object
 * is left.
 */
void
sf_s3_discard(SfNewFile *file)
{
	Upload *upload = file->state;

	begin_abort(upload);
	for (int i = Max(0, list_length(uploads) - MAX_AT_ONCE); i < list_length(uploads); i++)
		if (((Upload *) list_nth(uploads, i))->subtransaction >= GetCurrentSubTransactionId())
			begin_abort(list_nth(uploads, i));
	if (upload->abort != NULL)
		await_removal(upload->abort);
	if (upload->may_exist && !file->destination->replaces)
		await_removal(send_removal(upload, "", "remove"));
	forget_upload(upload);
}

/* SfStore.end_transaction. */
void
sf_s3_end_transaction(bool has_committed)
{
	uploads = parts_in_flight = NIL;
}

/* Returns the paths of the finished files that this transaction has yet to publish in a service. */
List *
sf_s3_unpublished(const SfService *service)
{
	List *paths = NIL;
	ListCell *cell;

	foreach (cell, uploads)
	{
		const Upload *upload = lfirst(cell);
		const char *key = psprintf("%s%s", upload->service->prefix, upload->path);

		if (upload->part == NULL && strcmp(upload->service->base_url, service->base_url) == 0 &&
			strncmp(key, service->prefix, strlen(service->prefix)) == 0)
			paths = lappend(paths, unconstify(char *, key) + strlen(service->prefix));
	}
	return paths;
}
