/*
 * client.h
 *		The messages of the COPY protocol.
 */
#ifndef SF_COPY_CLIENT_H
#define SF_COPY_CLIENT_H

#include "lib/stringinfo.h"

#include "store/source.h"

#define SF_COPY_IN_RESPONSE 'G'
#define SF_COPY_OUT_RESPONSE 'H'
#define SF_COPY_DATA 'd'
#define SF_COPY_DONE 'c'
#define SF_COPY_FAIL 'f'

extern void sf_announce_copy(char response, bool binary, int ncolumns);
extern void sf_send_copy_data(const char *data, size_t len);
extern bool sf_gather_copy_data(StringInfo data, int wanted, int *longest);
extern SfSource *sf_client_source_open(int ncolumns);
extern void sf_report_lost_client(void);

#endif
