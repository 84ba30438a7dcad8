/*
 * catch.h
 *		Running optional work, such as an estimate, without letting it fail the statement.
 */
#ifndef SF_COMMON_CATCH_H
#define SF_COMMON_CATCH_H

#include "nodes/nodes.h"

extern bool sf_try(void (*function)(void *argument), void *argument);
extern bool sf_is_safe_to_try(Node *expression);

#endif
