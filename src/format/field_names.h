/*
 * field_names.h
 *		The names that a file gives its fields, and which of them a table takes.
 */
#ifndef SF_FORMAT_FIELD_NAMES_H
#define SF_FORMAT_FIELD_NAMES_H

#include "format/reader.h"

/* The name is printable, and lasts only for the call. column is -1 if none takes the field. */
typedef void (*SfFieldVisitor)(void *argument, const char *name, int column);

extern bool sf_names_its_fields(const SfOptions *options);
extern void sf_visit_field_names(SfReader *reader, const char *path, SfFieldVisitor visitor,
								 void *argument);

#endif
