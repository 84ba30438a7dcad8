/*
 * parse_float.h
 *		Correctly rounded floats of any length, with an optional exponent.
 */
#ifndef SF_CORE_PARSE_FLOAT_H
#define SF_CORE_PARSE_FLOAT_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif

	/* These accept only normal numbers and true zeros. */
	extern bool sf_parse_double(const char *text, uint32_t len, char point, double *value);
	extern bool sf_parse_float(const char *text, uint32_t len, char point, float *value);

#ifdef __cplusplus
}
#endif

#endif
