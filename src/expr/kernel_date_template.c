/*
 * kernel_date_template.c
 *		to_char of timestamps, for templates whose keywords do not depend on the locale.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "core/parse_template.h"
#include "core/print.h"
#include "expr/clock.h"
#include "expr/string_buffer.h"

#define MAX_TEMPLATE_LEN 128

/* No piece prints more. Names of months and days are padded to this too. */
#define LONGEST_NAME 9

typedef enum Field
{
	LITERAL,
	REFUSED,
	MONTH_NAME,
	DAY_NAME,
	MERIDIEM,

	/* These are numbers. The server has their keywords in lower case too. */
	FULL_YEAR,
	SHORT_YEAR,
	ISO_YEAR,
	QUARTER,
	MONTH_NUMBER,
	ISO_WEEK,
	WEEK_OF_YEAR,
	DAY_OF_YEAR,
	DAY_OF_MONTH,
	DAY_OF_WEEK,
	ISO_DAY_OF_WEEK,
	HOUR_OF_DAY,
	HOUR_OF_CLOCK,
	MINUTE_OF_HOUR,
	SECOND_OF_MINUTE,
	FRACTION
} Field;

typedef struct Piece
{
	const char *keyword; /* as the template has it, since names follow its case */
	Field field;
	int width;
	bool is_trimmed; /* by FM */
} Piece;

typedef struct Template
{
	Piece pieces[MAX_TEMPLATE_LEN];
	int npieces;
} Template;

/* A keyword comes before those that it starts with, so some are here only to be refused. */
static const struct
{
	const char *keyword;
	Field field;
	int width;
} keywords[] = {{"MONTH", MONTH_NAME, LONGEST_NAME},
				{"Month", MONTH_NAME, LONGEST_NAME},
				{"MON", MONTH_NAME, 3},
				{"Mon", MONTH_NAME, 3},
				{"DAY", DAY_NAME, LONGEST_NAME},
				{"Day", DAY_NAME, LONGEST_NAME},
				{"DY", DAY_NAME, 3},
				{"Dy", DAY_NAME, 3},
				{"AM", MERIDIEM, 2},
				{"PM", MERIDIEM, 2},
				{"YYYY", FULL_YEAR, 4},
				{"YYY", REFUSED, 0},
				{"YY", SHORT_YEAR, 2},
				{"IYYY", ISO_YEAR, 4},
				{"Q", QUARTER, 1},
				{"MM", MONTH_NUMBER, 2},
				{"IW", ISO_WEEK, 2},
				{"WW", WEEK_OF_YEAR, 2},
				{"DDD", DAY_OF_YEAR, 3},
				{"DD", DAY_OF_MONTH, 2},
				{"D", DAY_OF_WEEK, 1},
				{"IDDD", REFUSED, 0},
				{"ID", ISO_DAY_OF_WEEK, 1},
				{"HH24", HOUR_OF_DAY, 2},
				{"HH12", HOUR_OF_CLOCK, 2},
				{"HH", HOUR_OF_CLOCK, 2},
				{"MI", MINUTE_OF_HOUR, 2},
				{"SSSS", REFUSED, 0},
				{"SS", SECOND_OF_MINUTE, 2},
				{"MS", FRACTION, 3},
				{"FF3", FRACTION, 3},
				{"US", FRACTION, 6},
				{"FF6", FRACTION, 6}};

/* Steps over a keyword, if it comes next as it is given or all in lower case. */
static bool
take_keyword(SfString *rest, const char *keyword)
{
	uint32 len = strlen(keyword);
	bool is_lower = len <= rest->len;

	for (uint32 i = 0; i < len && is_lower; i++)
		is_lower = rest->text[i] == (char) pg_ascii_tolower(keyword[i]);
	if (len > rest->len || (!is_lower && memcmp(rest->text, keyword, len) != 0))
		return false;
	*rest = (SfString){rest->text + len, rest->len - len};
	return true;
}

static Piece
take_field(SfString *rest)
{
	bool is_trimmed = take_keyword(rest, "FM");
	const char *start = rest->text;

	for (size_t i = 0; i < lengthof(keywords); i++)
		if (take_keyword(rest, keywords[i].keyword))
			return (Piece){start, keywords[i].field, keywords[i].width,
						   is_trimmed && keywords[i].field != FRACTION};
	return (Piece){.field = REFUSED};
}

/* Returns the number of pieces, or 0. Any other letter may be a keyword, and so is refused. */
static int
parse_template(SfString rest, Piece *pieces)
{
	bool is_quoted = false;
	int count = 0;

	if (rest.len > MAX_TEMPLATE_LEN || memchr(rest.text, '\\', rest.len) != NULL)
		return 0;
	while (rest.len > 0)
	{
		if (!is_quoted && pg_ascii_tolower(*rest.text) != pg_ascii_toupper(*rest.text))
		{
			pieces[count] = take_field(&rest);
			if (pieces[count++].field == REFUSED)
				return 0;
			continue;
		}
		if (*rest.text == '"')
			is_quoted = !is_quoted;
		else
			pieces[count++] = (Piece){.keyword = rest.text, .field = LITERAL};
		rest = (SfString){rest.text + 1, rest.len - 1};
	}
	return count;
}

/* See SfKernelTable. Only a literal template is taken. */
static bool
suits(const SfFunctionKernel *kernel, List *args, Oid collation)
{
	Piece pieces[MAX_TEMPLATE_LEN];
	SfString source;

	return sf_literal_string(lsecond(args), &source) && parse_template(source, pieces) > 0;
}

/* Returns a number, or the place of a name in its list. time is microseconds into the day. */
SF_INLINE uint32
value_of(const Piece *piece, const SfCivilDate *date, uint64 time)
{
	switch (piece->field)
	{
		case FULL_YEAR:
			return date->year;
		case SHORT_YEAR:
			return date->year % 100;
		case ISO_YEAR:
			return date2isoyear(date->year, date->month, date->day);
		case QUARTER:
			return (date->month + 2) / 3;
		case MONTH_NAME:
		case MONTH_NUMBER:
			return date->month;
		case ISO_WEEK:
			return date2isoweek(date->year, date->month, date->day);
		case WEEK_OF_YEAR:
			return (date->days - sf_days_of(date->year, 1, 1)) / 7 + 1;
		case DAY_OF_YEAR:
			return date->days - sf_days_of(date->year, 1, 1) + 1;
		case DAY_OF_MONTH:
			return date->day;
		case DAY_OF_WEEK:
			return sf_days_since_monday(date->days + 1) + 1;
		case DAY_NAME:
		case ISO_DAY_OF_WEEK:
			return sf_days_since_monday(date->days) + 1;
		case MERIDIEM:
			return time / (12 * USECS_PER_HOUR) + 1;
		case HOUR_OF_DAY:
			return time / USECS_PER_HOUR;
		case HOUR_OF_CLOCK:
			return (time / USECS_PER_HOUR + 11) % 12 + 1;
		case MINUTE_OF_HOUR:
			return time / USECS_PER_MINUTE % 60;
		case SECOND_OF_MINUTE:
			return time / USECS_PER_SEC % 60;
		default:
			return time % USECS_PER_SEC / (piece->width == 3 ? 1000 : 1);
	}
}

static char *
print_name(char *out, const Piece *piece, uint32 place)
{
	static const SfCalendarName meridiems[] = {"am", "pm"};
	const SfCalendarName *names = piece->field == MONTH_NAME ? sf_month_names
								  : piece->field == DAY_NAME ? sf_day_names
															 : meridiems;
	const char *name = names[place - 1];
	int len = 0;

	for (; len < piece->width && name[len] != '\0'; len++)
		*out++ = (char) (name[len] - (piece->keyword[len > 0] < 'a' ? 'a' - 'A' : 0));
	for (; len < piece->width && !piece->is_trimmed; len++)
		*out++ = ' ';
	return out;
}

SF_INLINE char *
print_piece(char *out, const Piece *piece, const SfCivilDate *date, uint64 time)
{
	uint32 value;

	if (piece->field == LITERAL)
	{
		*out = *piece->keyword;
		return out + 1;
	}
	value = value_of(piece, date, time);
	if (piece->field < FULL_YEAR)
		return print_name(out, piece, value);
	if (piece->is_trimmed)
		return sf_print_integer(out, value);
	sf_store_digits(out, sf_digits_of(value) >> 8 * (8 - piece->width));
	return out + piece->width;
}

SF_INLINE char *
print_timestamp(char *out, const Template *template, SfClock *clock, Oid type, int64 value)
{
	const SfCivilDate *date;
	int64 local;

	if (!sf_to_local(clock, type, value, &local))
		return NULL;
	date = sf_civil_date(clock, sf_floor_divide(local, USECS_PER_DAY));
	for (int i = 0; i < template->npieces; i++)
		out = print_piece(out, &template->pieces[i], date, local - date->days * USECS_PER_DAY);
	return out;
}

static void
print_timestamps(SfCall *call, SfSelection selection)
{
	SfClock *clock = sf_clock_of(call, session_timezone);
	const SfVector *moments = call->args[0];
	SfStringBuffer buffer = {0};
	Template template;

	template.npieces = parse_template(sf_string_at(call->args[1], 0), template.pieces);
	SF_EACH_ROW(selection, {
		char *end = NULL;

		if (sf_reserve_bytes(&buffer, (Size) template.npieces * LONGEST_NAME))
			end =
				print_timestamp(buffer.next, &template, clock, moments->type, moments->values[row]);
		sf_finish_printing(&buffer, end, call, row);
	});
}

static const SfFunctionKernel kernels[] = {{F_TO_CHAR_TIMESTAMP_TEXT, print_timestamps, 0, 0},
										   {F_TO_CHAR_TIMESTAMPTZ_TEXT, print_timestamps, 0, 0},
										   {0}};

const SfKernelTable sf_date_template_kernels = {kernels, suits};
