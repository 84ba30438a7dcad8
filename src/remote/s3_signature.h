/*
 * s3_signature.h
 *		Signs a request to S3, by version 4 of AWS's scheme.
 */
#ifndef SF_REMOTE_S3_SIGNATURE_H
#define SF_REMOTE_S3_SIGNATURE_H

#include "common/sha2.h"

#include "http/http.h"
#include "remote/service.h"

#define SF_PAYLOAD_TYPE "application/octet-stream"

extern void sf_sha256(const char *bytes, size_t len, uint8 digest[PG_SHA256_DIGEST_LENGTH]);
extern void sf_sign(SfTransfer *transfer, const SfCredentials *credentials, const char *region);

#endif
