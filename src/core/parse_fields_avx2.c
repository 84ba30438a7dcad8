/*
 * parse_fields_avx2.c
 *		Parses four fields at once, for the kernels of CPUs that have AVX2.
 *
 * This file moves fields and values between their arrays and the vectors of parse_four.h.
 */
#include "core/kernels.h"

#ifdef SF_HAVE_X86_KERNELS

#include "core/parse_four_datetimes.h"
#include "core/parse_four_numbers.h"

/* Parses four fields of any kind. */
SF_INLINE Parsed
parse_four(const SfParseJob *job, SfParseKind kind, bool affixed, const Four *four)
{
	Parsed parsed;

	if (kind != SF_PARSE_DATES && kind != SF_PARSE_TIMESTAMPS)
		return parse_numbers(job, kind, affixed, four);
	parsed = parse_dates(four);
	if (kind == SF_PARSE_TIMESTAMPS)
		parsed = add_times(four, parsed);
	parsed.valid = simde_mm256_and_si256(
		parsed.valid, simde_mm256_cmpeq_epi64(four->lens, LANES(kind == SF_PARSE_DATES ? 10 : 19)));
	return parsed;
}

/* Loads the fields of four rows. */
SF_INLINE Four
load_four(SfFields fields, const size_t *rows, bool adjacent)
{
	Four four;

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
	{
		four.text[i] = fields.text[rows[i]];
		four.len[i] = fields.len[rows[i]];
	}
	four.lens = adjacent
					? simde_mm256_cvtepu32_epi64(sf_load_vector(fields.len + rows[0]))
					: simde_mm256_set_epi64x(four.len[3], four.len[2], four.len[1], four.len[0]);
	return four;
}

/* Stores the values of four rows. */
SF_INLINE void
store_four(const SfParseJob *job, SfParseKind kind, Parsed parsed, const size_t *rows,
		   bool adjacent)
{
	int64_t values[4];
	int64_t scales[4];

	simde_mm256_storeu_si256(adjacent ? job->values + rows[0] : values, parsed.values);
	if (kind == SF_PARSE_DECIMALS)
		simde_mm256_storeu_si256(scales, parsed.scales);
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
	{
		if (!adjacent)
			job->values[rows[i]] = values[i];
		if (kind == SF_PARSE_DECIMALS)
			job->scales[rows[i]] = (uint8_t) scales[i];
	}
}

/*
 * Parses fields that all have values, puts the rows that it cannot take in left, and returns their
 * number. left may be the selection's own array. The job is a copy, so that no store can change it.
 */
SF_INLINE int
parse_selection(SfParseJob job, SfParseKind kind, bool affixed, SfFields fields,
				SfSelection selection, bool adjacent, SfRow *left)
{
	size_t first = selection.rows[0];
	int nleft = 0;
	int next = 0;

	for (; next + 4 <= selection.count; next += 4)
	{
		size_t rows[4];
		Four four;
		Parsed parsed;
		int valid;

#pragma GCC unroll 4
		for (int i = 0; i < 4; i++)
			rows[i] = adjacent ? first + (size_t) next + (size_t) i : selection.rows[next + i];
		four = load_four(fields, rows, adjacent);
		parsed = parse_four(&job, kind, affixed, &four);
		store_four(&job, kind, parsed, rows, adjacent);
		valid = simde_mm256_movemask_pd(simde_mm256_castsi256_pd(parsed.valid));
		if (SF_LIKELY(valid == 15))
			continue;
		for (int i = 0; i < 4; i++)
		{
			left[nleft] = selection.rows[next + i];
			nleft += ~valid >> i & 1;
		}
	}
	while (next < selection.count)
		left[nleft++] = selection.rows[next++];
	return nleft;
}

/* Do the rows of a selection without gaps all have values? */
static bool
all_have_values(const uint8_t *states, SfSelection selection)
{
	const uint8_t *next = states + selection.rows[0];
	const uint8_t *end = next + selection.count;
	uint64_t any = 0;

	for (; end - next >= 8; next += 8)
		any |= sf_load_word(next);
	for (; next < end; next++)
		any |= *next;
	return any == 0;
}

/* Selects the rows that have values. */
static SfSelection
select_values(const uint8_t *states, SfSelection selection, SfRow *rows)
{
	int count = 0;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];

		rows[count] = row;
		count += states[row] == 0;
	}
	return (SfSelection){rows, count};
}

/* Runs the loops that were compiled for one kind. */
SF_INLINE int
parse_kind(const SfParseJob *job, SfParseKind kind, const SfFields *fields, SfSelection selection,
		   bool adjacent, SfRow *left)
{
	if (job->affixed && kind != SF_PARSE_DATES && kind != SF_PARSE_TIMESTAMPS)
		return adjacent ? parse_selection(*job, kind, true, *fields, selection, true, left)
						: parse_selection(*job, kind, true, *fields, selection, false, left);
	if (adjacent)
		return parse_selection(*job, kind, false, *fields, selection, true, left);
	return parse_selection(*job, kind, false, *fields, selection, false, left);
}

/* See SfParseFields. */
int
sf_parse_fields_avx2(const SfParseJob *job, const SfFields *fields, SfSelection selection,
					 SfRow *rows, int *nleft)
{
	bool adjacent = sf_is_adjacent(selection) && all_have_values(fields->state, selection);

	if (!adjacent)
		selection = select_values(fields->state, selection, rows);
	*nleft = 0;
	if (selection.count == 0)
		return 0;
	switch (job->kind)
	{
		case SF_PARSE_INTEGERS:
			*nleft = parse_kind(job, SF_PARSE_INTEGERS, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_DECIMALS:
			*nleft = parse_kind(job, SF_PARSE_DECIMALS, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_FIXED_DECIMALS:
			*nleft = parse_kind(job, SF_PARSE_FIXED_DECIMALS, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_DOUBLES:
			*nleft = parse_kind(job, SF_PARSE_DOUBLES, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_DATES:
			*nleft = parse_kind(job, SF_PARSE_DATES, fields, selection, adjacent, rows);
			break;
		case SF_PARSE_TIMESTAMPS:
			*nleft = parse_kind(job, SF_PARSE_TIMESTAMPS, fields, selection, adjacent, rows);
			break;
	}
	return selection.count - *nleft;
}

#endif
