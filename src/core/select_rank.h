/*
 * select_rank.h
 *		Finding the key of a given rank without a whole sort.
 */
#ifndef SF_CORE_SELECT_RANK_H
#define SF_CORE_SELECT_RANK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif

	/* Moves to keys[rank] what a sort would, with no greater key before it and no less after. */
	extern void sf_select_rank(uint64_t *keys, size_t count, size_t rank);

#ifdef __cplusplus
}
#endif

#endif
