/*
 * utf8.cpp
 *		Checks that a window is valid UTF-8, looking only at the blocks that are not ASCII.
 *
 * In most text such blocks are few and scattered, and a call for each would cost more than its
 * check. So they are copied together, and simdjson checks many at once.
 */
#include <algorithm>
#include <cstring>

#include <simdjson.h>

#include "format/utf8.h"

static const size_t BLOCK = 64;
static const size_t BLOCKS_PER_ROUND = 256;

/* A NUL is valid UTF-8, but the server does not take it. */
static bool
is_valid(const char *text, size_t len)
{
	return simdjson::validate_utf8(text, len) && memchr(text, 0, len) == nullptr;
}

/* How many bytes at the end of some text belong to a character that may go on. */
static size_t
open_length(const char *end)
{
	for (size_t count = 1; count <= 3; count++)
		if ((unsigned char) *(end - count) >= 0xC0)
			return count;
	return 0;
}

/*
 * Lists the blocks to check among some, and returns how many they are. The block after one that
 * ends in a foreign byte is listed too. Otherwise the start of a character that is cut short could
 * meet a stray end of one from much later.
 */
static size_t
list_blocks(const uint64_t *foreign, size_t first, size_t end, uint32_t *numbers)
{
	uint64_t before = first > 0 ? foreign[first - 1] : 0;
	size_t count = 0;

	for (size_t block = first; block < end; before = foreign[block++])
	{
		numbers[count] = (uint32_t) block;
		count += (foreign[block] | before >> 63) != 0;
	}
	return count;
}

/* A character that may go on in the next round is carried over to the start of the copy. */
bool
sf_is_valid_utf8(const char *data, uint32_t len, const uint64_t *foreign)
{
	char copy[(BLOCKS_PER_ROUND + 1) * BLOCK];
	uint32_t numbers[BLOCKS_PER_ROUND];
	size_t nblocks = len / BLOCK;
	size_t used = 0;

	for (size_t first = 0; first < nblocks; first += BLOCKS_PER_ROUND)
	{
		size_t count =
			list_blocks(foreign, first, std::min(first + BLOCKS_PER_ROUND, nblocks), numbers);
		size_t open;

		if (count == 0)
			continue;
		for (size_t i = 0; i < count; i++, used += BLOCK)
			memcpy(copy + used, data + numbers[i] * BLOCK, BLOCK);
		open = open_length(copy + used);
		if (!is_valid(copy, used - open))
			return false;
		memmove(copy, copy + used - open, open);
		used = open;
	}
	memcpy(copy + used, data + nblocks * BLOCK, len % BLOCK);
	return is_valid(copy, used + len % BLOCK);
}
