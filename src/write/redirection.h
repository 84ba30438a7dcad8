/*
 * redirection.h
 *		Keeping a server's directory from moving its tables' writes without the right to write.
 */
#ifndef SF_WRITE_REDIRECTION_H
#define SF_WRITE_REDIRECTION_H

#include "fmgr.h"

extern void sf_redirection_init(PGFunction validator);
extern void sf_hold_directories(void);

#endif
