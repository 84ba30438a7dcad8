/*
 * constant.h
 *		Expressions that read no column.
 */
#ifndef SF_EXPR_CONSTANT_H
#define SF_EXPR_CONSTANT_H

#include "expr/node.h"

extern void sf_set_up_constant(SfExpr *node);
extern void sf_note_computed(SfEvaluator *evaluator, const SfExpr *root, const SfColumnBatch *batch,
							 SfRow row);

#endif
