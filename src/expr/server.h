/*
 * server.h
 *		What the server computes for an evaluator.
 */
#ifndef SF_EXPR_SERVER_H
#define SF_EXPR_SERVER_H

#include "expr/node.h"
#include "expr/shape.h"

extern void sf_set_up_server_call(SfExpr *node, const SfShape *shape);
extern void sf_load_executor_row(SfEvaluator *evaluator, const Bitmapset *columns,
								 SfColumnBatch *batch, SfRow row);
extern Datum sf_run_executor(SfExpr *node, SfColumnBatch *batch, SfRow row, bool *is_null);

#endif
