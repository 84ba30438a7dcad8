/*
 * w3c.h
 *		Logs in the W3C's extended format, which IIS and many proxies write, and Zeek's logs.
 */
#ifndef SF_FORMAT_W3C_H
#define SF_FORMAT_W3C_H

#include "format/reader.h"

/* A #Fields: line may name this many. */
#define SF_MAX_W3C_FIELDS 1600

extern void sf_begin_w3c(SfReader *reader);
extern List *sf_zeek_column_types(const char *line);
extern List *sf_w3c_field_names(const char *line, size_t len);

#endif
