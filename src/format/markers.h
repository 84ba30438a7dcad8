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
extern void sf_unwrap_formulas(SfSelection selection, SfFields fields);

/* Is a padded field written as ="...", which makes a spreadsheet keep it as text? */
SF_INLINE bool
sf_is_formula_text(const char *text, uint32 len)
{
	return (len >= 3) & (text[0] == '=') & (text[1] == '"') & ((text + len)[-1] == '"');
}

#endif
