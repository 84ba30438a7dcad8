/*
 * spelling.c
 *		Rewrites a value that follows the column's options in the spelling that the server reads.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/datetime.h"

#include "column/internal.h"
#include "core/print.h"

/* Room for 9999-12-31 23:59:59.9999999+15:59 and its NUL. */
#define ISO_SIZE 40

/* Writes a timestamp in the form that means the same under every DateStyle. */
static void
write_iso(const SfTimestamp *timestamp, bool with_time, char *out)
{
	int32 days = sf_timestamp_day(timestamp);

	out = sf_print_date(out, days);
	*out = '\0';
	if (!with_time)
		return;
	*out++ = ' ';
	out = sf_print_clock(out, (uint32) (timestamp->seconds - (int64) days * SECS_PER_DAY));
	if (timestamp->microseconds == USECS_PER_SEC)
		out += sprintf(out, ".9999999"); /* the server rounds it up again */
	else
		out += sprintf(out, ".%06d", timestamp->microseconds);
	if (timestamp->zone == SF_ZONE_NAME)
		sprintf(out, " %.*s", (int) timestamp->zone_name_len, timestamp->zone_name);
	else if (timestamp->zone == SF_ZONE_Z)
		sprintf(out, "Z");
	else if (timestamp->zone == SF_ZONE_OFFSET)
		*sf_print_zone_offset(out, timestamp->offset, true) = '\0';
}

/* Writes a padded field that follows the converter's template as ISO; false if it does not. */
static bool
respell_timestamp(const SfConverter *converter, const char *text, uint32 len, char *out)
{
	SfTimestamp timestamp;

	if (!sf_match_template(converter->date_template, text, len, &timestamp))
		return false;
	if (timestamp.zone == SF_ZONE_NAME &&
		!sf_is_zone_name(timestamp.zone_name, timestamp.zone_name_len,
						 sf_default_zone(converter)) &&
		!sf_find_own_offset(timestamp.zone_name, timestamp.zone_name_len, converter->zone,
							&timestamp.offset))
		return false;
	write_iso(&timestamp, converter->type->id != SF_TYPE_DATE, out);
	return true;
}

/* The same for a number. */
static bool
respell_number(const SfConverter *converter, const char *text, uint32 len, char *out)
{
	const SfNumberStyle *style = converter->number_style;
	SfBareNumber bare;

	if (style != NULL)
		len = sf_strip_affixes(&style->affixes, text, len, &bare)
				  ? sf_respell_bare_number(style, bare, out)
				  : 0;
	else
		len = sf_respell_number(converter->separators,
								converter->type->key_class == SF_CLASS_INTEGER, text, len, out);
	out[len] = '\0';
	return len > 0;
}

/*
 * The value as a C string for the input function, which lasts until the next call; NULL if it does
 * not fit the options. It is copied first because it need not be padded.
 */
char *
sf_default_spelling(SfConverter *converter, const char *text, uint32 len)
{
	const SfBoolWord *word =
		converter->nbool_words > 0 ? sf_find_bool_word(converter, text, len) : NULL;
	Size room = converter->spelling != NULL ? ((Size) len + SF_PADDING) * 2 + ISO_SIZE : len + 2;
	char *copy = sf_scratch_reserve(&converter->copy, room);
	char *respelled = copy + len + SF_PADDING;

	if (word != NULL)
		return memcpy(copy, word->value ? "t" : "f", 2);
	memcpy(copy, text, len);
	copy[len] = '\0';
	if (converter->spelling == NULL)
		return copy;
	if (converter->type->groups & SF_NUMBERS)
		return respell_number(converter, copy, len, respelled) ? respelled : NULL;
	return respell_timestamp(converter, copy, len, respelled) ? respelled : NULL;
}

/* The error for a value that does not fit the options, with the input function's SQLSTATE. */
ErrorData *
sf_spelling_error(const SfConverter *converter, const char *text, uint32 len)
{
	ErrorData *error = palloc0(sizeof(ErrorData));

	error->elevel = ERROR;
	error->output_to_server = true;
	error->output_to_client = true;
	error->filename = __FILE__;
	error->lineno = __LINE__;
	error->funcname = __func__;
	error->assoc_context = CurrentMemoryContext;
	error->sqlerrcode = (converter->type->groups & SF_NUMBERS) ? ERRCODE_INVALID_TEXT_REPRESENTATION
															   : ERRCODE_INVALID_DATETIME_FORMAT;
	error->message = psprintf(
		"invalid input syntax for type %s%s%s: \"%s\"", format_type_be(converter->input.ioparam),
		converter->spelling != NULL ? " with " : "",
		converter->spelling != NULL ? converter->spelling : "", pnstrdup(text, len));
	return error;
}
