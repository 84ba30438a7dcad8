/*
 * binary_encoding.h
 *		The encoding of text in format binary, which must not depend on the session.
 *
 * The types' send and receive functions convert text to and from the client's encoding, and take
 * no other as an argument. So there is no way but to lend them one for the length of a call.
 */
#ifndef SF_COMMON_BINARY_ENCODING_H
#define SF_COMMON_BINARY_ENCODING_H

#include "common/option_types.h"

extern int sf_binary_encoding(const SfOptions *options);
extern int sf_lend_client_encoding(int encoding);

#endif
