/*
 * kernel_number_template.c
 *		to_char of numbers, for templates such as 'FM$999,990.00' and '990.9%'.
 */
#include "postgres.h"

#include <float.h>
#include <math.h>

#include "catalog/pg_type.h"
#include "utils/fmgroids.h"

#include "expr/string_buffer.h"

#define MAX_TEMPLATE_LEN 40

typedef struct Template
{
	bool is_trimmed; /* by FM */
	bool has_dollar;
	bool has_percent;
	SfString whole; /* the places before the point, with their commas */
	int min_whole;  /* so many digits are shown even if they are zeros */
	int ndecimals;
	int min_decimals;
} Template;

static bool
take(const char **next, const char *text)
{
	bool is_there = strncmp(*next, text, strlen(text)) == 0;

	*next += is_there ? strlen(text) : 0;
	return is_there;
}

static bool
parse_template(SfString source, Template *template)
{
	char copy[MAX_TEMPLATE_LEN + 1] = {0};
	const char *next = copy;
	bool has_point;

	if (source.len > MAX_TEMPLATE_LEN)
		return false;
	memcpy(copy, source.text, source.len);
	*template = (Template){.is_trimmed = take(&next, "FM") || take(&next, "fm")};
	template->has_dollar = take(&next, "$");
	template->whole = (SfString){source.text + (next - copy), strspn(next, "90,")};
	if (template->whole.len == 0 || *next == ',' || next[template->whole.len - 1] == ',')
		return false;
	for (uint32 i = 0; i < template->whole.len; i++, next++)
		template->min_whole += *next == '0' || (*next == '9' && template->min_whole > 0);
	has_point = take(&next, ".");
	for (; *next == '9' || *next == '0'; next++)
	{
		template->ndecimals++;
		if (*next == '0')
			template->min_decimals = template->ndecimals;
	}
	template->has_percent = take(&next, "%");
	if (!has_point)
		template->min_whole = Max(template->min_whole, 1);
	return *next == '\0' && has_point == (template->ndecimals > 0) &&
		   template->ndecimals <= DBL_DIG;
}

/* See SfKernelTable. Only a literal template is taken. */
static bool
suits(const SfFunctionKernel *kernel, List *args, Oid collation)
{
	Template template;
	SfString source;

	return sf_literal_string(lsecond(args), &source) && parse_template(source, &template);
}

/*
 * Rounds as printf does, by the exact value and to an even digit at a tie. The server shows no more
 * digits than the type is good for, and keeps the sign of what rounds to zero.
 */
static bool
round_float(double value, int ndigits, int scale, int64 *units)
{
	double factor = (double) sf_narrow_power(scale);
	double product = value * factor;
	double lost = fma(value, factor, -product);
	double rounded = rint(product);

	if (scale >= ndigits || !(rint(fabs(value)) < (double) sf_narrow_power(ndigits - scale)))
		return false;
	if (fabs(rounded - product) == 0.5 && lost != 0)
		rounded = lost > 0 ? ceil(product) : floor(product);
	*units = (int64) rounded;
	return *units != 0 || !signbit(value);
}

/* Gives a row's value in units of the template's last place. */
static bool
round_value(const SfVector *vector, size_t row, int scale, int64 *units)
{
	SfNumber number = {0};

	if (vector->kind == SF_KIND_FLOAT)
		return round_float(vector->reals[row], vector->type == FLOAT4OID ? FLT_DIG : DBL_DIG, scale,
						   units);
	if (vector->kind == SF_KIND_WORD)
		number.value = vector->values[row];
	else if (!sf_vector_number(vector, row, &number) || !sf_is_moderate(number) ||
			 number.scale >= SF_WIDE_DIGITS)
		return false;
	if (number.scale > scale)
		number.value = sf_divide_rounding(number.value, sf_power_of_ten(number.scale - scale),
										  SF_ROUND_NEAREST);
	else if (!sf_raise_scale(&number, scale))
		return false;
	*units = (int64) number.value;
	return sf_fits_narrow(number.value);
}

/* Prints backwards from out, and returns the start. Returns NULL for what the server must print. */
static char *
print_backwards(char *out, const Template *template, int64 units)
{
	uint64 rest = units < 0 ? 0 - (uint64) units : (uint64) units;
	bool is_shown = !template->is_trimmed;
	uint32 nplaces = template->whole.len;

	if (template->has_percent)
		*--out = '%';
	for (int place = template->ndecimals; place > 0; place--, rest /= 10)
		if ((is_shown = is_shown || rest % 10 != 0 || place <= template->min_decimals))
			*--out = (char) ('0' + rest % 10);
	if (template->ndecimals > 0)
		*--out = '.';
	for (int ndigits = 0; nplaces > 0 && (rest > 0 || ndigits < template->min_whole);)
	{
		if (template->whole.text[--nplaces] == ',')
		{
			*--out = ',';
			continue;
		}
		*--out = (char) ('0' + rest % 10);
		rest /= 10;
		ndigits++;
	}
	if (rest > 0 || (units == 0 && template->is_trimmed && template->min_whole == 0))
		return NULL;
	if (units < 0)
		*--out = '-';
	for (nplaces += units >= 0; nplaces > 0 && !template->is_trimmed; nplaces--)
		*--out = ' ';
	if (template->has_dollar)
		*--out = '$';
	return out;
}

static void
print_numbers(SfCall *call, SfSelection selection)
{
	char room[MAX_TEMPLATE_LEN + 1 + SF_PADDING] = {0};
	char *end = room + MAX_TEMPLATE_LEN + 1;
	SfStringBuffer buffer = {0};
	Template template = {0};

	parse_template(sf_string_at(call->args[1], 0), &template);
	SF_EACH_ROW(selection, {
		const char *start = NULL;
		int64 units;

		if (round_value(call->args[0], row, template.ndecimals, &units))
			start = print_backwards(end, &template, units);
		if (start == NULL)
		{
			sf_decline(call, row);
			continue;
		}
		sf_append_between(&buffer, start, end);
		sf_finish_string(&buffer, call, row);
	});
}

static const SfFunctionKernel kernels[] = {
	{F_TO_CHAR_INT4_TEXT, print_numbers, 0, 0},    {F_TO_CHAR_INT8_TEXT, print_numbers, 0, 0},
	{F_TO_CHAR_NUMERIC_TEXT, print_numbers, 0, 0}, {F_TO_CHAR_FLOAT4_TEXT, print_numbers, 0, 0},
	{F_TO_CHAR_FLOAT8_TEXT, print_numbers, 0, 0},  {0}};

const SfKernelTable sf_number_template_kernels = {kernels, suits};
