/*
 * request.h
 *		A request to S3 or a web server, with its retries, its redirects and its error.
 *
 * Many can be in flight, and all advance while any is waited for. But only the one that is waited
 * for is looked at, tried again or reported, so a request that was sent ahead and is never needed
 * raises no error. Each has a memory context below the one in which it was made, which ends it.
 */
#ifndef SF_REMOTE_REQUEST_H
#define SF_REMOTE_REQUEST_H

#include "utils/memutils.h"

#include "http/http.h"
#include "remote/service.h"

/* For sf_request_wait: until the whole body has come. */
#define SF_WHOLE_BODY SIZE_MAX

typedef struct SfRequest SfRequest;

struct SfRequest
{
	SfTransfer transfer; /* the caller may set a payload, and reads the body here */
	MemoryContext context;
	const SfService *service;
	const char *action; /* a verb for messages */
	const char *name;   /* the object, for messages */

	/* For the bytes of a file; see sf_request_bytes. Any other answer is XML, or empty. */
	int64 offset;
	int64 length;     /* 0 if no range is asked for */
	const char *etag; /* what the file must have; may be empty */
	bool is_spent;    /* bytes of a body without a range have been used, so it cannot start again */
	void (*check)(SfRequest *request); /* sees each success, before its bytes count */
	void *argument;

	bool is_needed; /* it is tried again even under a deadline */

	List *elements;   /* of the XML of an answer that is complete */
	const char *code; /* the service's name for its error, or NULL */

	/* The request's own. */
	int nfailures; /* since bytes last came */
	int nredirects;
	size_t len_before; /* of the body, when the latest transfer began */
	bool is_checked;
	bool is_done;
};

extern SfRequest *sf_request_create(const SfService *service, const char *method, const char *url,
									const char *action, const char *name);
extern void sf_request_bytes(SfRequest *request, int64 offset, int64 length, size_t capacity);
extern void sf_request_send(SfRequest *request);
extern bool sf_request_wait(SfRequest *request, size_t len);
extern void sf_request_await(SfRequest *request, size_t len);
extern void sf_request_make_room(SfRequest *request);
extern const char *sf_request_element(const SfRequest *request, const char *path);
extern void sf_advance_requests(void);

/* request_error.c */
extern void sf_request_report(const SfRequest *request, int level);
extern void sf_refuse_replaced(const char *name);

static inline void
sf_request_free(SfRequest *request)
{
	MemoryContextDelete(request->context);
}

#endif
