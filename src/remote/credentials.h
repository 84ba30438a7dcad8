/*
 * credentials.h
 *		The credentials for S3: those of a user mapping, or what credential_command prints.
 */
#ifndef SF_REMOTE_CREDENTIALS_H
#define SF_REMOTE_CREDENTIALS_H

#include "remote/service.h"

extern const SfCredentials *sf_credentials_of(const SfService *service);
extern void sf_renew_credentials(const SfService *service);

#endif
