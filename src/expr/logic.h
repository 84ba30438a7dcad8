/*
 * logic.h
 *		The expressions that are syntax rather than functions: AND, OR, CASE and the like.
 */
#ifndef SF_EXPR_LOGIC_H
#define SF_EXPR_LOGIC_H

#include "expr/node.h"
#include "expr/shape.h"

extern void sf_set_up_logic(SfExpr *node, const SfShape *shape);

#endif
