/*
 * hints.h
 *		How a scan gets the hints for its errors.
 *
 * A scan never guesses, and a hint is a guess. So the scan describes what went wrong, and routines
 * that the module installs when it is loaded turn that into advice. Each returns a hint or NULL.
 */
#ifndef SF_SCAN_HINTS_H
#define SF_SCAN_HINTS_H

#include "access/tupdesc.h"

#include "format/reader.h"

/* A field of the reader's current batch that its column's type has refused. */
typedef struct SfRefusedValue
{
	SfReader *reader;
	TupleDesc descriptor;
	int column;
	SfRow row;
	const char *text;
	size_t len;
} SfRefusedValue;

/* Unless may_show_record is set, a hint must tell nothing of what the file's other fields hold. */
typedef struct SfHintRoutines
{
	const char *(*for_value)(const SfRefusedValue *value, bool may_show_record);
	const char *(*for_fault)(SfReader *reader, const SfFault *fault, bool may_show_record);

	/* For a file of which on_error has skipped every record. */
	const char *(*for_skipped_file)(SfReader *reader);
} SfHintRoutines;

extern void sf_set_hint_routines(const SfHintRoutines *routines);

#endif
