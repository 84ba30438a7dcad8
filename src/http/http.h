/*
 * http.h
 *		The module simd_fdw_http: single HTTP transfers, and the XML that S3 answers in.
 *
 * This folder is built into a library of its own, so that a server which reads only local files
 * never loads libcurl. It holds just what needs that or expat, and calls nothing of the main
 * library. Retries, redirects and errors are the business of remote/request.h, its one user.
 *
 * Any number of transfers can be under way. They all advance during a call of wait, and only then.
 * Their connections are kept for later ones, but not past an error.
 */
#ifndef SF_HTTP_HTTP_H
#define SF_HTTP_HTTP_H

#include "lib/ilist.h"
#include "nodes/pg_list.h"

#define SF_HEADER_SIZE 256

typedef enum SfOutcome
{
	SF_TRANSFER_RUNNING,
	SF_TRANSFER_COMPLETE,  /* with any status */
	SF_TRANSFER_BROKEN,    /* another try may succeed */
	SF_TRANSFER_UNTRUSTED, /* the certificate could not be verified */
	SF_TRANSFER_PRIVATE,   /* see only_public */
	SF_TRANSFER_FAILED
} SfOutcome;

/* What has come of a transfer so far. A header that was not sent is empty. */
typedef struct SfResponse
{
	SfOutcome outcome;
	const char *problem; /* a constant, unless it is running or complete */
	int status;          /* 0 until all headers have come */
	bool is_from_public; /* the peer's address is not a private one */
	bool is_full;        /* it is paused until resume is called */
	int64 activity;      /* grows whenever bytes move */
	int64 length;        /* of the body, by its header; or -1 */
	int64 modified;      /* in seconds since 1970, or 0 */
	char etag[SF_HEADER_SIZE];
	char content_range[SF_HEADER_SIZE];
	char content_encoding[SF_HEADER_SIZE];
	char retry_after[SF_HEADER_SIZE];
	char region[SF_HEADER_SIZE];
	char location[8192];   /* as a whole URL */
	char error_body[2048]; /* its start, if the status is 300 or more */
} SfResponse;

typedef struct SfTransfer
{
	const char *method;
	const char *url;
	List *headers;       /* of C strings, each a whole line */
	const char *ca_file; /* or NULL for the system's authorities */
	const char *payload; /* NULL for none; it is not copied */
	size_t payload_len;
	bool decodes;     /* a Content-Encoding is undone */
	bool only_public; /* it may not connect to a private address */
	bool closes;      /* the connection is not kept */
	bool is_retry;    /* it gets a new connection, since all that are idle may be dead */

	/* The body of a success is appended here. */
	char *data;
	size_t len;
	size_t capacity;

	SfResponse response;

	/* The module's own. */
	void *handle;
	void *header_list;
	dlist_node node;
	SubTransactionId subtransaction;
} SfTransfer;

/* An element that has ended. Those within it come before it. */
typedef struct SfElement
{
	char *path; /* below the outermost element, as in /Contents/Key; for that one, its name */
	char *text; /* what stands after its last tag */
} SfElement;

typedef struct SfHttp
{
	void (*start)(SfTransfer *transfer);
	void (*resume)(SfTransfer *transfer);
	void (*stop)(SfTransfer *transfer); /* before its memory goes; it raises no error */

	/* Advances all transfers. Waits up to so long for any to move, and takes interrupts. */
	void (*wait)(long timeout_ms);

	/* Returns the SfElements of a document, or NIL if it is malformed. */
	List *(*parse_xml)(const char *text, size_t len);
} SfHttp;

extern PGDLLEXPORT const SfHttp *sf_http_routines(void);

#endif
