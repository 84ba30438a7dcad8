/*
 * s3_signature.c
 *		Signs a request to S3, by version 4 of AWS's scheme.
 *
 * libcurl can do that too, but its versions differ in how they treat a query and an odd key. The
 * URL must already be in the canonical form: escaped once, with its parameters in order, and an
 * equals sign after each.
 */
#include "postgres.h"

#include <time.h>

#include "common/cryptohash.h"
#include "common/hmac.h"
#include "lib/stringinfo.h"
#include "pgtime.h"
#include "utils/builtins.h"

#include "remote/s3_signature.h"

#define DIGEST_LEN PG_SHA256_DIGEST_LENGTH

void
sf_sha256(const char *bytes, size_t len, uint8 digest[DIGEST_LEN])
{
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);

	if (pg_cryptohash_init(hash) < 0 ||
		pg_cryptohash_update(hash, (const uint8 *) bytes, len) < 0 ||
		pg_cryptohash_final(hash, digest, DIGEST_LEN) < 0)
		elog(ERROR, "could not compute SHA-256: %s", pg_cryptohash_error(hash));
	pg_cryptohash_free(hash);
}

/* The digest may take the place of the key. */
static void
authenticate(const void *key, size_t key_len, const char *text, uint8 digest[DIGEST_LEN])
{
	pg_hmac_ctx *hmac = pg_hmac_create(PG_SHA256);

	if (pg_hmac_init(hmac, key, key_len) < 0 ||
		pg_hmac_update(hmac, (const uint8 *) text, strlen(text)) < 0 ||
		pg_hmac_final(hmac, digest, DIGEST_LEN) < 0)
		elog(ERROR, "could not compute HMAC: %s", pg_hmac_error(hmac));
	pg_hmac_free(hmac);
}

static char *
in_hex(const uint8 digest[DIGEST_LEN])
{
	char *text = palloc0(2 * DIGEST_LEN + 1);

	hex_encode((const char *) digest, DIGEST_LEN, text);
	return text;
}

static char *
hash_in_hex(const char *bytes, size_t len)
{
	uint8 digest[DIGEST_LEN];

	sf_sha256(bytes, len, digest);
	return in_hex(digest);
}

/* Signs a text with the key for a day and a region. */
static char *
signature_of(const char *text, const char *secret, const char *day, const char *region)
{
	const char *const steps[] = {region, "s3", "aws4_request", text};
	const char *first_key = psprintf("AWS4%s", secret);
	uint8 key[DIGEST_LEN];

	authenticate(first_key, strlen(first_key), day, key);
	for (size_t i = 0; i < lengthof(steps); i++)
		authenticate(key, DIGEST_LEN, steps[i], key);
	return in_hex(key);
}

/* Adds a header that the signature covers. They must come in the order of their names. */
static void
add_signed_header(SfTransfer *transfer, StringInfo lines, StringInfo names, const char *name,
				  const char *value)
{
	transfer->headers = lappend(transfer->headers, psprintf("%s: %s", name, value));
	appendStringInfo(lines, "%s:%s\n", name, value);
	appendStringInfo(names, "%s%s", names->len > 0 ? ";" : "", name);
}

/* Adds the headers that prove who sends a transfer, and that its payload is whole. */
void
sf_sign(SfTransfer *transfer, const SfCredentials *credentials, const char *region)
{
	const char *path = sf_url_path(transfer->url);
	int path_len = (int) strcspn(path, "?");
	const char *payload_hash =
		hash_in_hex(transfer->payload != NULL ? transfer->payload : "", transfer->payload_len);
	StringInfo lines = makeStringInfo();
	StringInfo names = makeStringInfo();
	pg_time_t now = time(NULL);
	char moment[sizeof("20240131T235959Z")];
	const char *day;
	const char *scope;
	const char *text;

	pg_strftime(moment, sizeof(moment), "%Y%m%dT%H%M%SZ", pg_gmtime(&now));
	day = pnstrdup(moment, strcspn(moment, "T"));
	scope = psprintf("%s/%s/s3/aws4_request", day, region);
	if (transfer->payload != NULL)
		add_signed_header(transfer, lines, names, "content-type", SF_PAYLOAD_TYPE);
	add_signed_header(transfer, lines, names, "host", sf_url_host(transfer->url));
	add_signed_header(transfer, lines, names, "x-amz-content-sha256", payload_hash);
	add_signed_header(transfer, lines, names, "x-amz-date", moment);
	if (credentials->session_token != NULL)
		add_signed_header(transfer, lines, names, "x-amz-security-token",
						  credentials->session_token);

	text =
		psprintf("%s\n%.*s\n%s\n%s\n%s\n%s", transfer->method, path_len, path,
				 path + path_len + (path[path_len] == '?'), lines->data, names->data, payload_hash);
	text = psprintf("AWS4-HMAC-SHA256\n%s\n%s\n%s", moment, scope, hash_in_hex(text, strlen(text)));
	transfer->headers = lappend(
		transfer->headers,
		psprintf("Authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
				 credentials->access_key_id, scope, names->data,
				 signature_of(text, credentials->secret_access_key, day, region)));
}
