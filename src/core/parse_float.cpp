/*
 * parse_float.cpp
 *		fast_float, for C. Nothing here may need the C++ runtime, which is not linked.
 */
#undef _GLIBCXX_ASSERTIONS

#include <cmath>

#include <fast_float/fast_float.h>

#include "core/parse_float.h"

/* Old versions of fast_float do not report underflow, so a zero must be seen to be one. */
static bool
spells_zero(const char *text, const char *end)
{
	for (; text < end && *text != 'e' && *text != 'E'; text++)
		if (*text >= '1' && *text <= '9')
			return false;
	return true;
}

/* The whole text as one number. Subnormals are left out because C libraries differ on them. */
template <typename Float>
static bool
parse(const char *text, uint32_t len, char point, Float *value)
{
	const char *end = text + len;
	const fast_float::parse_options options(fast_float::chars_format::general, point);

	if (len > 1 && text[0] == '+' && text[1] != '-')
		text++;

	const auto result = fast_float::from_chars_advanced(text, end, *value, options);

	if (result.ec != std::errc() || result.ptr != end)
		return false;
	return std::isnormal(*value) || (*value == 0 && spells_zero(text, end));
}

/* Rounds to a double. */
bool
sf_parse_double(const char *text, uint32_t len, char point, double *value)
{
	return parse(text, len, point, value);
}

/* Rounds straight to a float: going through a double would round twice. */
bool
sf_parse_float(const char *text, uint32_t len, char point, float *value)
{
	return parse(text, len, point, value);
}
