/*
 * links.h
 *		Keeping the symbolic links that wildcards match within the pattern's fixed folder.
 *
 * The fixed folder is what a pattern spells out before its first wildcard, and each choice of
 * braces has its own. An administrator chose it, so it may have any links. Whoever delivers files
 * chooses the names beneath it, and must not be able to have the server read anything else.
 */
#ifndef SF_STORE_LINKS_H
#define SF_STORE_LINKS_H

#include "nodes/pg_list.h"

extern int sf_open_match(List *patterns, const char *path, int flags);
extern bool sf_link_leads_outside(List *patterns, const char *path);
extern void sf_refuse_link(const char *path);
extern char *sf_real_path(const char *path);

#endif
