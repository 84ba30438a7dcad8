/*
 * address.h
 *		Tells public addresses from those that only this machine or its network can reach.
 */
#ifndef SF_HTTP_ADDRESS_H
#define SF_HTTP_ADDRESS_H

#include <stdbool.h>

extern bool sf_is_public_address(const char *text);

#endif
