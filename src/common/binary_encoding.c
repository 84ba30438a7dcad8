/*
 * binary_encoding.c
 *		The encoding of text in format binary, which must not depend on the session.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "common/binary_encoding.h"

/* Returns the encoding of a table's binary files. As in COPY, that of the option is not used. */
int
sf_binary_encoding(const SfOptions *options)
{
	if (options->write_to != NULL)
		return GetDatabaseEncoding();
	return options->encoding_given ? pg_get_client_encoding() : options->encoding;
}

/*
 * Makes an encoding the client's, without changing the setting or telling the client. Returns the
 * one before, which the caller must lend back, also after an error.
 */
int
sf_lend_client_encoding(int encoding)
{
	int before = pg_get_client_encoding();

	if (SetClientEncoding(encoding) != 0 &&
		(PrepareClientEncoding(encoding) != 0 || SetClientEncoding(encoding) != 0))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_FUNCTION),
						errmsg("there is no conversion between encodings \"%s\" and \"%s\"",
							   GetDatabaseEncodingName(), pg_encoding_to_char(encoding))));
	return before;
}
