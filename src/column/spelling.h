/*
 * spelling.h
 *		Rewrites a value that follows the column's options in the spelling that the server reads.
 */
#ifndef SF_COLUMN_SPELLING_H
#define SF_COLUMN_SPELLING_H

#include "column/converter.h"

extern char *sf_default_spelling(SfConverter *converter, const char *text, uint32 len);
extern ErrorData *sf_spelling_error(const SfConverter *converter, const char *text, uint32 len);

#endif
