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
extern void sf_check_after_marker(SfReader *reader, const SfRecord *marker);
extern void sf_report_record(SfReader *reader, const SfRecord *record, SfFault *fault);
extern void sf_set_joined_lines_fault(const SfReader *reader, const SfRecord *record,
									  SfFault *fault);

/*
 * Is the warning of a quote that was left open still to be given? Under the other stray_quotes such
 * a quote leads to a stray one.
 */
static inline bool
sf_checks_open_quotes(const SfReader *reader)
{
	return reader->dialect.stray_quotes == SF_STRAY_LITERAL &&
		   (reader->warned & (1U << SF_FAULT_OPEN_QUOTE_WARNING)) == 0;
}

#endif
