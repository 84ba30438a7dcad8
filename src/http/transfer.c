/*
 * transfer.c
 *		Runs transfers on libcurl's multi interface, while the process waits on its latch.
 *
 * All sockets are in one epoll set, which is waited on as if it were a socket. No callback of
 * libcurl raises an error or takes memory from the server.
 */
#include "postgres.h"

#include <curl/curl.h>
#include <netdb.h>
#include <signal.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "access/xact.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/wait_event.h"

#include "http/address.h"
#include "http/xml.h"

#define MAX_IDLE_CONNECTIONS 80
#define SPARE_DESCRIPTORS 12 /* for the server's own latch, pipes and waits */
#define RECEIVE_SIZE (128L * 1024)

/*
 * libcurl decodes all that it has received, and holds what finds no room, which gzip can make 1,000
 * times as much. So a body that may be encoded is received in pieces of this share of its room.
 */
#define ENCODED_SHARE 16

PG_MODULE_MAGIC;

static CURLM *multi; /* NULL until it is needed, and again after an error */
static int sockets = -1;
static dlist_head transfers = DLIST_STATIC_INIT(transfers);

/* CURLMOPT_SOCKETFUNCTION. */
static int
watch_socket(CURL *handle, curl_socket_t fd, int what, void *unused, void *unused_too)
{
	struct epoll_event event = {.events = (what & CURL_POLL_IN ? EPOLLIN : 0) |
										  (what & CURL_POLL_OUT ? EPOLLOUT : 0),
								.data.fd = fd};

	if (what == CURL_POLL_REMOVE)
		epoll_ctl(sockets, EPOLL_CTL_DEL, fd, NULL);
	else if (epoll_ctl(sockets, EPOLL_CTL_MOD, fd, &event) != 0)
		epoll_ctl(sockets, EPOLL_CTL_ADD, fd, &event);
	return 0;
}

/* CURLOPT_OPENSOCKETFUNCTION. It judges the very address that is used, not a name. */
static curl_socket_t
open_socket(void *argument, curlsocktype purpose, struct curl_sockaddr *address)
{
	SfTransfer *transfer = argument;
	char text[NI_MAXHOST] = "";
	int fd;

	getnameinfo(&address->addr, address->addrlen, text, sizeof(text), NULL, 0, NI_NUMERICHOST);
	if (transfer->only_public && !sf_is_public_address(text))
	{
		transfer->response.problem = "The address is a private one";
		return CURL_SOCKET_BAD;
	}
	if (!AcquireExternalFD())
		return CURL_SOCKET_BAD;
	if ((fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol)) < 0)
		ReleaseExternalFD();
	return fd;
}

/* CURLOPT_CLOSESOCKETFUNCTION. */
static int
close_socket(void *unused, curl_socket_t fd)
{
	ReleaseExternalFD();
	return close(fd);
}

/* If a line is the header of this name, copies its value and returns true. */
static bool
take_value(const char *line, size_t len, const char *name, char value[SF_HEADER_SIZE])
{
	size_t start = strlen(name);

	if (len < start || pg_strncasecmp(line, name, start) != 0)
		return false;
	while (start < len && isspace((unsigned char) line[start]))
		start++;
	while (len > start && isspace((unsigned char) line[len - 1]))
		len--;
	snprintf(value, SF_HEADER_SIZE, "%.*s", (int) (len - start), line + start);
	return true;
}

/* CURLOPT_HEADERFUNCTION. */
static size_t
take_header(char *line, size_t one, size_t len, void *argument)
{
	SfTransfer *transfer = argument;
	SfResponse *response = &transfer->response;
	char date[SF_HEADER_SIZE];
	char *address = NULL;
	long status = 0;
	char length[SF_HEADER_SIZE];

	take_value(line, len, "etag:", response->etag);
	take_value(line, len, "content-range:", response->content_range);
	take_value(line, len, "content-encoding:", response->content_encoding);
	take_value(line, len, "location:", response->location);
	take_value(line, len, "retry-after:", response->retry_after);
	take_value(line, len, "x-amz-bucket-region:", response->region);
	if (take_value(line, len, "last-modified:", date))
		response->modified = Max(0, Min(curl_getdate(date, NULL), PG_UINT32_MAX));
	if (take_value(line, len, "content-length:", length))
		response->length = strtoll(length, NULL, 10);
	if (len > 2)
		return len;

	curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(transfer->handle, CURLINFO_PRIMARY_IP, &address);
	response->status = status >= 200 ? (int) status : 0;
	response->is_from_public = address != NULL && sf_is_public_address(address);
	return len;
}

/* CURLOPT_WRITEFUNCTION. */
static size_t
take_body(char *bytes, size_t one, size_t len, void *argument)
{
	SfTransfer *transfer = argument;
	SfResponse *response = &transfer->response;

	if (response->status >= 300)
	{
		size_t used = strlen(response->error_body);

		memcpy(response->error_body + used, bytes,
			   Min(len, sizeof(response->error_body) - 1 - used));
		return len;
	}
	if ((response->is_full = len > transfer->capacity - transfer->len))
		return CURL_WRITEFUNC_PAUSE;
	memcpy(transfer->data + transfer->len, bytes, len);
	transfer->len += len;
	response->activity += (int64) len;
	return len;
}

/* CURLOPT_XFERINFOFUNCTION. */
static int
note_upload(void *argument, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
	SfResponse *response = &((SfTransfer *) argument)->response;

	response->activity = Max(response->activity, sent);
	return 0;
}

/* SfHttp.stop. A connection that is in the middle of a transfer is closed. */
static void
stop(SfTransfer *transfer)
{
	if (transfer->handle == NULL)
		return;
	curl_multi_remove_handle(multi, transfer->handle);
	curl_easy_cleanup(transfer->handle);
	curl_slist_free_all(transfer->header_list);
	transfer->handle = transfer->header_list = NULL;
	transfer->response.is_full = false;
	dlist_delete(&transfer->node);
}

/* Breaks off the transfers of a subtransaction and its children, and closes what is idle. */
static void
roll_back(SubTransactionId subtransaction)
{
	dlist_mutable_iter iterator;

	dlist_foreach_modify(iterator, &transfers)
	{
		SfTransfer *transfer = dlist_container(SfTransfer, node, iterator.cur);

		if (transfer->subtransaction < subtransaction)
			continue;
		stop(transfer);
		transfer->response.outcome = SF_TRANSFER_BROKEN;
		transfer->response.problem = "A rollback has closed the connection";
	}
	if (multi != NULL && dlist_is_empty(&transfers))
	{
		curl_multi_cleanup(multi);
		multi = NULL;
	}
}

static void
on_transaction_event(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_ABORT || event == XACT_EVENT_PARALLEL_ABORT)
		roll_back(InvalidSubTransactionId);
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		roll_back(own);
}

/* Makes the multi handle, unless there is one. Returns false if memory is short. */
static bool
prepare_multi(void)
{
	if (multi != NULL || (multi = curl_multi_init()) == NULL)
		return multi != NULL;
	curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
	curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long) MAX_IDLE_CONNECTIONS);

	/* Further transfers queue. AcquireExternalFD grants a third of the safe descriptors. */
	curl_multi_setopt(multi, CURLMOPT_MAX_TOTAL_CONNECTIONS,
					  (long) max_safe_fds / 3 - SPARE_DESCRIPTORS);
#if CURL_AT_LEAST_VERSION(8, 20, 0)
	curl_multi_setopt(multi, CURLMOPT_QUICK_EXIT, 1L); /* it has taken over the name lookups */
#endif
	return true;
}

/* Sets the options that say where a transfer may go. */
static void
set_limits(CURL *handle, SfTransfer *transfer)
{
	curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
	curl_easy_setopt(handle, CURLOPT_DISALLOW_USERNAME_IN_URL, 1L);
	curl_easy_setopt(handle, CURLOPT_PROXY, "");
	curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(handle, CURLOPT_FRESH_CONNECT,
					 (long) (transfer->only_public || transfer->is_retry));
	curl_easy_setopt(handle, CURLOPT_FORBID_REUSE, (long) transfer->closes);
	curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, open_socket);
	curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, transfer);
	curl_easy_setopt(handle, CURLOPT_CLOSESOCKETFUNCTION, close_socket);
	curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);

	/* Without this, stopping would wait for a name lookup to end. */
	curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
	if (transfer->ca_file != NULL)
	{
		curl_easy_setopt(handle, CURLOPT_CAINFO, transfer->ca_file);
		curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
	}
}

/* Sets the options that say what is sent, and where the answer goes. False if memory is short. */
static bool
set_message(CURL *handle, SfTransfer *transfer)
{
	ListCell *cell;

	foreach (cell, transfer->headers)
	{
		struct curl_slist *longer = curl_slist_append(transfer->header_list, lfirst(cell));

		if (longer == NULL)
			return false;
		transfer->header_list = longer;
	}

	/* A store gives each connection a share of its speed, so ranges must not share one. */
	curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long) CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->header_list);
	curl_easy_setopt(handle, CURLOPT_USERAGENT, "simd_fdw");
	curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "identity");
	curl_easy_setopt(handle, CURLOPT_HTTP_CONTENT_DECODING, (long) transfer->decodes);
	curl_easy_setopt(handle, CURLOPT_BUFFERSIZE,
					 transfer->decodes
						 ? Min((long) transfer->capacity / ENCODED_SHARE, RECEIVE_SIZE)
						 : RECEIVE_SIZE);
	curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
	curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
	curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
	curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
	curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
	if (transfer->payload != NULL)
	{
		curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t) transfer->payload_len);
		curl_easy_setopt(handle, CURLOPT_POSTFIELDS, transfer->payload);
		curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, note_upload);
		curl_easy_setopt(handle, CURLOPT_XFERINFODATA, transfer);
		curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
	}
	return curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, transfer->method) == CURLE_OK &&
		   curl_easy_setopt(handle, CURLOPT_URL, transfer->url) == CURLE_OK;
}

/* SfHttp.start. A failure shows in the outcome. */
static void
start(SfTransfer *transfer)
{
	stop(transfer);
	transfer->response = (SfResponse){.outcome = SF_TRANSFER_RUNNING, .length = -1};
	if (prepare_multi() && (transfer->handle = curl_easy_init()) != NULL)
	{
		transfer->subtransaction = GetCurrentSubTransactionId();
		dlist_push_tail(&transfers, &transfer->node);
		set_limits(transfer->handle, transfer);
		if (set_message(transfer->handle, transfer) &&
			curl_multi_add_handle(multi, transfer->handle) == CURLM_OK)
			return;
	}
	stop(transfer);
	transfer->response.outcome = SF_TRANSFER_FAILED;
	transfer->response.problem = curl_easy_strerror(CURLE_FAILED_INIT);
}

static SfOutcome
outcome_of(CURLcode code, const SfResponse *response)
{
	switch (code)
	{
		case CURLE_OK:
			return SF_TRANSFER_COMPLETE;
		case CURLE_COULDNT_CONNECT:
		case CURLE_COULDNT_RESOLVE_HOST:
			return response->problem != NULL ? SF_TRANSFER_PRIVATE : SF_TRANSFER_BROKEN;
		case CURLE_GOT_NOTHING:
		case CURLE_OPERATION_TIMEDOUT:
		case CURLE_PARTIAL_FILE:
		case CURLE_RECV_ERROR:
		case CURLE_SEND_ERROR:
		case CURLE_SEND_FAIL_REWIND:
		case CURLE_SSL_CONNECT_ERROR:
			return SF_TRANSFER_BROKEN;
		case CURLE_PEER_FAILED_VERIFICATION:
		case CURLE_SSL_CACERT_BADFILE:
			return SF_TRANSFER_UNTRUSTED;
		default:
			return SF_TRANSFER_FAILED;
	}
}

/* Is a Location one to pass on as it was sent, to be refused? libcurl's form of it may not tell. */
static bool
has_user_name(const char *location)
{
	const char *slashes = location + strcspn(location, "/?#");

	return strncmp(slashes, "//", 2) == 0 && slashes[2 + strcspn(slashes + 2, "/?#@")] == '@';
}

/* Records how a transfer has ended. libcurl's longer messages could quote the URL. */
static void
finish(SfTransfer *transfer, CURLcode code)
{
	SfResponse *response = &transfer->response;
	char *location = NULL;

	response->outcome = outcome_of(code, response);
	if (response->outcome != SF_TRANSFER_PRIVATE)
		response->problem = curl_easy_strerror(code);
	curl_easy_getinfo(transfer->handle, CURLINFO_REDIRECT_URL, &location);
	if (location == NULL || strlen(location) >= sizeof(response->location))
		response->location[0] = '\0';
	else if (!has_user_name(response->location))
		strlcpy(response->location, location, sizeof(response->location));
	stop(transfer);
}

/* SfHttp.resume. */
static void
resume(SfTransfer *transfer)
{
	CURLcode code;

	if (!transfer->response.is_full)
		return;
	transfer->response.is_full = false;
	if ((code = curl_easy_pause(transfer->handle, CURLPAUSE_CONT)) != CURLE_OK)
		finish(transfer, code);
}

/* Does all that needs no waiting. A thread that looks up a name must inherit no signal of ours. */
static void
advance(void)
{
	struct epoll_event events[MAX_IDLE_CONNECTIONS];
	int nevents = epoll_wait(sockets, events, lengthof(events), 0);
	const CURLMsg *message;
	sigset_t all;
	sigset_t outer;
	int count;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &outer);
	for (int i = 0; i < nevents; i++)
		curl_multi_socket_action(multi, events[i].data.fd, 0, &count);
	curl_multi_socket_action(multi, CURL_SOCKET_TIMEOUT, 0, &count);
	while ((message = curl_multi_info_read(multi, &count)) != NULL)
	{
		char *transfer = NULL;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
		finish((SfTransfer *) transfer, message->data.result);
	}
	sigprocmask(SIG_SETMASK, &outer, NULL);
}

/* Waits for a socket or the latch. That can raise an error, which a rollback must not. */
static void
sleep_for(long timeout_ms)
{
	int wakes = WL_LATCH_SET | WL_SOCKET_READABLE | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH;
	struct epoll_event event;

	if (!INTERRUPTS_CAN_BE_PROCESSED())
		epoll_wait(sockets, &event, 1, (int) timeout_ms);
	else if (WaitLatchOrSocket(MyLatch, wakes, sockets, timeout_ms, PG_WAIT_EXTENSION) &
			 WL_LATCH_SET)
		ResetLatch(MyLatch);
}

/* SfHttp.wait. */
static void
wait_for_any(long timeout_ms)
{
	long due_ms = -1;

	if (multi != NULL)
		curl_multi_timeout(multi, &due_ms);
	if (due_ms >= 0)
		timeout_ms = Min(timeout_ms, due_ms);
	if (timeout_ms > 0)
		sleep_for(timeout_ms);
	CHECK_FOR_INTERRUPTS();
	if (multi != NULL)
		advance();
}

/* Sets the module up, and returns its routines. */
const SfHttp *
sf_http_routines(void)
{
	static const SfHttp routines = {start, resume, stop, wait_for_any, sf_parse_xml};

	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK ||
		(sockets = epoll_create1(EPOLL_CLOEXEC)) < 0)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_RESOURCES), errmsg("could not set up libcurl: %m")));
	ReserveExternalFD();
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
	return &routines;
}
