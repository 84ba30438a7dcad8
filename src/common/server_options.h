/*
 * server_options.h
 *		A server's option directory, and the rights to the files beneath it or elsewhere.
 */
#ifndef SF_COMMON_SERVER_OPTIONS_H
#define SF_COMMON_SERVER_OPTIONS_H

#include "nodes/pg_list.h"

/* Where paths are resolved. input/root.h has the functions that take one. */
typedef struct SfRoot
{
	const char *directory; /* paths are relative to it and stay beneath it; NULL for anywhere */
	bool is_authorized;    /* with no directory: the right to the paths has already been checked */

	/* If set, reading any path reads this open file, as far as it went when it was opened. */
	const struct SfSource *pinned;
} SfRoot;

extern void sf_require_role(Oid role, const char *action);
extern void sf_require_file_privilege(const char *action);
extern void sf_validate_server_options(List *options);
extern SfRoot sf_root_of_server(Oid server, const char *action);
extern SfRoot sf_root_of_table(Oid server, Oid owner, bool has_path);

#endif
