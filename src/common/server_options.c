/*
 * server_options.c
 *		The options of servers and user mappings, and the rights to the files that they lead to.
 *
 * A validator is not told which server a table belongs to, and the server's options and privileges
 * can change later. So whether a table suits its server is checked each time that it is used.
 */
#include "postgres.h"

#include "catalog/pg_authid.h"
#include "foreign/foreign.h"
#include "miscadmin.h"

#include "common/compat.h"
#include "common/option_rules.h"
#include "common/option_values.h"
#include "common/server_options.h"
#include "common/url.h"

/* Raises an error unless the current user has a role's privileges. */
void
sf_require_role(Oid role, const char *action)
{
	if (!has_privs_of_role(GetUserId(), role))
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE), errmsg("permission denied to %s", action),
				 errdetail("Only roles with privileges of the \"%s\" role may do so.",
						   GetUserNameFromId(role, false))));
}

/* Raises "permission denied to <action>" unless the current user may choose a file to read. */
void
sf_require_file_privilege(const char *action)
{
	sf_require_role(ROLE_PG_READ_SERVER_FILES, action);
}

/* Checks a server's options against each other. */
void
sf_check_server_options(const SfServerOptions *server)
{
	const char *for_s3 = server->endpoint != NULL             ? "endpoint"
						 : server->region != NULL             ? "region"
						 : server->credential_command != NULL ? "credential_command"
															  : NULL;

	SF_REQUIRE(server->directory == NULL || server->directory[0] != '\0', INVALID_PARAMETER_VALUE,
			   "directory cannot be empty");
	SF_REQUIRE(for_s3 == NULL || sf_scheme_of(server->directory) == SF_SCHEME_S3,
			   INVALID_PARAMETER_VALUE, "option \"%s\" requires a directory that starts with s3://",
			   for_s3);
	sf_check_url(server->directory, "directory");
	if (server->endpoint != NULL)
		sf_check_url(server->endpoint, "endpoint");

	/* The region becomes part of a host's name. */
	SF_REQUIRE(server->region == NULL ||
				   (server->region[0] != '\0' && strchr(server->region, '.') == NULL &&
					strcmp(server->region, sf_escape_url(server->region, "")) == 0),
			   INVALID_PARAMETER_VALUE, "region must be a name such as eu-west-1");
}

/* Raises an error unless a value, if there is one, can stand in a header. It does not show it. */
static void
check_header_word(const char *value, const char *name)
{
	for (const unsigned char *p = (const unsigned char *) value; p != NULL && *p != '\0'; p++)
		SF_REQUIRE(*p > ' ' && *p < 0x7F, INVALID_PARAMETER_VALUE,
				   "%s can hold only printable ASCII characters, and no space", name);
}

/* Checks the options of a user mapping, or what stands for them. */
void
sf_check_credentials(const SfCredentials *credentials)
{
	SF_REQUIRE((credentials->access_key_id == NULL) == (credentials->secret_access_key == NULL),
			   INVALID_PARAMETER_VALUE,
			   "access_key_id and secret_access_key must be given together");
	SF_REQUIRE(credentials->session_token == NULL || credentials->access_key_id != NULL,
			   INVALID_PARAMETER_VALUE, "session_token requires access_key_id");
	check_header_word(credentials->access_key_id, "access_key_id");
	check_header_word(credentials->session_token, "session_token");
}

static SfRoot
plain_root(const ForeignServer *server)
{
	return (SfRoot){.directory = sf_option_in(server->options, "directory"),
					.is_authorized = true,
					.server = server->serverid,
					.user = GetUserId()};
}

/*
 * Returns the root for paths that the current user gives to a server, as in inference. That takes
 * USAGE if the server has a directory. Otherwise it takes pg_read_server_files, and the error is
 * "permission denied to <action>".
 */
SfRoot
sf_root_of_server(Oid serverid, const char *action)
{
	const ForeignServer *server = GetForeignServer(serverid);
	SfRoot root = plain_root(server);

	if (root.directory == NULL)
		sf_require_file_privilege(action);
	else if (sf_check_server_usage(serverid, GetUserId()) != ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FOREIGN_SERVER, server->servername);
	return root;
}

/* Returns the root of a table, which has either the option path, or else filename or program. */
SfRoot
sf_root_of_table(Oid serverid, Oid owner, bool has_path)
{
	const ForeignServer *server = GetForeignServer(serverid);
	SfRoot root = plain_root(server);

	if (has_path && root.directory == NULL)
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("option \"path\" requires a server with a directory"),
						errdetail("Server \"%s\" has none.", server->servername)));
	if (!has_path && root.directory != NULL)
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("tables of server \"%s\" cannot have \"filename\" or \"program\"",
							   server->servername),
						errhint("The server has a directory. Set \"path\" to a name beneath it.")));
	if (has_path && sf_check_server_usage(serverid, owner) != ACLCHECK_OK)
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("permission denied for foreign server %s", server->servername),
						errdetail("The table's owner, \"%s\", must have USAGE on the server.",
								  GetUserNameFromId(owner, false))));
	return root;
}

/* Has a root refuse the links that lead out of a table's pattern, unless the table allows them. */
void
sf_limit_links(SfRoot *root, const SfOptions *options)
{
	if (root->directory != NULL || options->follow_links || options->filename == NULL ||
		strpbrk(options->filename, SF_WILDCARDS) == NULL)
		return;
	root->patterns = list_make1(options->filename);
	if (options->write_to != NULL)
		root->patterns = lappend(root->patterns, options->write_to);
}
