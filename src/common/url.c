/*
 * url.c
 *		What the text of a URL tells, and which URLs the options take.
 *
 * No message here quotes a URL, which may hold a password.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "common/url.h"

#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

/* The text may be NULL. */
SfScheme
sf_scheme_of(const char *text)
{
	static const char *const starts[] = {NULL, "http://", "https://", "s3://"};

	for (SfScheme scheme = SF_SCHEME_HTTP; text != NULL && scheme <= SF_SCHEME_S3; scheme++)
		if (pg_strncasecmp(text, starts[scheme], strlen(starts[scheme])) == 0)
			return scheme;
	return SF_NO_SCHEME;
}

/* Returns what follows the host and the port, of a URL with a known scheme. */
const char *
sf_url_path(const char *url)
{
	const char *host = strchr(url, '/') + 2;

	return host + strcspn(host, "/?#");
}

/* Returns the host with its port, or the bucket. */
char *
sf_url_host(const char *url)
{
	const char *host = strchr(url, '/') + 2;

	return pnstrdup(host, sf_url_path(url) - host);
}

/* Writes each byte as %XX, but those that never need it and those that are to be kept. */
char *
sf_escape_url(const char *text, const char *kept)
{
	StringInfoData out;

	initStringInfo(&out);
	for (; *text != '\0'; text++)
	{
		if (strchr(UNRESERVED, *text) != NULL || strchr(kept, *text) != NULL)
			appendStringInfoChar(&out, *text);
		else
			appendStringInfo(&out, "%%%02X", (unsigned char) *text);
	}
	return out.data;
}

static void
refuse_url(const char *option, const char *detail, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid URL for %s", option),
					errdetail("%s", detail), hint != NULL ? errhint("%s", hint) : 0));
}

/* Checks the value of filename, directory or endpoint. Only the last must be a URL, or even set. */
void
sf_check_url(const char *url, const char *option)
{
	SfScheme scheme = sf_scheme_of(url);
	bool is_endpoint = strcmp(option, "endpoint") == 0;
	const char *host;
	const char *path;

	if (is_endpoint && scheme != SF_SCHEME_HTTP && scheme != SF_SCHEME_HTTPS)
		refuse_url(option, "It must start with https:// or http://.", NULL);
	if (scheme == SF_NO_SCHEME)
		return;
	host = sf_url_host(url);
	path = sf_url_path(url);
	if (strchr(host, '@') != NULL)
		refuse_url(option, "It has a user name in it.", "Credentials belong in a user mapping.");
	if (host[0] == '\0' || host[0] == '.' ||
		strcmp(host, sf_escape_url(host, scheme == SF_SCHEME_S3 ? "" : ":[]")) != 0)
		refuse_url(option, "The name of its host or bucket is missing or malformed.", NULL);
	if (is_endpoint && path[path[0] == '/'] != '\0')
		refuse_url(option, "It must end after the host and the port.",
				   "The bucket belongs in the option directory.");
	if (strcmp(option, "filename") == 0 && scheme == SF_SCHEME_S3)
		refuse_url(option, "Objects in S3 are reached through a server.",
				   "Make one with directory 's3://bucket', and give a path beneath that.");
	if (strcmp(option, "directory") == 0 &&
		(scheme == SF_SCHEME_S3 ? path[0] != '\0' && path[0] != '/' : strpbrk(path, "?#") != NULL))
		refuse_url(option, "It cannot have a query string or a fragment.", NULL);
}

/*
 * Returns the name under which a file is known. That of a URL lacks the query string, which often
 * holds a secret. It goes into the root, where nothing but a request finds it.
 */
char *
sf_take_query(SfRoot *root, const char *filename)
{
	size_t len;

	if (root->directory != NULL || sf_scheme_of(filename) == SF_NO_SCHEME)
		return unconstify(char *, filename);
	sf_check_url(filename, "filename");
	len = strcspn(filename, "?#");
	root->query = pnstrdup(filename + len, strcspn(filename + len, "#"));
	return pnstrdup(filename, len);
}
