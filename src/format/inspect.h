/*
 * inspect.h
 *		Checking the records of a window one by one.
 */
#ifndef SF_FORMAT_INSPECT_H
#define SF_FORMAT_INSPECT_H

#include "format/window.h"

typedef enum SfVerdict
{
	SF_RECORD_GOOD,
	SF_RECORD_DROPPED,
	SF_RECORD_ENDS_DATA,
	SF_RECORD_FAULTY
} SfVerdict;

extern SfVerdict sf_inspect_bytes(SfReader *reader, const SfRecord *record, SfFault *fault);
extern SfVerdict sf_inspect_row(SfReader *reader, SfRecord *record, SfFault *fault);
extern bool sf_is_blank_record(const SfReader *reader, const SfRecord *record);
extern void sf_report_record(SfReader *reader, const SfRecord *record, SfFault *fault);
extern void sf_set_joined_lines_fault(const SfReader *reader, const SfRecord *record,
									  SfFault *fault);

/* Is the warning of a row of bare delimiters still to be given? */
static inline bool
sf_checks_empty_rows(const SfReader *reader)
{
	return reader->options->header == SF_HEADER_NAMES && !reader->options->skip_empty_rows_given &&
		   reader->nfields > 1 && (reader->warned & (1U << SF_FAULT_EMPTY_ROW_WARNING)) == 0;
}

/* The same for a quote that was left open. Under the other stray_quotes it leads to a stray one. */
static inline bool
sf_checks_open_quotes(const SfReader *reader)
{
	return reader->dialect.literal_quotes &&
		   (reader->warned & (1U << SF_FAULT_OPEN_QUOTE_WARNING)) == 0;
}

#endif
