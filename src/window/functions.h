/*
 * functions.h
 *		The calls of window functions, while a node runs.
 *
 * Arguments are evaluated as rows arrive, and spooled with them. The server evaluates one only for
 * the rows that a result is made of, so what kernels decline stays pending until it is used.
 */
#ifndef SF_WINDOW_FUNCTIONS_H
#define SF_WINDOW_FUNCTIONS_H

#include "expr/expr.h"
#include "window/frame.h"

typedef struct SfWindowArgument
{
	SfExpr *expr; /* NULL for count(*) */
	int column;   /* in the spool */
} SfWindowArgument;

typedef struct SfWindowCall SfWindowCall;

/* Sets the result for some consecutive rows of a page, which follow those of the last call. */
typedef void SfComputeCall(SfWindowCall *call, SfSpoolReader *page, SfSelection selection);

struct SfWindowCall
{
	const WindowFunc *function;
	SfWindow *window;
	SfWindowArgument argument;
	SfWindowArgument fallback; /* the default of lag and lead */
	SfVector *result;          /* which has been begun for compute */

	/* These are set by sf_begin_window_call. */
	SfComputeCall *compute;
	SfSpoolReader *reader;
	int64 number; /* a constant argument, or the latest dense rank */
	struct SfFrameAggregate *aggregate;
	struct SfFrameSum *sum; /* NULL unless the aggregate has that shortcut, and still takes it */
};

/* What the planner needs to know of a function that is no aggregate. */
typedef struct SfWindowFunction
{
	Oid function;
	SfComputeCall *compute;
	int constant;     /* the argument that must be one, from one; or zero */
	bool looks_ahead; /* past the current row's peers and frame */
} SfWindowFunction;

extern const SfWindowFunction *sf_find_window_function(Oid function);
extern void sf_begin_window_call(SfWindowCall *call);

#endif
