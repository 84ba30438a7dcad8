/*
 * delimited.h
 *		The csv and text formats.
 */
#ifndef SF_FORMAT_DELIMITED_H
#define SF_FORMAT_DELIMITED_H

#include "format/lines.h"
#include "format/window.h"

#endif
