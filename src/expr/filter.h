/*
 * filter.h
 *		Conditions that are tested a batch at a time.
 */
#ifndef SF_EXPR_FILTER_H
#define SF_EXPR_FILTER_H

#include "expr/vector.h"

extern SfFilter *sf_filter_create(SfScan *scan, List *conditions);
extern void sf_filter_forget_operands(SfFilter *filter);
extern int sf_filter_run(SfFilter *filter, SfSelection selection, SfRow *out, SfDoubts *doubts);

#endif
