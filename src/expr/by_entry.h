/*
 * by_entry.h
 *		Computes an expression of one column once for each entry of that column's dictionary.
 */
#ifndef SF_EXPR_BY_ENTRY_H
#define SF_EXPR_BY_ENTRY_H

#include "expr/node.h"
#include "expr/shape.h"

extern void sf_set_up_by_entry(SfExpr *node, const SfShape *shape);

#endif
