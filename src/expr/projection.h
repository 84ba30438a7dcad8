/*
 * projection.h
 *		Some expressions of a batch with nothing left open, for readers that need every value.
 */
#ifndef SF_EXPR_PROJECTION_H
#define SF_EXPR_PROJECTION_H

#include "expr/expr.h"

typedef struct SfProjection
{
	/* What sf_projection_next has found: rows that belong to the batch, with no value pending. */
	SfSelection selection;
	const SfVector **vectors;
	int nvectors;
	SfColumnBatch *batch;
	SfSelection left; /* its rows that are still to come */

	/* The rest is private. */
	SfExpr **exprs;
	const SfVector **evaluated;
	SfVector **copies; /* take the values that the server computes; made when needed */
	MemoryContext context;
	MemoryContext values; /* holds what those point to */
	MemoryContext row_memory;
	SfRow rows[SF_MAX_BATCH_ROWS];
} SfProjection;

extern SfProjection *sf_projection_create(SfEvaluator *evaluator, List *expressions);
extern void sf_projection_begin(SfProjection *projection, SfColumnBatch *batch);
extern bool sf_projection_next(SfProjection *projection);
extern bool sf_projection_next_lazily(SfProjection *projection);

#endif
