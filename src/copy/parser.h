/*
 * parser.h
 *		The input of COPY FROM to rows.
 */
#ifndef SF_COPY_PARSER_H
#define SF_COPY_PARSER_H

#include "commands/copyfrom_internal.h"

typedef struct SfCopyParser SfCopyParser;

extern SfCopyParser *sf_parser_create(CopyFromState cstate, EState *estate);
extern bool sf_parser_next(SfCopyParser *parser, Datum *values, bool *nulls, int *record_len);
extern void sf_parser_error_context(void *parser);
extern void sf_parser_log_counts(const SfCopyParser *parser);

#endif
