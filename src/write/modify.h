/*
 * modify.h
 *		The wrapper's callbacks for INSERT and COPY FROM.
 */
#ifndef SF_WRITE_MODIFY_H
#define SF_WRITE_MODIFY_H

#include "foreign/fdwapi.h"

extern void sf_add_modify_routines(FdwRoutine *routine);

#endif
