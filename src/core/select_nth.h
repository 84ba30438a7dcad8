/*
 * select_nth.h
 *		Finding the key of a given position without a whole sort.
 */
#ifndef SF_CORE_SELECT_NTH_H
#define SF_CORE_SELECT_NTH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif

	/* Moves to keys[position] what a sort would, with no greater key before it and no less after.
	 */
	extern void sf_select_nth(uint64_t *keys, size_t count, size_t position);

#ifdef __cplusplus
}
#endif

#endif
