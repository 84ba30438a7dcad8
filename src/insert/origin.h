/*
 * origin.h
 *		Traces a plan's latest row back to a line of a file.
 */
#ifndef SF_INSERT_ORIGIN_H
#define SF_INSERT_ORIGIN_H

#include "nodes/execnodes.h"

#include "scan/request.h"

extern SfOrigin sf_trace_row(PlanState *node);

#endif
