/*
 * memo.h
 *		Remembers a function's results, so that it is called once for an input that repeats.
 */
#ifndef SF_EXPR_MEMO_H
#define SF_EXPR_MEMO_H

#include "column/vector.h"

typedef struct SfMemo SfMemo;

extern SfMemo *sf_memo_create(bool by_value, int type_len, Size *total_size);
extern void sf_memo_begin_batch(SfMemo *memo, bool forget);
extern bool sf_memo_find(SfMemo *memo, const SfVector *const *args, int nargs, size_t row,
						 NullableDatum *result);
extern void sf_memo_add(SfMemo *memo, NullableDatum result);

#endif
