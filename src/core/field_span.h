/*
 * field_span.h
 *		Where a field stands in its record, as the splitters of JSON, logs and words find it.
 */
#ifndef SF_CORE_FIELD_SPAN_H
#define SF_CORE_FIELD_SPAN_H

#include <stdbool.h>
#include <stdint.h>

typedef struct SfFieldSpan
{
	uint32_t start : 31;  /* counted from the record's first byte */
	uint32_t present : 1; /* else the record lacks the field, and the rest is zero */
	uint32_t len : 31;
	uint32_t escaped : 1; /* it may hold escapes that have yet to be undone */
} SfFieldSpan;

/* The span of a field that is present. */
static inline SfFieldSpan
sf_make_span(uint32_t start, uint32_t end, bool escaped)
{
	SfFieldSpan span = {start, 1, end - start, escaped};

	return span;
}

#endif
