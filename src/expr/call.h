/*
 * call.h
 *		Calls of functions that have a kernel.
 */
#ifndef SF_EXPR_CALL_H
#define SF_EXPR_CALL_H

#include "expr/node.h"
#include "expr/shape.h"

extern void sf_set_up_call(SfExpr *node, const SfShape *shape);

#endif
