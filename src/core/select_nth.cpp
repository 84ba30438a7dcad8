/*
 * select_nth.cpp
 *		Finding the key of a given position without a whole sort.
 */
#include <algorithm>

#include "core/select_nth.h"

void
sf_select_nth(uint64_t *keys, size_t count, size_t position)
{
	std::nth_element(keys, keys + position, keys + count);
}
