/*
 * request.c
 *		Sends a request, waits for it, and tries it again.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "common/pg_prng.h"
#include "fmgr.h"
#include "utils/timestamp.h"

#include "common/settings.h"
#include "remote/service.h"
#include "remote/request.h"
#include "remote/s3_signature.h"
#include "store/stream.h"

#define MAX_REDIRECTS 10

/* The pause before a retry doubles from the first to the longest. Up to half is left out by lot. */
#define FIRST_PAUSE_MS 50
#define LONGEST_PAUSE_MS 10000

/* Room for an answer in XML. A page of 1,000 keys, each long and all escapes, takes 3 MB. */
#define FIRST_XML_SIZE 1024
#define MAX_XML_SIZE ((size_t) 8 * 1024 * 1024)

/* A service that was this silent until a deadline is left alone under deadlines for a while. */
#define LONG_SILENCE_MS 400
#define LEFT_ALONE_MS 5000

static const SfHttp *http;
static uint32 silent_host;
static TimestampTz silent_until;

/* A memory context callback. */
static void
stop_transfer(void *transfer)
{
	http->stop(transfer);
}

/* Makes a request that has yet to be sent. The first one loads the HTTP module. */
SfRequest *
sf_request_create(const SfService *service, const char *method, const char *url, const char *action,
				  const char *name)
{
	MemoryContext outer;
	SfRequest *request;

	if (http == NULL)
		http = ((const SfHttp *(*) (void) ) load_external_function(
			"$libdir/simd_fdw_http", "sf_http_routines", true, NULL))();
	outer = MemoryContextSwitchTo(
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw request", ALLOCSET_SMALL_SIZES));
	request = palloc(sizeof(SfRequest));
	*request = (SfRequest){.transfer = {.method = method,
										.url = pstrdup(url),
										.ca_file = service->ca_file,
										.decodes = !sf_is_s3(service),
										.data = palloc(FIRST_XML_SIZE),
										.capacity = FIRST_XML_SIZE},
						   .context = CurrentMemoryContext,
						   .service = service,
						   .action = action,
						   .name = pstrdup(name),
						   .etag = ""};
	sf_call_on_reset(stop_transfer, &request->transfer);
	MemoryContextSwitchTo(outer);
	return request;
}

/* Has a request ask for a range of a file, or with no length for all, and gives it room. */
void
sf_request_bytes(SfRequest *request, int64 offset, int64 length, size_t capacity)
{
	request->offset = offset;
	request->length = length;
	request->transfer.data = repalloc(request->transfer.data, capacity);
	request->transfer.capacity = capacity;
}

static bool
is_for_bytes(const SfRequest *request)
{
	return request->check != NULL;
}

static uint32
hash_of_host(const SfRequest *request)
{
	const char *url = request->transfer.url;

	return hash_bytes((const unsigned char *) url, (int) (sf_url_path(url) - url));
}

static bool
is_out_of_time(const SfRequest *request)
{
	TimestampTz now = GetCurrentTimestamp();

	return request->service->deadline != 0 &&
		   (now >= request->service->deadline ||
			(now < silent_until && hash_of_host(request) == silent_host));
}

static void
time_out(SfRequest *request)
{
	http->stop(&request->transfer);
	request->transfer.response.outcome = SF_TRANSFER_BROKEN;
	request->transfer.response.problem = "The server did not answer in time";
}

/* Returns the headers that are not signed. libcurl's defaults for a payload are those of a form. */
static List *
plain_headers(const SfRequest *request, bool will_sign)
{
	List *headers = NIL;

	if (request->transfer.payload != NULL)
		headers = list_make1("Expect:");
	if (request->transfer.payload != NULL && !will_sign)
		headers = lappend(headers, "Content-Type: " SF_PAYLOAD_TYPE);
	if (request->length > 0)
		headers = lappend(headers,
						  psprintf("Range: bytes=%lld-%lld",
								   (long long) request->offset + (long long) request->transfer.len,
								   (long long) (request->offset + request->length - 1)));
	if (request->etag[0] != '\0')
		headers = lappend(headers, psprintf("If-Match: %s", request->etag));
	return headers;
}

/* Sends a request, or what is left of it, and does not wait. */
void
sf_request_send(SfRequest *request)
{
	MemoryContext outer = MemoryContextSwitchTo(request->context);
	const SfCredentials *credentials = sf_credentials_of(request->service);
	SfTransfer *transfer = &request->transfer;

	if (request->length == 0)
		transfer->len = 0;
	request->len_before = transfer->len;
	request->is_checked = request->is_done = false;
	request->elements = NIL;
	request->code = NULL;
	transfer->is_retry = request->nfailures > 0;
	transfer->headers = plain_headers(request, credentials->access_key_id != NULL);
	if (credentials->access_key_id != NULL)
		sf_sign(transfer, credentials, request->service->region);
	http->start(transfer);
	if (is_out_of_time(request))
		time_out(request);
	MemoryContextSwitchTo(outer);
}

/* Lets the requests in flight go on, as far as they can without waiting. */
void
sf_advance_requests(void)
{
	if (http != NULL)
		http->wait(0);
}

/* Drops the bytes that have come of a body without a range, which have been used. */
void
sf_request_make_room(SfRequest *request)
{
	request->transfer.len = 0;
	http->resume(&request->transfer);
}

/* Returns the text of an answer's first element with a path, or NULL. */
const char *
sf_request_element(const SfRequest *request, const char *path)
{
	ListCell *cell;

	foreach (cell, request->elements)
		if (strcmp(((SfElement *) lfirst(cell))->path, path) == 0)
			return ((SfElement *) lfirst(cell))->text;
	return NULL;
}

static bool
is_success(const SfResponse *response)
{
	return response->status >= 200 && response->status < 300;
}

/* Gives a body that has filled its room more, if it is XML. Any other is longer than it said. */
static void
enlarge(SfRequest *request)
{
	SfTransfer *transfer = &request->transfer;

	if (is_for_bytes(request) || transfer->capacity >= MAX_XML_SIZE)
	{
		http->stop(transfer);
		transfer->response.outcome = SF_TRANSFER_FAILED;
		transfer->response.problem = "The answer is too long";
		return;
	}
	transfer->data = repalloc(transfer->data, transfer->capacity * 2);
	transfer->capacity *= 2;
	http->resume(transfer);
}

/* Waits until a transfer has so many bytes that count, and returns true; or until it has ended. */
static bool
wait_for_transfer(SfRequest *request, size_t len)
{
	const SfResponse *response = &request->transfer.response;
	TimestampTz deadline = request->service->deadline;
	TimestampTz active_at = GetCurrentTimestamp();

	for (int64 activity = response->activity;;)
	{
		TimestampTz now = GetCurrentTimestamp();
		long silent_ms;

		if (!request->is_checked && is_success(response))
		{
			if (is_for_bytes(request))
				request->check(request);
			request->is_checked = true;
		}
		if (request->is_checked && request->transfer.len >= len)
			return true;
		if (response->outcome != SF_TRANSFER_RUNNING)
			return false;
		if (activity != response->activity)
			active_at = now;
		activity = response->activity;
		silent_ms = TimestampDifferenceMilliseconds(active_at, now);

		if (response->is_full)
			enlarge(request);
		else if (silent_ms < sf_http_timeout && !is_out_of_time(request))
			http->wait(deadline != 0 ? TimestampDifferenceMilliseconds(now, deadline)
									 : sf_http_timeout - silent_ms);
		else
		{
			if (deadline != 0 && silent_ms >= LONG_SILENCE_MS)
			{
				silent_host = hash_of_host(request);
				silent_until = TimestampTzPlusMilliseconds(now, LEFT_ALONE_MS);
			}
			time_out(request);
		}
	}
}

/* Reads the XML of a transfer that has ended. S3 may report an error there under the status 200. */
static void
read_answer(SfRequest *request)
{
	MemoryContext outer = MemoryContextSwitchTo(request->context);
	SfTransfer *transfer = &request->transfer;
	SfResponse *response = &transfer->response;

	if (response->status >= 300)
	{
		/* Only the start has been kept, but the code comes first. */
		const char *start = strstr(response->error_body, "<Code>");
		const char *end = start != NULL ? strstr(start, "</Code>") : NULL;

		if (end != NULL)
			request->code = pnstrdup(start + strlen("<Code>"), end - start - strlen("<Code>"));
	}
	else if (response->outcome == SF_TRANSFER_COMPLETE && !is_for_bytes(request) &&
			 transfer->len > 0)
	{
		request->elements = http->parse_xml(transfer->data, transfer->len);
		if (sf_request_element(request, "Error") != NULL &&
			(request->code = sf_request_element(request, "/Code")) == NULL)
			request->code = "Error";
		if (request->elements == NIL)
		{
			response->outcome = SF_TRANSFER_BROKEN;
			response->problem = "The answer is not well-formed XML";
		}
	}
	request->is_done = response->outcome == SF_TRANSFER_COMPLETE && is_success(response) &&
					   request->code == NULL && (int64) transfer->len >= request->length;
	MemoryContextSwitchTo(outer);
}

/* Points a request at the place that its answer names, if that is allowed. */
static bool
follow_redirect(SfRequest *request)
{
	SfTransfer *transfer = &request->transfer;
	SfResponse *response = &transfer->response;
	SfScheme scheme = sf_scheme_of(response->location);
	const char *problem = NULL;

	if (response->outcome != SF_TRANSFER_COMPLETE || response->status / 100 != 3 ||
		response->location[0] == '\0' || request->service->directory != NULL)
		return false;
	if (scheme != SF_SCHEME_HTTP && scheme != SF_SCHEME_HTTPS)
		problem = "It is redirected to a URL that is neither http nor https";
	else if (scheme == SF_SCHEME_HTTP && sf_scheme_of(transfer->url) == SF_SCHEME_HTTPS)
		problem = "It is redirected from https to http";
	else if (strchr(sf_url_host(response->location), '@') != NULL)
		problem = "It is redirected to a URL with a user name in it";
	else if (++request->nredirects > MAX_REDIRECTS)
		problem = "It is redirected too many times";
	if (problem != NULL)
	{
		response->outcome = SF_TRANSFER_FAILED;
		response->problem = problem;
		return false;
	}
	transfer->url = MemoryContextStrdup(request->context, response->location);
	transfer->only_public |= response->is_from_public;
	return true;
}

static bool
has_code(const SfRequest *request, const char *code)
{
	return request->code != NULL && strcmp(request->code, code) == 0;
}

/* Might the same request succeed a little later? */
static bool
is_passing_failure(const SfRequest *request)
{
	const SfResponse *response = &request->transfer.response;

	if (response->outcome != SF_TRANSFER_COMPLETE)
		return response->outcome == SF_TRANSFER_BROKEN;
	if (has_code(request, "ExpiredToken"))
		return request->service->credential_command != NULL && request->nfailures == 1;
	if (is_success(response))
		return request->code == NULL || has_code(request, "InternalError") ||
			   has_code(request, "SlowDown") || has_code(request, "ServiceUnavailable");
	return response->status == 408 || response->status == 429 || response->status >= 500 ||
		   has_code(request, "RequestTimeout");
}

/* Counts a failure, and returns whether to try again, after a pause in which the others go on. */
static bool
pause_for_retry(SfRequest *request)
{
	const SfResponse *response = &request->transfer.response;
	TimestampTz deadline = request->service->deadline;
	long pause_ms;
	TimestampTz until;

	if (request->length > 0 && request->transfer.len > request->len_before)
		request->nfailures = 0;
	request->nfailures++;
	if (response->status == 403 || has_code(request, "ExpiredToken"))
		sf_renew_credentials(request->service);
	if (request->nfailures > sf_http_retries || request->is_spent || !is_passing_failure(request))
		return false;

	pause_ms = Min((long) FIRST_PAUSE_MS << Min(request->nfailures - 1, 16), LONGEST_PAUSE_MS);
	pause_ms -= (long) pg_prng_uint64_range(&pg_global_prng_state, 0, pause_ms / 2);
	pause_ms = Max(pause_ms, Min(strtod(response->retry_after, NULL) * 1000, LONGEST_PAUSE_MS));
	until = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), pause_ms);
	if (deadline != 0 && (!request->is_needed || until >= deadline || is_out_of_time(request)))
		return false;
	while ((pause_ms = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), until)) > 0)
		http->wait(pause_ms);
	return true;
}

/*
 * Waits until the headers of a success and so many bytes have come, or all that there are. Returns
 * false if the request has failed for good.
 */
bool
sf_request_wait(SfRequest *request, size_t len)
{
	while (!request->is_done && !wait_for_transfer(request, len))
	{
		read_answer(request);
		if (request->is_done)
			break;
		if (!follow_redirect(request) && !pause_for_retry(request))
			return false;
		sf_request_send(request);
	}
	return true;
}

/* Does the same, but raises an error for a failure. */
void
sf_request_await(SfRequest *request, size_t len)
{
	if (!sf_request_wait(request, len))
		sf_request_report(request, ERROR);
}
