/*
 * server_options.h
 *		The options of servers and user mappings, and the rights to the files that they lead to.
 */
#ifndef SF_COMMON_SERVER_OPTIONS_H
#define SF_COMMON_SERVER_OPTIONS_H

#include "common/option_types.h"

#define SF_WILDCARDS "*?["

extern void sf_require_role(Oid role, const char *action);
extern void sf_require_file_privilege(const char *action);
extern void sf_check_server_options(const SfServerOptions *server);
extern void sf_check_credentials(const SfCredentials *credentials);
extern SfRoot sf_root_of_server(Oid server, const char *action);
extern SfRoot sf_root_of_table(Oid server, Oid owner, bool has_path);
extern void sf_limit_links(SfRoot *root, const SfOptions *options);

#endif
