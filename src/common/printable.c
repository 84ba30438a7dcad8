/*
 * printable.c
 *		Bytes from outside, made safe to show.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "common/printable.h"

/* Appends bytes, with \xNN for each that is not valid in the server encoding. */
void
sf_append_printable(StringInfo out, const char *bytes, size_t len)
{
	const char *end = bytes + len;

	while (bytes < end)
	{
		int valid = pg_encoding_verifymbstr(GetDatabaseEncoding(), bytes, (int) (end - bytes));

		appendBinaryStringInfo(out, bytes, valid);
		bytes += valid;
		if (bytes < end)
			appendStringInfo(out, "\\x%02x", (unsigned char) *bytes++);
	}
}

/* A printable copy of a string such as a path. It leaves errno alone, for the sake of %m. */
char *
sf_printable(const char *string)
{
	int saved_errno = errno;
	StringInfoData out;

	initStringInfo(&out);
	sf_append_printable(&out, string, strlen(string));
	errno = saved_errno;
	return out.data;
}

/* A printable copy of the first SF_SHOWN_BYTES or so, with dots for the rest. */
char *
sf_excerpt(const char *bytes, size_t len)
{
	StringInfoData out;

	initStringInfo(&out);
	sf_append_printable(&out, bytes, Min(len, SF_SHOWN_BYTES + MAX_MULTIBYTE_CHAR_LEN));
	if (out.len > SF_SHOWN_BYTES)
	{
		out.len = pg_mbcliplen(out.data, out.len, SF_SHOWN_BYTES);
		appendStringInfoString(&out, "...");
	}
	return out.data;
}
