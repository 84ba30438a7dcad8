/*
 * vector_masks.h
 *		From 64 bytes to the masks of their separators, over the primitives of kernels.h.
 *
 * Bit 0 is the first byte. The pictures show it on the left.
 */
#ifndef SF_CORE_VECTOR_MASKS_H
#define SF_CORE_VECTOR_MASKS_H

#include "core/grammar.h"

/* Each loop is compiled once for each of these, so that rare options cost the others nothing. */
typedef enum Grammar
{
	GRAMMAR_CSV, /* doubled quotes or none, LF or CRLF */
	GRAMMAR_TEXT,
	GRAMMAR_ANY
} Grammar;

/* Which of a block's bytes are what. */
typedef struct Bytes
{
	uint64_t delimiters;
	uint64_t eols;
	uint64_t other_breaks; /* CR where eol is LF, and the reverse */
	uint64_t quotes;
	uint64_t escapes;
	uint64_t foreign;
} Bytes;

/* What a block's bytes mean, once quotes and escapes are taken into account. */
typedef struct Masks
{
	uint64_t seps;
	uint64_t ends;  /* the separators that end records */
	uint64_t codes; /* quotes and backslashes */
	uint64_t odd;
	uint64_t markers; /* the dot of \. */
	uint64_t crs;
	uint64_t foreign;
	uint64_t eols;
	bool comment;
} Masks;

/* What a block passes to the next. All but quoted are a single bit for its first byte. */
typedef struct Carry
{
	uint64_t quoted; /* all ones or none */
	uint64_t escaped;
	uint64_t escaped_anywhere;
	uint64_t may_open; /* a quote here would not be stray */
	uint64_t closed;   /* the byte before is a closing quote */
	uint64_t after_cr;
	uint64_t at_record_start;
	bool in_comment;
	bool only_strays; /* a recent block had quotes, and all of them were data */
} Carry;

/* Returns a mask of the first n bits, or of all 64. */
SF_INLINE uint64_t
first_bits(size_t n)
{
	return n >= 64 ? ~UINT64_C(0) : (UINT64_C(1) << n) - 1;
}

SF_INLINE uint64_t
lowest_bit(uint64_t bits)
{
	return bits & (0 - bits);
}

/* Returns the bytes from the one in bit up to the next of stops, or to the block's end. */
SF_INLINE uint64_t
bits_until(uint64_t bit, uint64_t stops)
{
	return lowest_bit(stops & (0 - bit)) - bit;
}

/* Returns the bytes that come just after those in bits, and carries one into the next block. */
SF_INLINE uint64_t
following(uint64_t bits, uint64_t *carry)
{
	uint64_t result = bits << 1 | *carry;

	*carry = bits >> 63;
	return result;
}

/*
 * Finds the escaped bytes: in a run of escapes every second one, counted from the
 * run's start, and the byte after a run of odd length.
 *
 *	a\\\,b\\,c
 *	.111..11..	escapes
 *	..1.1..1..	result
 *
 * Adding a run's first bit to the run clears it. Doing so for the runs that start on an odd bit
 * leaves those that start on an even one, which tells each run which phase it has.
 */
SF_INLINE uint64_t
escaped_bytes(uint64_t escapes, uint64_t *carry)
{
	const uint64_t even = UINT64_C(0x5555555555555555);
	uint64_t live = escapes & ~*carry;
	uint64_t after = live << 1 | *carry;
	uint64_t even_runs;

	*carry = __builtin_add_overflow(live, live & ~after & ~even, &even_runs);
	return after & (even ^ (even_runs << 1));
}

/*
 * Finds the quotes that open or close, where the escape is not the quote. An escape means nothing
 * outside quotes, so the first escaped quote found there does count, and changes all that follows.
 */
SF_INLINE uint64_t
unescaped_quotes(uint64_t quotes, uint64_t escaped, uint64_t quoted)
{
	uint64_t real = quotes & ~escaped;

	for (;;)
	{
		uint64_t outside = quotes & ~real & ~(prefix_xor(real) ^ quoted);

		if (outside == 0)
			return real;
		real |= lowest_bit(outside);
	}
}

/* Finds the quotes that open or close, where only those at a field's ends do. */
static inline uint64_t
outer_quotes(const SfDialect *dialect, const char *data, const char *block, uint64_t quotes,
			 uint64_t escaped, Carry *carry)
{
	bool quoted = carry->quoted != 0;
	uint64_t real = 0;

	for (; quotes != 0; quotes &= quotes - 1)
	{
		const char *p = block + __builtin_ctzll(quotes);
		uint64_t bit = lowest_bit(quotes);

		if (quoted && (escaped & bit) != 0)
			continue;
		if (quoted && dialect->escape == dialect->quote && p[1] == dialect->quote)
			escaped |= following(bit, &carry->escaped);
		else if (quoted ? sf_at_field_end(dialect, p + 1) : sf_quote_may_open(dialect, data, p))
		{
			real |= bit;
			quoted = !quoted;
		}
	}
	return real;
}

/* Which of a block's quotes open or close, what they enclose, and where they look stray. */
typedef struct Quoting
{
	uint64_t quotes;
	uint64_t quoted;
	uint64_t edges; /* the bytes that may stand beside such a quote, on its outer side */
	uint64_t stray_open;
	uint64_t stray_close; /* the bytes after those quotes */
} Quoting;

/*
 * A doubled quote closes and opens again, so parity alone tells what is quoted.
 *
 *	a,"b,""c""",d"e"f,
 *	..1..11.111..1.1..	quotes
 *	..111.11.1...11...	quoted
 *	.............1....	stray_open: opens after neither a separator nor a closing quote
 *	................1.	stray_close
 */
SF_INLINE Quoting
pair_quotes(const SfDialect *dialect, Grammar grammar, const Bytes *bytes, uint64_t quotes,
			const Carry *carry)
{
	uint64_t quoted = prefix_xor(quotes) ^ carry->quoted;
	uint64_t doubles = grammar == GRAMMAR_CSV || dialect->escape == dialect->quote ? quotes : 0;
	uint64_t edges = bytes->delimiters | bytes->eols | doubles;

	return (Quoting){.quotes = quotes,
					 .quoted = quoted,
					 .edges = edges,
					 .stray_open = quotes & quoted & ~(edges << 1 | carry->may_open),
					 .stray_close = ((quotes & ~quoted) << 1 | carry->closed) &
									~(edges | bytes->other_breaks)};
}

SF_INLINE uint64_t
padding_in(Block block)
{
	return block_equal(block, ' ') | block_equal(block, '\t');
}

/* Returns the bytes of a block that follow a space or a tab, and the first, which might. */
SF_INLINE uint64_t
after_padding(const char *block)
{
	return padding_in(block_load(block)) << 1 | 1;
}

/*
 * Finds the quotes that padding or the sign of a formula keeps from the start of their field. Most
 * have only one such byte before them, which the masks show.
 */
SF_INLINE uint64_t
late_opening_quotes(const SfDialect *dialect, const char *data, const char *block, uint64_t quotes,
					uint64_t starts)
{
	uint64_t leads = 0;
	uint64_t late;

	if (!dialect->padded && !dialect->formulas)
		return 0;
	if (dialect->padded)
		leads = padding_in(block_load(block));
	if (dialect->formulas)
		leads |= block_equal(block_load(block), '=');

	/* The first bit of starts may only mean that a quote comes before it. */
	late = quotes & (leads & starts & ~UINT64_C(1)) << 1;
	for (quotes &= (leads << 1 | 1) & ~late; quotes != 0; quotes &= quotes - 1)
		if (sf_quote_may_open(dialect, data, block + __builtin_ctzll(quotes)))
			late |= lowest_bit(quotes);
	return late;
}

/*
 * Corrects a pairing in which some quotes look stray, and returns the odd bytes. Under
 * SF_STRAY_KEEP the first that opens is data, and so is every quote from there to the next that may
 * open a field. The rest are then paired anew.
 */
SF_INLINE uint64_t
settle_stray_quotes(const SfDialect *dialect, Grammar grammar, const char *data, const char *block,
					const Bytes *bytes, uint64_t escaped, const Carry *carry, Quoting *pairs)
{
	uint64_t kept = bytes->quotes;
	uint64_t starts = (bytes->delimiters | bytes->eols) << 1 | carry->may_open;
	uint64_t opening =
		(kept & starts) | late_opening_quotes(dialect, data, block, kept & ~starts, starts);
	uint64_t stray = pairs->stray_open & ~opening;
	uint64_t odd = sf_minds_stray_open(dialect) ? stray : 0;

	if ((stray | pairs->stray_close) == 0)
		return 0;
	for (; stray != 0 && dialect->stray_quotes == SF_STRAY_KEEP;
		 stray = pairs->stray_open & ~opening)
	{
		kept &= ~bits_until(lowest_bit(stray), opening);
		*pairs = pair_quotes(
			dialect, grammar, bytes,
			grammar == GRAMMAR_ANY ? unescaped_quotes(kept, escaped, carry->quoted) : kept, carry);
	}

	for (stray = bytes->quotes & ~kept & after_padding(block); stray != 0; stray &= stray - 1)
		if (sf_quote_is_indented(dialect, data, block + __builtin_ctzll(stray)))
			odd |= lowest_bit(stray);
	for (stray = sf_minds_stray_close(dialect) ? pairs->stray_close : 0; stray != 0;
		 stray &= stray - 1)
		if (!sf_at_field_end(dialect, block + __builtin_ctzll(stray)))
			odd |= lowest_bit(stray);
	return odd;
}

/* Finds the separators and bad line breaks among the bytes that are not hidden. */
SF_INLINE void
mask_separators(const SfDialect *dialect, Grammar grammar, const Bytes *bytes, uint64_t hidden,
				Carry *carry, Masks *masks)
{
	masks->ends = bytes->eols & ~hidden;
	masks->seps = (bytes->eols | bytes->delimiters) & ~hidden;
	if (grammar == GRAMMAR_ANY && dialect->eol == '\r')
		masks->odd = bytes->other_breaks & ~hidden;
	else
	{
		masks->crs = bytes->other_breaks & ~hidden;
		masks->odd = following(masks->crs, &carry->after_cr) & ~(bytes->other_breaks | bytes->eols);
	}
}

/* Quotes hide the bytes between them. */
SF_INLINE Masks
mask_csv(const SfDialect *dialect, Grammar grammar, const char *data, const char *block,
		 const Bytes *bytes, Carry *carry)
{
	bool is_literal = grammar == GRAMMAR_ANY && dialect->stray_quotes == SF_STRAY_LITERAL;
	uint64_t escaped = grammar == GRAMMAR_ANY ? escaped_bytes(bytes->escapes, &carry->escaped) : 0;
	uint64_t quotes = bytes->quotes;
	uint64_t odd = 0;
	Masks masks = {0};
	Quoting pairs;

	if (is_literal)
		quotes = outer_quotes(dialect, data, block, quotes, escaped, carry);
	else if (grammar == GRAMMAR_ANY)
		quotes = unescaped_quotes(quotes, escaped, carry->quoted);
	pairs = pair_quotes(dialect, grammar, bytes, quotes, carry);
	if (__builtin_expect((pairs.stray_open | pairs.stray_close) != 0, 0) && !is_literal)
	{
		odd = settle_stray_quotes(dialect, grammar, data, block, bytes, escaped, carry, &pairs);
		carry->only_strays = pairs.quotes == 0 && quotes != 0;
	}

	carry->quoted = 0 - (pairs.quoted >> 63);
	carry->may_open = pairs.edges >> 63;
	carry->closed = (pairs.quotes & ~pairs.quoted) >> 63;
	mask_separators(dialect, grammar, bytes, pairs.quoted, carry, &masks);
	masks.codes = pairs.quotes;
	masks.odd |= odd;
	return masks;
}

/* A backslash hides the byte after it. */
SF_INLINE Masks
mask_text(const SfDialect *dialect, Grammar grammar, const char *block, const Bytes *bytes,
		  Carry *carry)
{
	uint64_t escaped = escaped_bytes(bytes->escapes, &carry->escaped);
	Masks masks = {.codes = bytes->escapes};

	mask_separators(dialect, grammar, bytes, escaped, carry, &masks);
	for (escaped &= ~bytes->escapes; escaped != 0; escaped &= escaped - 1)
	{
		char c = block[__builtin_ctzll(escaped)];

		if (c == '.')
			masks.markers |= lowest_bit(escaped);
		if (c == '.' || sf_starts_byte_escape(c))
			masks.odd |= lowest_bit(escaped);
	}
	return masks;
}

/* Classifies the live bytes of a block: those before the end of the data and outside comments. */
SF_INLINE Bytes
find_bytes(const SfDialect *dialect, Grammar grammar, const char *p, uint64_t live)
{
	Block block = block_load(p);
	bool cr_lines = grammar == GRAMMAR_ANY && dialect->eol == '\r';
	Bytes bytes = {.delimiters = block_equal(block, dialect->delimiter[0]) & live,
				   .eols = block_equal(block, cr_lines ? '\r' : '\n') & live,
				   .other_breaks = block_equal(block, cr_lines ? '\n' : '\r') & live,
				   .foreign = block_foreign(block) & live};

	if (grammar == GRAMMAR_TEXT || (grammar == GRAMMAR_ANY && dialect->backslashes))
		bytes.escapes = block_equal(block, '\\') & live;
	else
	{
		live &= 0 - (uint64_t) dialect->quoting;
		bytes.quotes = block_equal(block, dialect->quote) & live;
		if (grammar == GRAMMAR_ANY && dialect->escape != dialect->quote)
			bytes.escapes = block_equal(block, dialect->escape) & live;
	}
	return bytes;
}

/* Under escapes_anywhere, makes escaped bytes ordinary letters. Returns the masks that it adds. */
SF_INLINE Masks
hide_escaped_bytes(const char *p, uint64_t live, Bytes *bytes, Carry *carry)
{
	Block block = block_load(p);
	uint64_t backslashes = block_equal(block, '\\') & live;
	uint64_t escaped = escaped_bytes(backslashes, &carry->escaped_anywhere) & live;

	bytes->delimiters &= ~escaped;
	bytes->eols &= ~escaped;
	bytes->other_breaks &= ~escaped;
	bytes->quotes &= ~escaped;
	return (Masks){.codes = backslashes, .odd = escaped & block_equal(block, '0')};
}

/* Makes the masks of the live bytes of one block; the others count as ordinary letters. */
SF_INLINE Masks
mask_bytes(const SfDialect *dialect, Grammar grammar, const char *data, const char *block,
		   uint64_t live, Carry *carry)
{
	Bytes bytes = find_bytes(dialect, grammar, block, live);
	uint64_t eols = bytes.eols;
	Masks escapes = grammar == GRAMMAR_ANY && dialect->escapes_anywhere
						? hide_escaped_bytes(block, live, &bytes, carry)
						: (Masks){0};
	Masks masks = grammar == GRAMMAR_TEXT || (grammar == GRAMMAR_ANY && dialect->backslashes)
					  ? mask_text(dialect, grammar, block, &bytes, carry)
					  : mask_csv(dialect, grammar, data, block, &bytes, carry);

	masks.foreign = bytes.foreign;
	masks.eols = eols;
	masks.codes |= escapes.codes;
	masks.odd |= escapes.odd;
	return masks;
}

/* Returns the first of the bytes in starts at which a comment does start, or none. */
static inline uint64_t
first_comment(const SfDialect *dialect, const char *block, uint64_t starts)
{
	for (; starts != 0; starts &= starts - 1)
		if (sf_starts_with(block + __builtin_ctzll(starts), dialect->comment, dialect->comment_len))
			break;
	return lowest_bit(starts);
}

/*
 * Makes the masks of one block with its comments blanked. A quote in a comment changes where the
 * next record starts, so they are found one by one.
 */
SF_INLINE Masks
mask_around_comments(const SfDialect *dialect, const char *data, const char *block, uint64_t live,
					 Carry *carry)
{
	uint64_t eols = block_equal(block_load(block), dialect->eol) & live;
	uint64_t candidates = block_equal(block_load(block), dialect->comment[0]) & live;
	uint64_t comments = carry->in_comment ? bits_until(1, eols) : 0;

	/* Most blocks have no line that could be one, and need no copy of the carry. */
	if (!carry->in_comment && (candidates & (eols << 1 | 1)) == 0)
	{
		Masks masks = mask_bytes(dialect, GRAMMAR_ANY, data, block, live, carry);

		carry->at_record_start = masks.ends >> 63;
		return masks;
	}
	for (;;)
	{
		Carry next = *carry;
		Masks masks = mask_bytes(dialect, GRAMMAR_ANY, data, block, live & ~comments, &next);
		uint64_t starts = following(masks.ends, &next.at_record_start) & candidates & ~comments;
		uint64_t start = first_comment(dialect, block, starts);

		if (start == 0)
		{
			next.in_comment = comments >> 63;
			masks.comment = comments != 0;
			*carry = next;
			return masks;
		}
		comments |= bits_until(start, eols);
	}
}

/* Makes the masks of the block at pos. */
SF_INLINE Masks
mask_block(const SfDialect *dialect, Grammar grammar, const char *data, size_t pos, uint64_t live,
		   Carry *carry)
{
	if (grammar == GRAMMAR_ANY && dialect->comment_len > 0)
		return mask_around_comments(dialect, data, data + pos, live, carry);
	return mask_bytes(dialect, grammar, data, data + pos, live, carry);
}

/* Returns the carry at the start of a line. */
SF_INLINE Carry
first_carry(const SfDialect *dialect, bool inside)
{
	return (Carry){.quoted = 0 - (uint64_t) (inside && dialect->quoting),
				   .may_open = !inside,
				   .at_record_start = !inside};
}

/* Returns the cheapest grammar that covers the dialect. */
static inline Grammar
grammar_of(const SfDialect *dialect)
{
	if (dialect->eol != '\n' || dialect->comment_len > 0 || dialect->escapes_anywhere)
		return GRAMMAR_ANY;
	if (dialect->backslashes)
		return GRAMMAR_TEXT;
	if (dialect->quoting &&
		(dialect->escape != dialect->quote || dialect->stray_quotes == SF_STRAY_LITERAL))
		return GRAMMAR_ANY;
	return GRAMMAR_CSV;
}

#endif
