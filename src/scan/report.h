/*
 * report.h
 *		Telling the user of bad records and values, as far as privileges and on_error allow.
 */
#ifndef SF_SCAN_REPORT_H
#define SF_SCAN_REPORT_H

#include "scan/state.h"

/* A value on its way through the slow path. */
typedef struct SfValuePlace
{
	SfScan *scan;
	const SfColumn *column;
	int row; /* in the batch, or -1 for a value of the whole file */
	const char *text;
	size_t len;
} SfValuePlace;

extern bool sf_may_show_record(const SfScan *scan);
extern bool sf_may_show_column(const SfScan *scan, int index);

extern SfOrigin sf_scan_origin(SfScan *scan, int row);
extern void sf_input_context(void *scan);
extern void sf_value_context(void *place);
extern ErrorData *sf_convert_in_place(SfValuePlace *place, bool softly, Datum *value);

extern void sf_report_fault(SfScan *scan, const SfFault *fault);
extern void sf_report_bad_value(SfValuePlace *place, const ErrorData *error);
extern void sf_report_useless_file(SfScan *scan);
extern void sf_report_totals(SfScan *scan);

#endif
