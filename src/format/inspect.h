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

#endif
