/*
 * url.h
 *		What the text of a URL tells, and which URLs the options take.
 */
#ifndef SF_COMMON_URL_H
#define SF_COMMON_URL_H

#include "common/option_types.h"

typedef enum SfScheme
{
	SF_NO_SCHEME,
	SF_SCHEME_HTTP,
	SF_SCHEME_HTTPS,
	SF_SCHEME_S3
} SfScheme;

extern SfScheme sf_scheme_of(const char *text);
extern char *sf_url_host(const char *url);
extern const char *sf_url_path(const char *url);
extern char *sf_escape_url(const char *text, const char *kept);
extern void sf_check_url(const char *url, const char *option);
extern char *sf_take_query(SfRoot *root, const char *filename);

/* Returns whether a path or a pattern lies on another machine. The path may be NULL. */
static inline bool
sf_is_remote(const SfRoot *root, const char *path)
{
	return sf_scheme_of(root->directory != NULL ? root->directory : path) != SF_NO_SCHEME;
}

#endif
