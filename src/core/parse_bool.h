/*
 * parse_bool.h
 *		Booleans, with no branch on their value.
 */
#ifndef SF_CORE_PARSE_BOOL_H
#define SF_CORE_PARSE_BOOL_H

#include "core/parse_digits.h"

/* 1, 0, or any start of true, false, yes or no, in any case. */
SF_INLINE bool
sf_parse_bool(const char *text, uint32_t len, bool *value)
{
	/* The true words have odd numbers. */
	static const char words[][8] = {"", "true", "false", "yes", "no", "1", "0"};
	static const uint8_t by_initial[256] = {
		['t'] = 1, ['T'] = 1, ['f'] = 2, ['F'] = 2, ['y'] = 3,
		['Y'] = 3, ['n'] = 4, ['N'] = 4, ['1'] = 5, ['0'] = 6,
	};
	uint8_t word = by_initial[(uint8_t) text[0]];
	uint64_t differences = (sf_load_word(text) | SF_BYTES('a' - 'A')) ^ sf_load_word(words[word]);

	*value = word & 1;
	return len - 1 < 5 && differences << (64 - 8 * len) == 0;
}

#endif
