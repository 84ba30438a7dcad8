/*
 * recode.c
 *		Converting one character at a time between two encodings, without raising an error.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "mb/pg_wchar.h"

#include "format/recode.h"

/* Looks up the server's conversion. */
void
sf_recoder_init(SfRecoder *recoder, int from, int to, MemoryContext context)
{
	Oid function = FindDefaultConversionProc(from, to);

	*recoder = (SfRecoder){.from = from, .to = to};
	if (OidIsValid(function))
		fmgr_info_cxt(function, &recoder->conversion, context);
}

/* Writes up to MAX_MULTIBYTE_CHAR_LEN bytes, and returns how many; 0 if there is no equivalent. */
int
sf_recode_character(SfRecoder *recoder, const char *character, int len, char *out)
{
	char converted[MAX_MULTIBYTE_CHAR_LEN * MAX_CONVERSION_GROWTH + 1] = "";
	size_t converted_len;

	if (OidIsValid(recoder->conversion.fn_oid))
		FunctionCall6(&recoder->conversion, Int32GetDatum(recoder->from),
					  Int32GetDatum(recoder->to), CStringGetDatum(character),
					  CStringGetDatum(converted), Int32GetDatum(len), BoolGetDatum(true));
	converted_len = strlen(converted);
	if (converted_len > MAX_MULTIBYTE_CHAR_LEN)
		return 0;
	memcpy(out, converted, converted_len);
	return (int) converted_len;
}
