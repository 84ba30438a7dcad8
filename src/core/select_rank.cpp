/*
 * select_rank.cpp
 *		Finding the key of a given rank without a whole sort.
 */
#include <algorithm>

#include "core/select_rank.h"

void
sf_select_rank(uint64_t *keys, size_t count, size_t rank)
{
	std::nth_element(keys, keys + rank, keys + count);
}
