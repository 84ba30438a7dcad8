/*
 * split_words.h
 *		Splitting a line into fields that runs of blanks separate, or single tabs.
 *
 * A field may stand in double quotes, with "" for a quote, if a separator or the line's end comes
 * after the closing one. Any other quote is data. The line must be followed by SF_PADDING.
 *
 * Each function fills in up to max spans, and returns the number of fields, or max + 1 if there are
 * more.
 */
#ifndef SF_CORE_SPLIT_WORDS_H
#define SF_CORE_SPLIT_WORDS_H

#include "core/field_span.h"

extern uint32_t sf_split_words(const char *text, uint32_t len, SfFieldSpan *spans, uint32_t max);
extern uint32_t sf_split_at_tabs(const char *text, uint32_t len, SfFieldSpan *spans, uint32_t max);

/* A byte at a time: the twin of sf_split_words, which also calls it for a line with quotes. */
extern uint32_t sf_split_words_plain(const char *text, uint32_t len, SfFieldSpan *spans,
									 uint32_t max);

extern char *sf_undouble_quotes(const char *p, const char *end, char *out);

#endif
