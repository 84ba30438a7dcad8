/*
 * vector_kernel.h
 *		The loops of SfKernel, compiled once for each instruction set.
 *
 * Each loop works on a copy of the dialect, which the compiler can keep in registers, and takes the
 * last, partial block apart from the whole ones.
 */
#ifndef SF_CORE_VECTOR_KERNEL_H
#define SF_CORE_VECTOR_KERNEL_H

#include "core/vector_decode.h"
#include "core/vector_masks.h"

#define ALL_LIVE (~UINT64_C(0))

/* Calls a loop with the dialect's grammar as a constant. */
#define WITH_GRAMMAR(loop, dialect, ...)                                                           \
	(grammar_of(dialect) == GRAMMAR_CSV    ? loop(*(dialect), GRAMMAR_CSV, __VA_ARGS__)            \
	 : grammar_of(dialect) == GRAMMAR_TEXT ? loop(*(dialect), GRAMMAR_TEXT, __VA_ARGS__)           \
										   : loop(*(dialect), GRAMMAR_ANY, __VA_ARGS__))

/* What a split or a count has found so far. */
typedef struct Totals
{
	SfSplit split;
	uint64_t coded;
	uint64_t odd;
	uint64_t foreign;
	uint64_t crs;
	uint64_t field_coded; /* the open field has a quote or backslash */
	uint32_t open_seps;   /* separators of the open record */
} Totals;

/* Nothing found, and the caller's arrays. */
SF_INLINE Totals
no_totals(const SfSplit *out)
{
	return (Totals){
		.split = {
			.seps = out->seps, .coded = out->coded, .odd = out->odd, .foreign = out->foreign}};
}

/* Adds what both split and count take from a block. */
SF_INLINE void
add_block(Totals *totals, const Masks *masks, uint32_t pos)
{
	totals->split.foreign[pos / 64] = masks->foreign;
	totals->split.nrecords += count_bits(masks->ends);
	totals->split.nlines += count_bits(masks->eols);
	totals->split.any_comment |= masks->comment;
	totals->foreign |= masks->foreign;
	totals->odd |= masks->odd;
}

/*
 * Adding the quotes to the bits between separators carries into the separator of each field that
 * has any.
 *
 *	a,"b",c,
 *	1.111.1.	not separators
 *	..1.1...	quotes
 *	.....1..	coded
 */
SF_INLINE uint64_t
coded_fields(const Masks *masks, uint64_t *carry)
{
	uint64_t sum;
	bool overflow = __builtin_add_overflow(~masks->seps, masks->codes, &sum);

	overflow |= __builtin_add_overflow(sum, *carry, &sum);
	*carry = overflow;
	return sum & masks->seps;
}

/* Writes out one block's part of a split. */
SF_INLINE void
split_block(Totals *totals, Masks masks, uint32_t pos)
{
	uint64_t coded = coded_fields(&masks, &totals->field_coded);

	add_block(totals, &masks, pos);
	totals->split.coded[pos / 64] = coded;
	totals->split.odd[pos / 64] = masks.odd;
	totals->coded |= coded;
	totals->crs |= masks.crs;
	if (masks.seps != 0)
	{
		write_positions(totals->split.seps + totals->split.nseps, masks.seps, pos);
		totals->split.nseps += count_bits(masks.seps);
	}
}

SF_INLINE SfSplit
split_loop(SfDialect dialect, Grammar grammar, const char *data, uint32_t len, const SfSplit *out)
{
	Carry carry = first_carry(&dialect, false);
	Totals totals = no_totals(out);
	uint32_t pos = 0;

	for (; len - pos > 64; pos += 64)
		split_block(&totals, mask_block(&dialect, grammar, data, pos, ALL_LIVE, &carry), pos);
	split_block(&totals, mask_block(&dialect, grammar, data, pos, first_bits(len - pos), &carry),
				pos);

	totals.split.any_coded = totals.coded != 0;
	totals.split.any_odd = totals.odd != 0;
	totals.split.any_foreign = totals.foreign != 0;
	totals.split.any_cr = totals.crs != 0;
	return totals.split;
}

/* See SfKernel. */
static void
vector_split(const SfDialect *dialect, const char *data, uint32_t len, SfSplit *out)
{
	*out = WITH_GRAMMAR(split_loop, dialect, data, len, out);
	sf_drop_open_record(dialect, data, out);
}

/*
 * Checks the field count of each record that ends in a block. Whether a block has a record end is
 * hard to predict, so the first round runs either way and has no branch.
 */
SF_INLINE void
count_block(Totals *totals, Masks masks, uint32_t pos, uint32_t nfields)
{
	uint32_t last = pos + 64 - (uint32_t) __builtin_clzll(masks.ends | 1);
	uint32_t any = 0 - (uint32_t) (masks.ends != 0);

	add_block(totals, &masks, pos);
	totals->split.end ^= (totals->split.end ^ last) & any;
	do
	{
		uint64_t record = masks.ends ^ (masks.ends - 1);

		totals->open_seps += count_bits(masks.seps & record);
		totals->odd |= (totals->open_seps ^ nfields) & any;
		totals->open_seps &= ~any;
		masks.seps &= ~record;
		masks.ends &= masks.ends - 1;
	} while (masks.ends != 0);
	totals->open_seps += count_bits(masks.seps);
}

SF_INLINE bool
count_loop(SfDialect dialect, Grammar grammar, const char *data, uint32_t len, uint32_t nfields,
		   SfSplit *out)
{
	Carry carry = first_carry(&dialect, false);
	Totals totals = no_totals(out);
	uint32_t pos = 0;

	for (; len - pos > 64; pos += 64)
		count_block(&totals, mask_block(&dialect, grammar, data, pos, ALL_LIVE, &carry), pos,
					nfields);
	count_block(&totals, mask_block(&dialect, grammar, data, pos, first_bits(len - pos), &carry),
				pos, nfields);

	totals.split.any_foreign = totals.foreign != 0;
	*out = totals.split;
	return totals.odd == 0 && !totals.split.any_comment;
}

/* See SfKernel. */
static bool
vector_count(const SfDialect *dialect, const char *data, uint32_t len, uint32_t nfields,
			 SfSplit *out)
{
	return WITH_GRAMMAR(count_loop, dialect, data, len, nfields, out);
}

/* Adds one block to a survey, and returns its record ends. */
SF_INLINE uint64_t
survey_block(SfSurvey *survey, Masks masks, size_t pos)
{
	if (__builtin_expect(survey->first_end == 0, 0) && masks.ends != 0)
		survey->first_end = pos + (size_t) __builtin_ctzll(masks.ends) + 1;
	survey->nlines += count_bits(masks.eols);
	survey->marker |= masks.markers != 0;
	return masks.ends;
}

SF_INLINE SfSurvey
survey_loop(SfDialect dialect, Grammar grammar, const char *data, size_t len, bool inside)
{
	Carry carry = first_carry(&dialect, inside);
	SfSurvey survey = {0};
	size_t pos = 0;
	uint64_t ends;

	for (; len - pos > 64; pos += 64)
		survey_block(&survey, mask_block(&dialect, grammar, data, pos, ALL_LIVE, &carry), pos);
	ends = survey_block(
		&survey, mask_block(&dialect, grammar, data, pos, first_bits(len - pos), &carry), pos);
	survey.inside = ends >> (len - pos - 1) == 0;
	return survey;
}

/* See SfKernel. */
static SfSurvey
vector_survey(const SfDialect *dialect, const char *data, size_t len, bool inside)
{
	return WITH_GRAMMAR(survey_loop, dialect, data, len, inside);
}

#define VECTOR_KERNEL(title)                                                                       \
	{                                                                                              \
		.name = (title), .split = vector_split, .count = vector_count, .survey = vector_survey,    \
		.decode = vector_decode                                                                    \
	}

#endif
