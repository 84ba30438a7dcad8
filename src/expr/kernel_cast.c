/*
 * kernel_cast.c
 *		Casts from and to text. Their lines name the input or output function that the server calls.
 */
#include "postgres.h"

#include <math.h>

#include "common/shortest_dec.h"
#include "utils/float.h"
#include "utils/fmgroids.h"

#include "column/converter.h"
#include "core/print.h"
#include "expr/clock.h"
#include "expr/string_buffer.h"

/* No value that is printed here is longer, even with what is written past its end. */
#define VALUE_ROOM 128

/* No longer string is parsed here. */
#define MAX_PARSED_LEN SF_PADDING

/* The body of a loop. print may use row, writes at out, and gives the end or NULL to decline. */
#define PRINT_ROWS(call, selection, print)                                                         \
	do                                                                                             \
	{                                                                                              \
		SfStringBuffer buffer = {0};                                                               \
                                                                                                   \
		SF_EACH_ROW(selection, {                                                                   \
			char *out = sf_reserve_bytes(&buffer, VALUE_ROOM) ? buffer.next : NULL;                \
                                                                                                   \
			sf_finish_printing(&buffer, out != NULL ? (print) : NULL, call, row);                  \
		});                                                                                        \
	} while (0)

static void
print_integers(SfCall *call, SfSelection selection)
{
	PRINT_ROWS(call, selection, sf_print_integer(out, call->args[0]->values[row]));
}

static char *
print_number(char *out, const SfVector *vector, size_t row)
{
	char digits[VALUE_ROOM];
	char *end = digits + sizeof(digits);
	char *first = end;
	SfNumber number;
	int nwhole;

	if (!sf_vector_number(vector, row, &number))
		return NULL;
	*out = '-';
	out += number.value < 0;
	for (; !sf_fits_narrow(number.value); number.value /= 10)
		*--first = (char) ('0' + abs((int) (number.value % 10)));
	for (int64 rest = (int64) number.value; rest != 0 || end - first <= number.scale; rest /= 10)
		*--first = (char) ('0' + abs((int) (rest % 10)));

	nwhole = (int) (end - first) - number.scale;
	memcpy(out, first, nwhole);
	out[nwhole] = '.';
	memcpy(out + nwhole + 1, first + nwhole, number.display);
	return out + nwhole + (number.display > 0) + number.display;
}

static void
print_numbers(SfCall *call, SfSelection selection)
{
	PRINT_ROWS(call, selection, print_number(out, call->args[0], row));
}

static void
print_floats(SfCall *call, SfSelection selection)
{
	const double *reals = call->args[0]->reals;

	if (extra_float_digits <= 0)
		sf_decline_all(call, selection);
	else if (call->args[0]->type == FLOAT4OID)
		PRINT_ROWS(call, selection, out + float_to_shortest_decimal_bufn((float) reals[row], out));
	else
		PRINT_ROWS(call, selection, out + double_to_shortest_decimal_bufn(reals[row], out));
}

/* The variant tells whether the whole word is wanted, as by a cast, or only its first letter. */
static void
print_booleans(SfCall *call, SfSelection selection)
{
	static const char words[2][8 + SF_PADDING] = {"false", "true"};

	SF_EACH_ROW(selection, {
		bool value = call->args[0]->values[row] != 0;

		sf_set_string(call, row, (SfString){words[value], call->variant ? 5 - value : 1});
	});
}

static void
print_uuids(SfCall *call, SfSelection selection)
{
	PRINT_ROWS(call, selection, sf_print_uuid(out, (const uint8 *) call->args[0]->text[row]));
}

static void
print_times(SfCall *call, SfSelection selection)
{
	PRINT_ROWS(call, selection, sf_print_time(out, call->args[0]->values[row]));
}

SF_INLINE char *
print_moment(char *out, SfClock *clock, Oid type, int64 value)
{
	int64 local;
	int64 days;

	if (DateStyle != USE_ISO_DATES || !sf_to_local(clock, type, value, &local))
		return NULL;
	days = sf_floor_divide(local, USECS_PER_DAY);
	out = sf_print_date(out, (int32) days);
	if (type == DATEOID)
		return out;
	*out++ = ' ';
	out = sf_print_time(out, local - days * USECS_PER_DAY);
	if (type == TIMESTAMPOID)
		return out;
	return sf_print_zone_offset(out, (int32) ((local - value) / USECS_PER_SEC), false);
}

static void
print_moments(SfCall *call, SfSelection selection)
{
	SfClock *clock = sf_clock_of(call, session_timezone);
	const SfVector *moments = call->args[0];

	PRINT_ROWS(call, selection, print_moment(out, clock, moments->type, moments->values[row]));
}

/* Strings on their way through the converter of a column that has no options. */
typedef struct Parser
{
	SfConverter *converter;
	const char *text[SF_MAX_BATCH_ROWS];
	uint32 len[SF_MAX_BATCH_ROWS];
	Datum datums[SF_MAX_BATCH_ROWS];

	/* A converter reads before the start of a field, which a vector's strings do not allow. */
	char copies[SF_PADDING + SF_MAX_BATCH_ROWS * MAX_PARSED_LEN + SF_PADDING];
} Parser;

static Parser *
parser_of(SfCall *call)
{
	static const SfValueOptions no_options = {0};
	Parser *parser = call->state;

	if (parser == NULL)
	{
		MemoryContext outer;

		parser = sf_new_call_state(call, sizeof(Parser));
		outer = MemoryContextSwitchTo(call->state_memory);
		parser->converter = sf_converter_create(call->result->type, -1, &no_options, false);
		MemoryContextSwitchTo(outer);
	}
	return parser;
}

static void
parse(SfCall *call, SfSelection selection)
{
	Parser *parser = parser_of(call);
	SfVector *result = call->result;
	SfFields fields = {parser->text, parser->len, result->state};
	char *next = parser->copies + SF_PADDING;

	SF_EACH_ROW(selection, {
		parser->text[row] = memcpy(next, call->args[0]->text[row], MAX_PARSED_LEN);
		parser->len[row] = Min(call->args[0]->len[row], MAX_PARSED_LEN);
		next += parser->len[row];
		if (call->args[0]->len[row] > MAX_PARSED_LEN)
			sf_decline(call, row);
	});
	if (sf_converter_is_scalable(parser->converter))
	{
		if (sf_convert_scaled(parser->converter, &fields, selection, result->values,
							  result->displays))
			result->states |= SF_PENDING;
		sf_vector_align_scales(result, selection);
		return;
	}
	if (sf_convert_fields(parser->converter, &fields, selection, parser->datums))
		result->states |= SF_PENDING;
	sf_begin_numbers(call);
	SF_EACH_ROW(selection, {
		if (result->state[row] == 0)
			sf_vector_set_datum(result, row, parser->datums[row], false, CurrentMemoryContext);
	});
	sf_vector_finish(result, selection);
}

#define PRINTS (SF_CASTS | SF_NEVER_FAILS)

const SfFunctionKernel sf_cast_kernels[] = {{F_INT2OUT, print_integers, 0, PRINTS},
											{F_INT4OUT, print_integers, 0, PRINTS},
											{F_INT8OUT, print_integers, 0, PRINTS},
											{F_NUMERIC_OUT, print_numbers, 0, PRINTS},
											{F_FLOAT4OUT, print_floats, 0, PRINTS},
											{F_FLOAT8OUT, print_floats, 0, PRINTS},
											{F_BOOLOUT, print_booleans, false, PRINTS},
											{F_TEXT_BOOL, print_booleans, true, SF_NEVER_FAILS},
											{F_UUID_OUT, print_uuids, 0, PRINTS},
											{F_TIME_OUT, print_times, 0, PRINTS},
											{F_DATE_OUT, print_moments, 0, PRINTS},
											{F_TIMESTAMP_OUT, print_moments, 0, SF_CASTS},
											{F_TIMESTAMPTZ_OUT, print_moments, 0, SF_CASTS},
											{F_INT2IN, parse, 0, SF_CASTS},
											{F_INT4IN, parse, 0, SF_CASTS},
											{F_INT8IN, parse, 0, SF_CASTS},
											{F_NUMERIC_IN, parse, 0, SF_CASTS},
											{F_FLOAT4IN, parse, 0, SF_CASTS},
											{F_FLOAT8IN, parse, 0, SF_CASTS},
											{F_BOOLIN, parse, 0, SF_CASTS},
											{F_UUID_IN, parse, 0, SF_CASTS},
											{F_DATE_IN, parse, 0, SF_CASTS},
											{F_TIMESTAMP_IN, parse, 0, SF_CASTS},
											{F_TIMESTAMPTZ_IN, parse, 0, SF_CASTS},
											{0}};
