/*
 * vector_kernel.h
 *		The loops of SfKernel, compiled once for each instruction set.
 *
 * Splitting, counting and summarizing are jobs of one walk over 64-byte blocks, which is
 * compiled for each job and each grammar. The walk works on a copy of the dialect, so that the
 * compiler can keep that in registers.
 */
#ifndef SF_CORE_VECTOR_KERNEL_H
#define SF_CORE_VECTOR_KERNEL_H

#include "core/vector_decode.h"
#include "core/vector_group.h"

typedef enum Job
{
	JOB_SPLIT,
	JOB_COUNT,
	JOB_WATCH, /* a count that watches for prefixes */
	JOB_SUMMARIZE
} Job;

/* What a walk has found so far. Each job uses a part. */
typedef struct Totals
{
	SfSplit split;
	uint32_t *next_sep;
	uint64_t nrecords;
	uint64_t hidden_lines; /* line breaks that are not in nrecords */
	uint64_t odd;
	uint64_t foreign;
	uint64_t coded;
	uint64_t crs;
	uint64_t markers;
	uint64_t field_coded; /* the open field has a quote or backslash */
	uint64_t last_ends;   /* the record ends in the last block */
	size_t first_end;
	const char *data;
	const SfPrefixes *watched;
	uint64_t nfields;
	uint64_t nseps;    /* before the current block */
	uint64_t expected; /* nfields for each record that has ended */
} Totals;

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

	*carry = __builtin_add_overflow(~masks->seps, masks->codes | *carry, &sum);
	return sum & masks->seps;
}

/* Checks the field count of the first record that ends in a block. If none does, any is zero. */
SF_INLINE void
check_count(Totals *totals, Job job, uint64_t seps, uint64_t ends, uint64_t any, const char *block)
{
	uint64_t record = ends ^ (ends - 1);
	const char *next = block + count_bits(record);

	if (job == JOB_WATCH &&
		__builtin_expect((totals->watched->first[(uint8_t) *next] & any) != 0, 0) &&
		sf_has_prefix(totals->watched, next))
		*totals->next_sep++ = (uint32_t) (next - 1 - totals->data);
	totals->expected += totals->nfields & any;
	totals->odd |= (totals->nseps + count_bits(seps & record) - totals->expected) & any;
}

/* Does a job's work on the separators of the block at pos. A count stores its ends in coded. */
SF_INLINE void
add_separators(Totals *totals, Job job, uint64_t seps, uint64_t ends, size_t pos)
{
	if (job == JOB_COUNT || job == JOB_WATCH)
	{
		/* Whether a block has a record end is hard to predict, so the first round has no branch. */
		totals->split.coded[pos / 64] = ends;
		check_count(totals, job, seps, ends, 0 - (uint64_t) (ends != 0), totals->data + pos);
		while ((ends &= ends - 1) != 0)
			check_count(totals, job, seps, ends, ~UINT64_C(0), totals->data + pos);
		totals->nseps += count_bits(seps);
		return;
	}
	totals->nrecords += count_bits(ends);
	if (job == JOB_SPLIT && seps != 0)
	{
		write_positions(totals->next_sep, seps, (uint32_t) pos);
		totals->next_sep += count_bits(seps);
	}
	else if (job == JOB_SUMMARIZE && __builtin_expect(totals->first_end == 0, 0) && ends != 0)
		totals->first_end = pos + (size_t) __builtin_ctzll(ends) + 1;
}

/* Does a job's work on a block whose masks have been worked out in full. */
SF_INLINE void
add_block(Totals *totals, Job job, Masks masks, size_t pos)
{
#ifdef SF_COUNT_GENERAL_BLOCKS
	sf_general_blocks++;
#endif
	add_separators(totals, job, masks.seps, masks.ends, pos);
	totals->hidden_lines += count_bits(masks.eols & ~masks.ends);
	totals->markers |= masks.markers;
	totals->last_ends = masks.ends;
	if (job == JOB_SUMMARIZE)
		return;
	totals->split.foreign[pos / 64] = masks.foreign;
	totals->split.any_comment |= masks.comment;
	totals->foreign |= masks.foreign;
	if (job != JOB_SPLIT)
		totals->odd |= masks.odd;
	else if (__builtin_expect(masks.odd != 0, 0))
		totals->odd = totals->split.odd[pos / 64] = masks.odd;
	if (job == JOB_SPLIT)
	{
		uint64_t coded = coded_fields(&masks, &totals->field_coded);

		totals->split.coded[pos / 64] = coded;
		totals->coded |= coded;
		totals->crs |= masks.crs;
	}
}

/*
 * Does a job's work on the blocks from pos on that hold only letters, delimiters and LFs, and
 * returns their end. In most files that is most blocks, and each takes a third of the instructions.
 * Their words in the bitmaps stay zero.
 */
SF_INLINE size_t
add_plain_blocks(Totals *totals, Job job, const SfDialect *dialect, Grammar grammar,
				 const char *data, size_t pos, size_t end)
{
	char code = (char) (grammar == GRAMMAR_TEXT ? '\\' : dialect->quoting ? dialect->quote : '\r');

	for (; pos < end; pos += 64)
	{
		Block block = block_load(data + pos);
		uint64_t ends = block_equal(block, '\n');

		if (job == JOB_SUMMARIZE ? block_equal(block, code) != 0 : block_is_rare(block, code))
			break;
		add_separators(totals, job, ends | block_equal(block, dialect->delimiter[0]), ends, pos);
	}
	return pos;
}

/*
 * Splits such blocks if LF is the only separator, as it is for logs and JSON. Whether a block has a
 * line's end is hard to predict, and few have more than two, so two are written in any case.
 */
SF_INLINE size_t
split_plain_lines(Totals *totals, const char *data, size_t pos, size_t end)
{
	const uint64_t last_bit = UINT64_C(1) << 63;
	uint32_t *next = totals->next_sep;

	for (; pos < end; pos += 64)
	{
		Block block = block_load(data + pos);
		uint64_t ends = block_equal(block, '\n');

		if (block_is_rare(block, '\r'))
			break;
		next[0] = (uint32_t) pos + (uint32_t) __builtin_ctzll(ends | last_bit);
		next[1] = (uint32_t) pos + (uint32_t) __builtin_ctzll((ends & (ends - 1)) | last_bit);
		if (__builtin_expect(count_bits(ends) > 2, 0))
			write_positions(next, ends, (uint32_t) pos);
		next += count_bits(ends);
	}
	totals->nrecords += (uint64_t) (next - totals->next_sep);
	totals->next_sep = next;
	return pos;
}

/*
 * Like add_plain_blocks, for csv in which quotes are data, as far as no field starts with a quote
 * or with padding. So a file full of inch marks is not much slower than one without.
 */
SF_INLINE size_t
add_unquoted_blocks(Totals *totals, Job job, const SfDialect *dialect, const char *data, size_t pos,
					size_t end, uint64_t starts_field)
{
	for (; pos < end; pos += 64)
	{
		Block block = block_load(data + pos);
		uint64_t ends = block_equal(block, '\n');
		uint64_t seps = ends | block_equal(block, dialect->delimiter[0]);
		uint64_t leads = block_equal(block, dialect->quote) | padding_in(block);

		if (block_is_rare(block, '\r') || (following(seps, &starts_field) & leads & ~seps) != 0)
			break;
		add_separators(totals, job, seps, ends, pos);
	}
	return pos;
}

/* A group knows that a field is coded only by the quote at its end, which a stray one is not. */
SF_INLINE bool
may_start_group(const Totals *totals, Job job, const Carry *carry)
{
	return job != JOB_SPLIT || totals->field_coded == ((carry->quoted & 1) | carry->closed);
}

/* Does a job's work on the group of blocks at pos, and returns false if it is not well-formed. */
SF_INLINE bool
add_group(Totals *totals, Job job, const SfDialect *dialect, const char *data, size_t pos,
		  Carry *carry)
{
	Group group;

	classify_group(dialect, data + pos, carry, &group);
	if (!mask_group(&group))
		return false;
	for (size_t i = 0; i < GROUP_BLOCKS; i++)
		add_separators(totals, job, group.seps[i], group.ends[i], pos + i * 64);
	for (size_t i = 0; i < GROUP_BLOCKS && group.any.hidden_eol != 0; i++)
		totals->hidden_lines += count_bits(group.eols[i + 1] & ~group.ends[i]);
	memcpy(totals->split.foreign + pos / 64, group.foreign, sizeof(group.foreign));
	if (job == JOB_SPLIT)
		memcpy(totals->split.coded + pos / 64, group.coded, sizeof(group.coded));
	totals->foreign |= group.any.foreign;
	totals->coded |= group.any.coded;
	totals->crs |= group.any.cr;
	totals->field_coded = leave_group(&group, carry);
	return true;
}

/*
 * Summarizes the blocks of csv from pos on, and returns their end. Once the first record's end is
 * known, all that matters is the number of lines and whether the number of quotes is odd. Under
 * SF_STRAY_KEEP that tells nothing, and the caller asks sf_ends_in_quotes.
 */
SF_INLINE size_t
skim_blocks(Totals *totals, const SfDialect *dialect, const char *data, size_t pos, size_t end,
			Carry *carry)
{
	uint64_t quotes = 0;

	for (; pos < end; pos += 64)
	{
		Block block = block_load(data + pos);

		totals->hidden_lines += count_bits(block_equal(block, '\n'));
		quotes ^= block_equal(block, dialect->quote);
	}
	carry->quoted ^= 0 - (uint64_t) (dialect->quoting & count_bits(quotes));
	return pos;
}

/*
 * Walks all blocks: plain ones as far as they go, then a group, or else one by itself. After a
 * group that was not well-formed, none is tried. The last block, which may be partial, takes no
 * shortcut.
 */
SF_INLINE Totals
walk_blocks(SfDialect dialect, Grammar grammar, Job job, const char *data, size_t len, bool inside,
			Totals totals)
{
	Carry carry = first_carry(&dialect, inside);
	size_t last = (len - 1) / 64 * 64;
	bool tries_groups = grammar == GRAMMAR_CSV && job != JOB_SUMMARIZE;

	for (size_t pos = 0; pos < last; pos += 64)
	{
		if (job == JOB_SUMMARIZE && grammar == GRAMMAR_CSV && totals.first_end > 0)
			pos = skim_blocks(&totals, &dialect, data, pos, last, &carry);
		else if (grammar != GRAMMAR_ANY &&
				 (carry.quoted | carry.escaped | carry.after_cr |
				  (job == JOB_SPLIT ? totals.field_coded : carry.closed)) == 0)
		{
			size_t start = pos;

			if (grammar == GRAMMAR_CSV && __builtin_expect(carry.only_strays, 0))
			{
				carry.only_strays = false;
				if (!sf_is_pad(data[pos - 1]) && !dialect.formulas)
					pos = add_unquoted_blocks(&totals, job, &dialect, data, pos, last,
											  carry.may_open);
			}
			else if (job == JOB_SPLIT && grammar == GRAMMAR_CSV && dialect.delimiter[0] == '\n' &&
					 !dialect.quoting)
				pos = split_plain_lines(&totals, data, pos, last);
			else
				pos = add_plain_blocks(&totals, job, &dialect, grammar, data, pos, last);
			if (pos > start)
				carry.may_open = (data[pos - 1] == '\n') | (data[pos - 1] == dialect.delimiter[0]);
		}
		if (tries_groups && pos + GROUP_SIZE <= last && may_start_group(&totals, job, &carry) &&
			(tries_groups = add_group(&totals, job, &dialect, data, pos, &carry)))
			pos += GROUP_SIZE - 64;
		else if (pos < last)
			add_block(&totals, job, mask_block(&dialect, grammar, data, pos, ~UINT64_C(0), &carry),
					  pos);
	}
	add_block(&totals, job,
			  mask_block(&dialect, grammar, data, last, first_bits(len - last), &carry), last);
	return totals;
}

/* Walks with the dialect's grammar as a constant. */
SF_INLINE Totals
walk(const SfDialect *dialect, Job job, const char *data, size_t len, bool inside, Totals totals)
{
	switch (grammar_of(dialect))
	{
		case GRAMMAR_CSV:
			return walk_blocks(*dialect, GRAMMAR_CSV, job, data, len, inside, totals);
		case GRAMMAR_TEXT:
			return walk_blocks(*dialect, GRAMMAR_TEXT, job, data, len, inside, totals);
		default:
			return walk_blocks(*dialect, GRAMMAR_ANY, job, data, len, inside, totals);
	}
}

/* Puts in out what both a split and a count report. */
SF_INLINE void
report_totals(const Totals *totals, SfSplit *out)
{
	out->nrecords = (uint32_t) totals->nrecords;
	out->nlines = (uint32_t) (totals->nrecords + totals->hidden_lines);
	out->any_foreign = totals->foreign != 0;
	out->any_comment = totals->split.any_comment;
}

/* See SfKernel. */
static void
vector_split(const SfDialect *dialect, const char *data, uint32_t len, SfSplit *out)
{
	Totals totals;

	sf_clear_split(out, len, false);
	totals =
		walk(dialect, JOB_SPLIT, data, len, false, (Totals){.split = *out, .next_sep = out->seps});
	report_totals(&totals, out);
	out->nseps = (uint32_t) (totals.next_sep - out->seps);
	out->any_coded = totals.coded != 0;
	out->any_odd = totals.odd != 0;
	out->any_cr = totals.crs != 0;
	sf_drop_open_record(dialect, data, out);
}

/* See SfKernel. */
static bool
vector_count(const SfDialect *dialect, const char *data, uint32_t len, uint32_t nfields,
			 const SfPrefixes *watched, SfSplit *out)
{
	uint32_t word = (len - 1) / 64;
	Totals totals;

	sf_clear_split(out, len, true);
	totals = (Totals){
		.split = *out, .next_sep = out->seps, .data = data, .watched = watched, .nfields = nfields};
	totals = watched != NULL ? walk(dialect, JOB_WATCH, data, len, false, totals)
							 : walk(dialect, JOB_COUNT, data, len, false, totals);
	totals.nrecords = totals.expected / nfields;
	report_totals(&totals, out);
	out->nseps = (uint32_t) (totals.next_sep - out->seps);
	if (out->nrecords > 0)
	{
		while (out->coded[word] == 0)
			word--;
		out->end = word * 64 + 64 - (uint32_t) __builtin_clzll(out->coded[word]);
	}
	return totals.odd == 0 && !out->any_comment;
}

/* See SfKernel. */
static SfLineSummary
vector_summarize(const SfDialect *dialect, const char *data, size_t len, bool inside)
{
	Totals totals = walk(dialect, JOB_SUMMARIZE, data, len, inside, (Totals){0});

	if (sf_can_read_backwards(dialect))
		inside = sf_ends_in_quotes(dialect, data, len, inside);
	else
		inside = totals.last_ends >> ((len - 1) % 64) == 0;
	return (SfLineSummary){.first_end = totals.first_end,
						   .nlines = totals.nrecords + totals.hidden_lines,
						   .inside = inside,
						   .marker = totals.markers != 0};
}

#define VECTOR_KERNEL(title, parser)                                                               \
	{                                                                                              \
		.name = (title), .split = vector_split, .count = vector_count,                             \
		.summarize = vector_summarize, .decode = vector_decode, .parse = (parser)                  \
	}

#endif
