/*
 * filter.h
 *		Conditions that narrow a batch's selection.
 */
#ifndef SF_EXPR_FILTER_H
#define SF_EXPR_FILTER_H

#include "expr/expr.h"

typedef struct SfFilter SfFilter;

extern SfFilter *sf_filter_create(SfEvaluator *evaluator, List *conditions);
extern void sf_filter_apply(SfFilter *filter, SfColumnBatch *batch);
extern void sf_filter_reapply(SfFilter *filter, SfColumnBatch *batch, int first_row);
extern bool sf_filter_recheck(SfFilter *filter, SfColumnBatch *batch, SfRow row);
extern void sf_filter_note_rechecked(SfFilter *filter, const SfColumnBatch *batch, SfRow row);

#endif
