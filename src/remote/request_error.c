/*
 * request_error.c
 *		The message for a request that has failed.
 *
 * Of an answer only the status and the code are shown. The rest may repeat a key or a token.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "common/printable.h"
#include "remote/request.h"

#define HINT_REGION "Check the server's option region."
#define HINT_CLOCK "Check this machine's clock."
#define HINT_CREDENTIALS                                                                           \
	"Check the credentials in the user mapping or from credential_command, and their rights."
#define HINT_ENDPOINT "Check the server's options endpoint and directory."

static const struct
{
	const char *code;
	const char *hint;
} hints[] = {
	{"AuthorizationHeaderMalformed", HINT_REGION},
	{"IllegalLocationConstraintException", HINT_REGION},
	{"InvalidRegion", HINT_REGION},
	{"PermanentRedirect", HINT_REGION},
	{"TemporaryRedirect", HINT_REGION},
	{"RequestTimeTooSkewed", HINT_CLOCK},
	{"ExpiredToken", HINT_CREDENTIALS},
	{"InvalidToken", HINT_CREDENTIALS},
	{"InvalidTokenId", HINT_CREDENTIALS},
	{"InvalidBucketName", HINT_ENDPOINT},
	{"NoSuchBucket", HINT_ENDPOINT},
};

static const char *
hint_for_s3(const SfRequest *request)
{
	const SfResponse *response = &request->transfer.response;
	const SfService *service = request->service;

	if (response->region[0] != '\0' && strcmp(response->region, service->region) != 0 &&
		(response->status / 100 == 3 || response->status == 400))
		return psprintf("Set the server's option region to '%s'.", sf_printable(response->region));
	for (size_t i = 0; i < lengthof(hints) && request->code != NULL; i++)
		if (strcmp(request->code, hints[i].code) == 0)
			return hints[i].hint;
	if (response->status == 401 || response->status == 403)
		return service->mapping.access_key_id != NULL || service->credential_command != NULL
				   ? HINT_CREDENTIALS
				   : "The request was anonymous. Give credentials with CREATE USER MAPPING.";
	return request->code == NULL && (response->status == 0 || response->status >= 300)
			   ? HINT_ENDPOINT
			   : NULL;
}

static const char *
hint_for(const SfRequest *request)
{
	const SfResponse *response = &request->transfer.response;

	if (response->outcome == SF_TRANSFER_UNTRUSTED)
		return "For a private certificate authority, set the server's option ca_file.";
	if (response->outcome == SF_TRANSFER_PRIVATE)
		return "A redirect is not followed from a public address to a private one.";
	if (request->is_spent)
		return "The server offers no way to go on in the middle of a file. Try again.";
	if (response->location[0] != '\0' && request->service->directory != NULL &&
		request->code == NULL)
		return "Redirects are followed only for a URL in filename.";
	return sf_is_s3(request->service) ? hint_for_s3(request) : NULL;
}

/* Raises the error for an object that is no longer the one with which its reading began. */
void
sf_refuse_replaced(const char *name)
{
	ereport(ERROR, (errcode(ERRCODE_IO_ERROR), errmsg("\"%s\" was replaced during the scan", name),
					errhint("Try again.")));
}

/* Reports why sf_request_wait has returned false. */
void
sf_request_report(const SfRequest *request, int level)
{
	const SfResponse *response = &request->transfer.response;
	int status = response->status;
	const char *hint = hint_for(request);
	StringInfo cause = makeStringInfo();

	if (status == 412 && request->etag[0] != '\0')
		sf_refuse_replaced(request->name);
	if (response->outcome != SF_TRANSFER_COMPLETE)
		appendStringInfoString(cause, response->problem);
	else
		appendStringInfo(cause, "HTTP status %d", status);
	if (request->code != NULL)
		appendStringInfo(cause, ", %s", sf_excerpt(request->code, strlen(request->code)));

	ereport(level,
			(errcode(status == 404 || status == 410   ? ERRCODE_UNDEFINED_FILE
					 : status == 401 || status == 403 ? ERRCODE_INSUFFICIENT_PRIVILEGE
													  : ERRCODE_IO_ERROR),
			 errmsg("could not %s \"%s\": %s", request->action, request->name, cause->data),
			 request->nfailures > 1 ? errdetail("It was tried %d times.", request->nfailures) : 0,
			 hint != NULL ? errhint("%s", hint) : 0));
}
