/*
 * compare_parsers.h
 *		Compares a kernel's parser of several fields with those of one, for a test and a fuzzer.
 */
#ifndef COMPARE_PARSERS_H
#define COMPARE_PARSERS_H

#include "core/parse_affixes.h"
#include "core/parse_datetime.h"
#include "core/split.h"

/* A value that no field gives, for the rows that must stay as they are. */
#define UNTOUCHED INT64_MIN

#define NKINDS (SF_PARSE_TIMESTAMPS + 1)

/* A job of a kind, whose other members come from some bits. */
static inline SfParseJob
job_from_bits(SfParseKind kind, uint32_t bits)
{
	static const int64_t maxima[] = {INT16_MAX, INT32_MAX, INT64_MAX, INT64_MAX};
	SfParseJob job = {.kind = kind, .point = "..,"[(bits >> 2 & 3) % 3], .max = maxima[bits & 3]};

	job.scale = (bits >> 4 & 1) != 0 ? 2 : (bits >> 5 & 31) % SF_MAX_SCALED_DIGITS;
	job.precision = job.scale + 1 + (bits >> 10 & 15);
	return job;
}

/* A style with all kinds of affixes, whose separators and percentages come from some bits. */
static inline SfNumberStyle
style_from_bits(SfParseKind kind, uint32_t bits)
{
	static const char *const separators[][2] = {{".", ","}, {".", ","}, {",", "."}, {".", NULL}};

	return (SfNumberStyle){.affixes = {.currencies = {"$", "EUR"},
									   .ncurrencies = 2,
									   .percent = true,
									   .percent_divides = (bits & 4) != 0,
									   .parentheses = true,
									   .trailing_minus = true},
						   .separators =
							   sf_make_separators(separators[bits & 3][0], separators[bits & 3][1]),
						   .integer = kind == SF_PARSE_INTEGERS};
}

/* Gives a decimal the form of a kind of job. */
static inline bool
finish_decimal(const SfParseJob *job, SfDecimal decimal, int64_t *value, uint8_t *scale)
{
	double real = (double) decimal.magnitude /
				  (double) sf_with_sign(sf_powers_of_ten[decimal.scale], decimal.negative);

	if (job->kind == SF_PARSE_DOUBLES)
	{
		memcpy(value, &real, sizeof(real));
		return decimal.magnitude <= UINT64_C(1) << DBL_MANT_DIG;
	}
	if (job->kind == SF_PARSE_DECIMALS)
		*scale = (uint8_t) decimal.scale;
	else if (job->kind == SF_PARSE_INTEGERS
				 ? decimal.scale > 0 || decimal.magnitude > (uint64_t) job->max + decimal.negative
				 : !sf_rescale_decimal(&decimal, job->precision, job->scale))
		return false;
	*value = sf_with_sign(decimal.magnitude, decimal.negative);
	return true;
}

/* What the parsers of single fields make of one. Only decimals of their own scale set *scale. */
static inline bool
parse_one(const SfParseJob *job, SfNumberStyle *style, const char *text, uint32_t len,
		  int64_t *value, uint8_t *scale)
{
	SfDecimal decimal;
	SfTimestamp timestamp;
	int32_t days;
	double real;

	if (style != NULL)
		return sf_parse_affixed(style, job->point, job->thousands, text, len, &decimal) &&
			   finish_decimal(job, decimal, value, scale);
	switch (job->kind)
	{
		case SF_PARSE_INTEGERS:
			return sf_parse_integer(text, len, job->max, value);
		case SF_PARSE_DOUBLES:
			if (!sf_parse_short_double(text, len, job->point, &real))
				return false;
			memcpy(value, &real, sizeof(real));
			return true;
		case SF_PARSE_DATES:
			if (!sf_parse_date(text, len, &days))
				return false;
			*value = days;
			return true;
		case SF_PARSE_TIMESTAMPS:
			if (!sf_parse_timestamp(text, len, &timestamp) || timestamp.zone != SF_ZONE_NONE)
				return false;
			*value = timestamp.seconds * 1000000 + timestamp.microseconds;
			return true;
		default:
			return sf_parse_short_decimal(text, len, job->point, &decimal) &&
				   finish_decimal(job, decimal, value, scale);
	}
}

/*
 * Parses some of nrows fields, and returns how many the kernel took. The result is -1 if it gave a
 * wrong value, lost a row, or wrote to one that is not selected or has no value. Numbers without
 * affixes have no style.
 */
static inline int
compare_parsers(const SfKernel *kernel, SfParseJob job, SfNumberStyle *style,
				const SfFields *fields, int nrows, SfSelection selection)
{
	int64_t values[SF_MAX_BATCH_ROWS];
	uint8_t scales[SF_MAX_BATCH_ROWS] = {0};
	SfRow left[SF_MAX_BATCH_ROWS];
	int nleft, nparsed, nseen = 0, next = 0, next_left = 0;

	for (int row = 0; row < nrows; row++)
		values[row] = UNTOUCHED;
	job.values = values;
	job.scales = scales;
	if (style != NULL)
		sf_choose_affixes(style, fields, selection, &job);
	nparsed = kernel->parse(&job, fields, selection, left, &nleft);
	for (int row = 0; row < nrows; row++)
	{
		bool selected = next < selection.count && selection.rows[next] == row;
		int64_t value;
		uint8_t scale = 0;

		next += selected;
		if (!selected || fields->state[row] != 0)
		{
			if (values[row] != UNTOUCHED)
				return -1;
		}
		else if (next_left < nleft && left[next_left] == row)
			next_left++;
		else if (parse_one(&job, style, fields->text[row], fields->len[row], &value, &scale) &&
				 value == values[row] && scale == scales[row])
			nseen++;
		else
			return -1;
	}
	return next_left == nleft && nseen == nparsed ? nparsed : -1;
}

#endif
