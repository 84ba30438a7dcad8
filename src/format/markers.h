/*
 * markers.h
 *		Passes over one column's fields that trim them and find the NULL markers.
 */
#ifndef SF_FORMAT_MARKERS_H
#define SF_FORMAT_MARKERS_H

#include "common/options.h"
#include "core/fields.h"

extern void sf_trim_fields(SfSelection selection, SfFields fields);
extern void sf_mark_fields(const char *text, uint8 state, SfSelection selection, SfFields fields);
extern void sf_mark_null_values(const SfValueOptions *options, SfSelection selection,
								SfFields fields);

#endif
