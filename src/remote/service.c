/*
 * service.c
 *		Where the requests for a root's files go, and with whose credentials.
 *
 * A path beneath a directory is escaped whole, so it cannot add a query string or an escape of its
 * own. That leaves ".." as the only way out, which is refused wherever it stands.
 */
#include "postgres.h"

#include "foreign/foreign.h"
#include "lib/stringinfo.h"
#include "utils/syscache.h"

#include "common/option_values.h"
#include "common/printable.h"
#include "common/server_options.h"
#include "remote/service.h"

#define DEFAULT_REGION "us-east-1"

/* What a URL may hold as it is. Users paste URLs with spaces and letters of any script. */
#define URL_PUNCTUATION "!$%&'()*+,/:;=?@[]"

static char *
without_closing_slashes(const char *text)
{
	size_t len = strlen(text);

	while (len > 0 && text[len - 1] == '/')
		len--;
	return pnstrdup(text, len);
}

/* AWS wants a bucket in the host's name, but its certificate covers no name with a dot. */
static char *
bucket_url(const char *endpoint, const char *region, const char *bucket)
{
	const char *domain = strncmp(region, "cn-", 3) == 0 ? "amazonaws.com.cn" : "amazonaws.com";

	if (endpoint != NULL)
		return psprintf("%s/%s", without_closing_slashes(endpoint), bucket);
	if (strchr(bucket, '.') != NULL)
		return psprintf("https://s3.%s.%s/%s", region, domain, bucket);
	return psprintf("https://%s.s3.%s.%s", bucket, region, domain);
}

/* Returns whether a role, or PUBLIC for InvalidOid, has a mapping of its own. */
static bool
has_mapping(Oid role, Oid server)
{
	return SearchSysCacheExists2(USERMAPPINGUSERSERVER, ObjectIdGetDatum(role),
								 ObjectIdGetDatum(server));
}

static void
describe_s3(SfService *service, const SfRoot *root, const SfServerOptions *options)
{
	const char *path = sf_url_path(service->directory);
	const char *folder = without_closing_slashes(path + (path[0] == '/'));

	service->prefix = folder[0] != '\0' ? psprintf("%s/", folder) : "";
	service->region = options->region != NULL ? options->region : DEFAULT_REGION;
	service->base_url =
		bucket_url(options->endpoint, service->region, sf_url_host(service->directory));
	if (has_mapping(root->user, root->server) || has_mapping(InvalidOid, root->server))
		sf_read_options(GetUserMapping(root->user, root->server)->options, SF_ON_MAPPING,
						&service->mapping);
	if (service->mapping.access_key_id == NULL)
		service->credential_command = options->credential_command;
}

/* Looks up the service of a root for remote paths. The result shares no memory with the root. */
SfService *
sf_service_of(const SfRoot *root)
{
	SfService *service = palloc0(sizeof(SfService));
	SfServerOptions options = {0};

	if (OidIsValid(root->server))
		sf_read_options(GetForeignServer(root->server)->options, SF_ON_SERVER, &options);
	service->ca_file = options.ca_file;
	service->deadline = root->deadline;
	if (root->directory == NULL)
	{
		if (!root->is_authorized)
			sf_require_file_privilege("read a URL");
		service->query = pstrdup(root->query != NULL ? root->query : "");
		return service;
	}
	if (options.directory == NULL || strcmp(options.directory, root->directory) != 0)
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR),
						errmsg("the server's directory was changed during the statement")));
	service->directory = without_closing_slashes(root->directory);
	if (sf_scheme_of(root->directory) == SF_SCHEME_S3)
		describe_s3(service, root, &options);
	else
		service->base_url = sf_escape_url(service->directory, URL_PUNCTUATION);
	return service;
}

/* Could a server take any part of a path for its parent? Some part at \, or end a name at ;. */
static bool
may_lead_out(const char *path)
{
	for (const char *p = path; (p = strstr(p, "..")) != NULL; p++)
		if ((p == path || strchr("/\\", p[-1]) != NULL) && strchr("/\\;", p[2]) != NULL)
			return true;
	return path[0] == '/';
}

/* Returns whether sf_plain_path would leave a path as it is. Other keys cannot be asked for. */
bool
sf_is_plain_path(const char *path)
{
	return !may_lead_out(path) && strncmp(path, "./", 2) != 0 && strstr(path, "/./") == NULL;
}

/* Returns a path or a pattern without its "." parts, or raises an error if it may lead out. */
char *
sf_plain_path(const SfService *service, const char *path)
{
	StringInfoData plain;

	if (service->directory != NULL && sf_scheme_of(path) != SF_NO_SCHEME)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("path on a server with a directory cannot be a URL"),
						errhint("Give only the part that follows the server's directory.")));
	initStringInfo(&plain);
	for (const char *part = path; *part != '\0';)
	{
		int len = (int) strcspn(part, "/");
		bool is_dot = len == 1 && part[0] == '.';

		len += part[len] == '/';
		appendBinaryStringInfo(&plain, part, is_dot ? 0 : len);
		part += len;
	}
	if (may_lead_out(plain.data))
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				 errmsg("path \"%s\" leads outside the server's directory", sf_printable(path)),
				 errdetail("Beneath a URL, a path cannot start with \"/\" or hold \"..\".")));
	return plain.data;
}

/* Returns the URL to ask for a file. It is not for showing. */
char *
sf_url_of(const SfService *service, const char *path)
{
	if (service->directory == NULL)
	{
		sf_check_url(path, "filename");
		return sf_escape_url(psprintf("%s%s", path, service->query), URL_PUNCTUATION);
	}
	path = psprintf("%s%s", sf_is_s3(service) ? service->prefix : "", sf_plain_path(service, path));
	return psprintf("%s/%s", service->base_url, sf_escape_url(path, "/"));
}

/* Returns what messages call a file. */
char *
sf_remote_name(const SfService *service, const char *path)
{
	return sf_printable(service->directory != NULL ? psprintf("%s/%s", service->directory, path)
												   : pnstrdup(path, strcspn(path, "?#")));
}
