/*
 * utf16.h
 *		The stage that turns UTF-16, which the server does not know, into UTF-8.
 */
#ifndef SF_INPUT_UTF16_H
#define SF_INPUT_UTF16_H

#include "store/stream.h"

extern SfStream *sf_utf16_open(SfStream *below, bool big_endian);

#endif
