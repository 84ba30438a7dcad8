/*
 * header.h
 *		How header 'names' compares names at its most lenient.
 */
#ifndef SF_FORMAT_HEADER_H
#define SF_FORMAT_HEADER_H

extern bool sf_has_same_words(const char *name, size_t len, const char *wanted);

#endif
