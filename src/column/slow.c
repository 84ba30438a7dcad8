/*
 * slow.c
 *		One value at a time, through its type's input or receive function.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/json.h"
#include "utils/xml.h"

#include "column/internal.h"
#include "column/session_zone.h"
#include "common/binary_encoding.h"
#include "common/compat.h"

/* Calls an input function. With soft, an error that it can report so is returned. */
static inline ErrorData *
call_input(SfInputFunction *input, char *text, bool soft, Datum *value)
{
	if (soft)
		return sf_input_softly(&input->function, text, input->ioparam, input->typmod, value);
	*value = InputFunctionCall(&input->function, text, input->ioparam, input->typmod);
	return NULL;
}

/* The same with another zone as the session's, which is the only way to give the function one. */
static ErrorData *
call_input_in_zone(SfInputFunction *input, pg_tz *zone, char *text, bool soft, Datum *value)
{
	SfSavedZone saved = sf_switch_zone(zone);
	ErrorData *volatile error = NULL;

	PG_TRY();
	{
		error = call_input(input, text, soft, value);
	}
	PG_FINALLY();
	{
		sf_restore_zone(saved);
	}
	PG_END_TRY();
	return error;
}

/* Follows the timezone option. A domain's checks get a value in UTC, and the session's own zone. */
static ErrorData *
convert_in_zone(SfConverter *converter, char *text, bool soft, Datum *value)
{
	const int utc = 0;
	char in_utc[MAXDATELEN + 1];
	ErrorData *error;

	text = sf_resolve_abbreviation(text, converter->zone);
	if (!converter->is_domain)
		return call_input_in_zone(&converter->input, converter->zone, text, soft, value);
	error = call_input_in_zone(&converter->base_input, converter->zone, text, soft, value);
	if (error != NULL)
		return error;
	JsonEncodeDateTime(in_utc, *value, TIMESTAMPTZOID, &utc);
	return call_input(&converter->input, in_utc, soft, value);
}

/* Calls the receive function, which may write to its buffer and must read all of it. */
static Datum
receive(SfConverter *converter, const char *bytes, uint32 len)
{
	SfInputFunction *input = &converter->input;
	StringInfoData buffer = {.len = (int) len, .maxlen = (int) len + 1};
	Datum value;

	if (bytes == NULL)
		return ReceiveFunctionCall(&input->function, NULL, input->ioparam, input->typmod);
	buffer.data = sf_scratch_reserve(&converter->copy, (Size) len + 1);
	memcpy(buffer.data, bytes, len);
	buffer.data[len] = '\0';
	value = ReceiveFunctionCall(&input->function, &buffer, input->ioparam, input->typmod);
	if (buffer.cursor != buffer.len)
		ereport(ERROR, (errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
						errmsg("incorrect binary data format")));
	return value;
}

/* The same in a session whose encoding is not the file's. */
static Datum
receive_in_encoding(SfConverter *converter, const char *bytes, uint32 len)
{
	int before = sf_lend_client_encoding(converter->binary_encoding);
	volatile Datum value = (Datum) 0;

	PG_TRY();
	{
		value = receive(converter, bytes, len);
	}
	PG_FINALLY();
	{
		sf_lend_client_encoding(before);
	}
	PG_END_TRY();
	return value;
}

/* Has a converter take the text of binary fields to be in a table's encoding. */
void
sf_converter_set_encoding(SfConverter *converter, const SfOptions *options)
{
	converter->binary_encoding = sf_binary_encoding(options);
}

/* Converts one value. Its error may be returned or raised; soft asks for the former. */
static inline ErrorData *
convert(SfConverter *converter, const char *text, uint32 len, bool soft, Datum *value)
{
	char *string;
	ErrorData *error;

	if (converter->binary)
	{
		*value = converter->binary_encoding == pg_get_client_encoding()
					 ? receive(converter, text, len)
					 : receive_in_encoding(converter, text, len);
		return NULL;
	}
	if (text == NULL)
		return call_input(&converter->input, NULL, soft, value);
	string = sf_default_spelling(converter, text, len);
	if (string == NULL)
		return sf_spelling_error(converter, text, len);
	if (converter->type->id == SF_TYPE_MONEY &&
		(error = sf_localize_money(converter, text, len, string)) != NULL)
		return error;
	if (converter->zone != NULL)
		error = convert_in_zone(converter, string, soft, value);
	else
		error = call_input(&converter->input, string, soft, value);
	if (converter->column_name != NULL && error == NULL)
		sf_check_date_order(converter, string);
	return error;
}

/*
 * The same under the default array_nulls and xmloption. No input function takes them as arguments,
 * so they are set for the call, as a function's SET clause would set them.
 */
static ErrorData *
convert_with_defaults(SfConverter *converter, const char *text, uint32 len, bool soft, Datum *value)
{
	int level = NewGUCNestLevel();
	ErrorData *volatile error = NULL;

	PG_TRY();
	{
		set_config_option("array_nulls", "on", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
						  false);
		set_config_option("xmloption", "content", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true,
						  0, false);
		error = convert(converter, text, len, soft, value);
	}
	PG_CATCH();
	{
		AtEOXact_GUC(false, level);
		PG_RE_THROW();
	}
	PG_END_TRY();
	AtEOXact_GUC(true, level);
	return error;
}

/* Has the session changed one of those, and could that wrongly change a value? */
static inline bool
needs_defaults(const SfConverter *converter)
{
	return converter->ignores_settings && converter->type->id == SF_TYPE_OTHER &&
		   (!Array_nulls || xmloption != XMLOPTION_CONTENT);
}

/* Catches a data error with no subtransaction, so the type's function must hold no resources. */
static ErrorData *
convert_catching(SfConverter *converter, const char *text, uint32 len, Datum *value)
{
	MemoryContext context = CurrentMemoryContext;
	ErrorData *volatile error = NULL;

	PG_TRY();
	{
		error = convert(converter, text, len, false, value);
	}
	PG_CATCH();
	{
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		error->context = NULL; /* a soft error has none, and raising it again adds it */
	}
	PG_END_TRY();
	return error;
}

/* See converter.h. */
Datum
sf_convert_value(SfConverter *converter, const char *text, uint32 len)
{
	Datum value = (Datum) 0;
	ErrorData *error = needs_defaults(converter)
						   ? convert_with_defaults(converter, text, len, false, &value)
						   : convert(converter, text, len, false, &value);

	if (error != NULL)
		ThrowErrorData(error);
	return value;
}

/* See converter.h. Receive functions have no soft errors in any version. */
ErrorData *
sf_try_convert_value(SfConverter *converter, const char *text, uint32 len, Datum *value)
{
	bool has_soft_errors = SF_HAS_SOFT_ERRORS && !converter->binary;

	if (!has_soft_errors && converter->type->id != SF_TYPE_OTHER && !converter->is_domain)
		return convert_catching(converter, text, len, value);
	if (needs_defaults(converter))
		return convert_with_defaults(converter, text, len, true, value);
	return convert(converter, text, len, true, value);
}
