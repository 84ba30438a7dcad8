/*
 * hidden_names.h
 *		The names of written files, and those that they have until their transaction commits.
 *
 * A file that will be called NAME is written as .simd_fdw-OWNER~NAME, and becomes
 * .simd_fdw-OWNER+NAME when its statement ends. OWNER tells the cluster, the session and the
 * transaction. The functions of root.h show a transaction's own finished files under their future
 * names, and hide all others. Parallel workers know their leader's OWNER, so they see the
 * same files without being told of them.
 *
 * Later statements may add rows to a finished file, but only until a listing has shown it. From
 * then on a cursor, a load or an index may rely on what it holds.
 */
#ifndef SF_STORE_HIDDEN_NAMES_H
#define SF_STORE_HIDDEN_NAMES_H

#include <limits.h>

/* The length of what replaces the * in a name: 20240131T235959123456Z-0a1b2c3d. */
#define SF_UNIQUE_NAME_LEN 31

/* A hidden name is longer than the future name by less than this. */
#define SF_HIDDEN_PREFIX_SIZE 48

extern void sf_make_unique_name(char out[SF_UNIQUE_NAME_LEN + 1]);
extern bool sf_has_unique_part(const char *name);
extern bool sf_hidden_path(char out[PATH_MAX], const char *path, bool finished);
extern bool sf_may_be_uncommitted(const char *path, char hidden[PATH_MAX]);
extern const char *sf_visible_name(const char *name);
extern bool sf_was_listed(const char *name);
extern bool sf_is_leftover(const char *name);

#endif
