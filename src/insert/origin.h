/*
 * origin.h
 *		Traces a plan's latest row back to a line of a file.
 */
#ifndef SF_INSERT_ORIGIN_H
#define SF_INSERT_ORIGIN_H

#include "nodes/execnodes.h"

typedef struct SfRowOrigin
{
	const char *file; /* NULL if unknown */
	int64 line;
} SfRowOrigin;

extern SfRowOrigin sf_trace_row(PlanState *node);

#endif
