/*
 * vector_group.h
 *		The masks of many blocks of csv at once, if its quotes and CRs stand only where they should.
 *
 * The meaning of a block depends on all before it, which makes vector_masks.h a long chain of
 * scalar steps. In well-formed csv it depends only on the last two bytes and on the number of
 * quotes so far. So a group of blocks is first classified into arrays, and then one loop with no
 * branch and no carry, which the compiler vectorizes, finds the separators and checks that all is
 * well-formed.
 */
#ifndef SF_CORE_VECTOR_GROUP_H
#define SF_CORE_VECTOR_GROUP_H

#include "core/vector_masks.h"

/* Tests make groups smaller, so that short inputs have several. */
#ifndef GROUP_BLOCKS
#define GROUP_BLOCKS 32
#endif
#define GROUP_SIZE ((size_t) GROUP_BLOCKS * 64)

/* Some masks, each united over all the blocks of a group. */
typedef struct Unions
{
	uint64_t coded;
	uint64_t foreign;
	uint64_t cr;
	uint64_t hidden_eol;
} Unions;

typedef struct Group
{
	/* What the bytes are. The first word stands for the block before the group. */
	uint64_t delimiters[1 + GROUP_BLOCKS];
	uint64_t eols[1 + GROUP_BLOCKS];
	uint64_t crs[1 + GROUP_BLOCKS];
	uint64_t quotes[1 + GROUP_BLOCKS];
	uint64_t nquotes[1 + GROUP_BLOCKS]; /* up to the block's end; only the lowest bit counts */

	/* What they mean; see Masks. */
	uint64_t seps[GROUP_BLOCKS];
	uint64_t ends[GROUP_BLOCKS];
	uint64_t coded[GROUP_BLOCKS];
	uint64_t foreign[GROUP_BLOCKS];
	Unions any;
} Group;

/* Returns the bytes of a block that come so many after those in its word, or in the one before. */
SF_INLINE uint64_t
shifted(const uint64_t *words, size_t block, int count)
{
	return words[block + 1] << count | words[block] >> (64 - count);
}

SF_INLINE void
classify_group(const SfDialect *dialect, const char *data, const Carry *carry, Group *group)
{
	uint64_t nquotes = carry->quoted;

	group->delimiters[0] = carry->may_open << 63;
	group->eols[0] = 0;
	group->crs[0] = carry->after_cr << 63;
	group->quotes[0] = carry->closed << 63;
	group->nquotes[0] = nquotes;
#pragma GCC unroll 2
	for (size_t i = 0; i < GROUP_BLOCKS; i++)
	{
		Bytes bytes = find_bytes(dialect, GRAMMAR_CSV, data + i * 64, ~UINT64_C(0));

		group->delimiters[i + 1] = bytes.delimiters;
		group->eols[i + 1] = bytes.eols;
		group->crs[i + 1] = bytes.other_breaks;
		group->quotes[i + 1] = bytes.quotes;
		group->nquotes[i + 1] = nquotes += count_bits(bytes.quotes);
		group->foreign[i] = bytes.foreign;
	}
}

/* Fills in what a group's bytes mean. Returns false if any quote or CR is out of place. */
SF_INLINE bool
mask_group(Group *group)
{
	Unions any = {0};
	uint64_t odd = 0;

	for (size_t i = 0; i < GROUP_BLOCKS; i++)
	{
		uint64_t quotes = group->quotes[i + 1];
		uint64_t eols = group->eols[i + 1];
		uint64_t breaks = group->delimiters[i + 1] | eols;
		uint64_t quoted = prefix_xor_by_shifts(quotes) ^ (0 - (group->nquotes[i] & 1));
		uint64_t after_unquoted = ~(quoted ^ quotes);
		uint64_t after_close = shifted(group->quotes, i, 1) & after_unquoted;
		uint64_t after_cr = shifted(group->crs, i, 1) & after_unquoted;
		uint64_t may_open =
			shifted(group->delimiters, i, 1) | shifted(group->eols, i, 1) | after_close;

		odd |= (quotes & after_unquoted & ~may_open) |
			   (after_close & ~(breaks | quotes | group->crs[i + 1])) | (after_cr & ~eols);
		group->seps[i] = breaks & ~quoted;
		group->ends[i] = eols & ~quoted;
		group->coded[i] = (breaks & after_close) | (after_cr & shifted(group->quotes, i, 2));
		any.coded |= group->coded[i];
		any.foreign |= group->foreign[i];
		any.cr |= group->crs[i + 1] & ~quoted;
		any.hidden_eol |= eols & quoted;
	}
	group->any = any;
	return odd == 0;
}

/* Sets the carry after a well-formed group. Returns whether the open field has had a quote. */
SF_INLINE uint64_t
leave_group(const Group *group, Carry *carry)
{
	uint64_t quotes = group->quotes[GROUP_BLOCKS];
	uint64_t quoted = group->nquotes[GROUP_BLOCKS] & 1;

	carry->quoted = 0 - quoted;
	carry->may_open = (group->delimiters[GROUP_BLOCKS] | group->eols[GROUP_BLOCKS] | quotes) >> 63;
	carry->closed = quotes >> 63 & ~quoted;
	carry->after_cr = group->crs[GROUP_BLOCKS] >> 63 & ~quoted;
	return quoted | carry->closed | (carry->after_cr & quotes >> 62);
}

#endif
