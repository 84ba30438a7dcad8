/*
 * in_list.h
 *		IN and NOT IN with a list that is the same for every row.
 */
#ifndef SF_EXPR_IN_LIST_H
#define SF_EXPR_IN_LIST_H

#include "expr/kernel.h"

extern void sf_test_list(SfCall *call, SfSelection selection);

#endif
