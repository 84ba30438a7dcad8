/*
 * hints.h
 *		The option that would let a bad record be read.
 *
 * Each function returns a hint or NULL. All but sf_general_hint tell of what the file holds.
 */
#ifndef SF_SNIFF_HINTS_H
#define SF_SNIFF_HINTS_H

#include "scan/hints.h"
#include "sniff/hints_sample.h"

/* hints.c */
extern const SfHintRoutines sf_hint_routines;
extern const char *sf_general_hint(const SfReader *reader, const SfFault *fault);
extern const char *sf_fault_hint(SfReader *reader, const SfFault *fault);
extern const char *sf_layout_hint(const SfHintSample *sample);
extern const char *sf_delimiter_hint(const SfHintSample *sample, const char *value);
extern bool sf_sample_is_ragged(const SfHintSample *sample);

/* hints_bytes.c */
extern const char *sf_file_kind_hint(const SfReader *reader, const SfHintSample *sample);
extern const char *sf_encoding_hint(const SfReader *reader, const SfHintSample *sample);

/* hints_header.c */
extern const char *sf_unread_header_hint(const SfHintSample *sample);
extern const char *sf_missing_name_hint(const SfHintSample *sample, int column);

#endif
