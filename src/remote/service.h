/*
 * service.h
 *		Where the requests for a root's files go, and with whose credentials.
 */
#ifndef SF_REMOTE_SERVICE_H
#define SF_REMOTE_SERVICE_H

#include "common/url.h"

typedef struct SfService
{
	const char *directory; /* as the server has it; NULL if a path is a whole URL */
	const char *query;     /* that of such a URL */
	const char *base_url;  /* the bucket's, or else the directory's; with no closing slash */
	const char *ca_file;
	TimestampTz deadline; /* if set, nothing is waited for past it, and no command is run */

	/* Only for S3. */
	const char *prefix; /* of all keys: empty, or ending in a slash */
	const char *region;
	const char *credential_command; /* NULL if there is a mapping */
	SfCredentials mapping;
} SfService;

extern SfService *sf_service_of(const SfRoot *root);
extern bool sf_is_plain_path(const char *path);
extern char *sf_plain_path(const SfService *service, const char *path);
extern char *sf_url_of(const SfService *service, const char *path);
extern char *sf_remote_name(const SfService *service, const char *path);

/* credentials.c */
extern const SfCredentials *sf_credentials_of(const SfService *service);
extern void sf_renew_credentials(const SfService *service);

static inline bool
sf_is_s3(const SfService *service)
{
	return service->prefix != NULL;
}

#endif
