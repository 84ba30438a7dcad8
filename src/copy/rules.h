/*
 * rules.h
 *		Decides whether a COPY must be left to the server.
 */
#ifndef SF_COPY_RULES_H
#define SF_COPY_RULES_H

#include "copy/statement.h"

extern const char *sf_copy_obstacle(SfCopy *copy);
extern bool sf_copy_analyze_query(SfCopy *copy);
extern bool sf_copy_analyze_where(SfCopy *copy);

#endif
