/*
 * spelling.c
 *		The options that say how numbers, dates and timestamps are written.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/datetime.h"

#include "column/internal.h"
#include "column/spelling.h"
#include "common/value_options.h"

/* Room for 9999-12-31 23:59:59.999999+15:59 and its NUL. */
#define ISO_SIZE 40

/* A column shares the strings of the options that it has from its table. */
#define IS_OWN(option) (own->option != NULL && own->option != table->option)

#define NUMBER_TYPES "integer, numeric and float"

/* Adds an option, if it is set, to those that sf_spelling_error names. */
static void
describe_option(SfConverter *converter, const char *option, const char *value)
{
	char *description;

	if (value == NULL)
		return;
	description = psprintf("%s %s", option, quote_literal_cstr(value));
	if (converter->spelling != NULL)
		description = psprintf("%s and %s", converter->spelling, description);
	converter->spelling = description;
}

/* Makes the converter follow a template, if the option is set. */
static void
apply_template(SfConverter *converter, const char *option, const char *source)
{
	converter->date_template = sf_option_template(option, source);
	describe_option(converter, option, source);
}

/* Gives the converter the options that concern its type. */
void
sf_apply_value_options(SfConverter *converter, const SfValueOptions *options)
{
	const char *decimal = options->decimal_separator;
	const char *thousands = options->thousands_separator;

	if (SF_IS_NUMBER(converter->kind) && sf_check_separators(decimal, thousands))
	{
		converter->separators = palloc(sizeof(SfSeparators));
		*converter->separators = sf_make_separators(decimal, thousands);
		describe_option(converter, "decimal_separator", decimal);
		describe_option(converter, "thousands_separator", thousands);
	}
	if (converter->kind == SF_TYPE_DATE)
		apply_template(converter, "date_format", options->date_format);
	if (SF_IS_TIMESTAMP(converter->kind))
		apply_template(converter, "timestamp_format", options->timestamp_format);
	if (converter->kind == SF_TYPE_TIMESTAMPTZ)
		converter->zone = sf_option_zone(options->timezone);
	if (converter->spelling != NULL && !SF_PARSERS_USABLE)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("%s cannot be used on a big-endian machine", converter->spelling)));
}

/* The values would be misread in silence. Only a text column shows them as they are. */
void
sf_check_own_options(const SfConverter *converter, const SfColumnOptions *column,
					 const SfValueOptions *table)
{
	const SfValueOptions *own = &column->value;
	SfTypeKind kind = converter->kind;
	const struct
	{
		const char *name;
		bool is_ignored;
		const char *types;
	} options[] = {
		{"decimal_separator", IS_OWN(decimal_separator) && !SF_IS_NUMBER(kind), NUMBER_TYPES},
		{"thousands_separator", IS_OWN(thousands_separator) && !SF_IS_NUMBER(kind), NUMBER_TYPES},
		{"date_format", IS_OWN(date_format) && kind != SF_TYPE_DATE, "date"},
		{"timestamp_format", IS_OWN(timestamp_format) && !SF_IS_TIMESTAMP(kind),
		 "timestamp and timestamptz"},
		{"timezone", IS_OWN(timezone) && kind != SF_TYPE_TIMESTAMPTZ, "timestamptz"},
	};

	for (size_t i = 0; i < lengthof(options) && !SF_IS_TEXT(kind); i++)
		if (options[i].is_ignored)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("option \"%s\" does not apply to the type of column \"%s\"",
								   options[i].name, column->name),
							errhint("It is for %s columns.", options[i].types)));
}

/* Writes a timestamp in the form that means the same under every DateStyle. */
static void
write_iso(const SfTimestamp *timestamp, bool with_time, char *out)
{
	int32 days = sf_timestamp_day(timestamp);
	int seconds = (int) (timestamp->seconds - (int64) days * SECS_PER_DAY);
	int east = abs(timestamp->offset) / SECS_PER_MINUTE;
	int year;
	int month;
	int day;

	j2date(days + POSTGRES_EPOCH_JDATE, &year, &month, &day);
	out += sprintf(out, "%04d-%02d-%02d", year, month, day);
	if (!with_time)
		return;
	out += sprintf(out, " %02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
	if (timestamp->microseconds == USECS_PER_SEC)
		out += sprintf(out, ".9999999"); /* the server rounds it up again */
	else
		out += sprintf(out, ".%06d", timestamp->microseconds);
	if (timestamp->zone == SF_ZONE_OFFSET)
		sprintf(out, "%c%02d:%02d", timestamp->offset < 0 ? '-' : '+', east / 60, east % 60);
}

/*
 * The value as a C string for the input function, which lasts until the next call; NULL if it does
 * not fit the options. It is copied first because it need not be padded.
 */
char *
sf_default_spelling(SfConverter *converter, const char *text, uint32 len)
{
	Size room = converter->spelling != NULL ? (Size) len * 2 + SF_PADDING + ISO_SIZE : len + 1;
	char *copy = sf_scratch_reserve(&converter->copy, room);
	char *respelled = copy + len + 1;
	SfTimestamp timestamp;

	memcpy(copy, text, len);
	copy[len] = '\0';
	if (converter->spelling == NULL)
		return copy;
	if (converter->separators != NULL)
	{
		len = sf_respell_number(converter->separators, SF_IS_INTEGER(converter->kind), copy, len,
								respelled);
		respelled[len] = '\0';
		return len > 0 ? respelled : NULL;
	}
	if (!sf_match_template(converter->date_template, copy, len, &timestamp))
		return NULL;
	write_iso(&timestamp, converter->kind != SF_TYPE_DATE, respelled);
	return respelled;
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
	error->sqlerrcode = converter->separators != NULL ? ERRCODE_INVALID_TEXT_REPRESENTATION
													  : ERRCODE_INVALID_DATETIME_FORMAT;
	error->message = psprintf("invalid input syntax for type %s with %s: \"%s\"",
							  format_type_be(converter->input.ioparam), converter->spelling,
							  pnstrdup(text, len));
	return error;
}
