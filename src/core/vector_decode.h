/*
 * vector_decode.h
 *		Removing quotes and backslashes from fields, 64 bytes at a time.
 */
#ifndef SF_CORE_VECTOR_DECODE_H
#define SF_CORE_VECTOR_DECODE_H

#include <string.h>

#include "core/vector_masks.h"

/* Copies the bytes of a block whose bits are in keep, and returns the end of the copy. */
SF_INLINE char *
keep_bytes(char *out, const char *p, uint64_t keep)
{
	if (keep == ~UINT64_C(0))
		return (char *) memcpy(out, p, 64) + 64;
	for (; keep != 0; keep >>= 8, p += 8)
	{
		pick_bytes(out, p, (uint8_t) keep);
		out += sf_bit_counts[(uint8_t) keep];
	}
	return out;
}

/*
 * Of all quotes, only one that opens right after another has closed is data.
 *
 *	"a""b"
 *	11.11.	quoted
 *	.1.11.	kept
 */
SF_INLINE char *
undouble(const SfDialect *dialect, const char *text, uint32_t len, char *out)
{
	Carry carry = {0};

	for (uint32_t pos = 0; pos < len; pos += 64)
	{
		uint64_t live = first_bits(len - pos);
		uint64_t quotes = block_equal(block_load(text + pos), dialect->quote) & live;
		uint64_t quoted = prefix_xor(quotes) ^ carry.quoted;
		uint64_t second = quoted & following(quotes, &carry.closed);

		carry.quoted = 0 - (quoted >> 63);
		out = keep_bytes(out, text + pos, live & (~quotes | second));
	}
	return out;
}

/* Drops the real quotes, and the quoted escapes that stand before a quote or an escape. */
SF_INLINE char *
unescape_quotes(const SfDialect *dialect, const char *text, uint32_t len, char *out)
{
	Carry carry = {0};

	for (uint32_t pos = 0; pos < len; pos += 64)
	{
		uint64_t live = first_bits(len - pos);
		Block block = block_load(text + pos);
		Block next = block_load(text + pos + 1);
		uint64_t escapes = block_equal(block, dialect->escape) & live;
		uint64_t escaped = escaped_bytes(escapes, &carry.escaped);
		uint64_t quotes =
			unescaped_quotes(block_equal(block, dialect->quote) & live, escaped, carry.quoted);
		uint64_t quoted = prefix_xor(quotes) ^ carry.quoted;
		uint64_t before = block_equal(next, dialect->quote) | block_equal(next, dialect->escape);

		carry.quoted = 0 - (quoted >> 63);
		out = keep_bytes(out, text + pos, live & ~quotes & ~(escapes & ~escaped & quoted & before));
	}
	return out;
}

/*
 * Drops backslashes and translates the letters after them. Returns NULL at an octal or hex escape.
 */
SF_INLINE char *
unescape_text(const char *text, uint32_t len, char *out)
{
	uint64_t carry = 0;

	for (uint32_t pos = 0; pos < len; pos += 64)
	{
		uint64_t live = first_bits(len - pos);
		uint64_t escapes = block_equal(block_load(text + pos), '\\') & live;
		uint64_t escaped = escaped_bytes(escapes, &carry) & live;
		uint64_t keep = live & (~escapes | escaped);
		char *start = out;

		out = keep_bytes(out, text + pos, keep);
		for (escaped &= ~escapes; escaped != 0; escaped &= escaped - 1)
		{
			char c = text[pos + (uint32_t) __builtin_ctzll(escaped)];

			if (sf_starts_byte_escape(c))
				return NULL;
			start[count_bits(keep & (lowest_bit(escaped) - 1))] = sf_unescape_letter(c);
		}
	}
	return out;
}

/* Is the field a short one with a quote at each end, and no other quote or escape? */
SF_INLINE bool
is_simply_quoted(const SfDialect *dialect, const char *text, uint32_t len)
{
	Block block = block_load(text);
	uint64_t codes = block_equal(block, dialect->quote) | block_equal(block, dialect->escape);

	if (dialect->escapes_anywhere && (block_equal(block, '\\') & first_bits(len)) != 0)
		return false;
	return len <= 64 && (codes & first_bits(len)) == (1 | UINT64_C(1) << (len - 1));
}

/* Decodes a field, and returns the end of the result, or NULL to leave it to the plain decoder. */
SF_INLINE char *
decode_field(const SfDialect *dialect, const char *text, uint32_t len, char *out)
{
	if (dialect->backslashes)
		return unescape_text(text, len, out);
	if (dialect->stray_quotes == SF_STRAY_LITERAL || dialect->escapes_anywhere)
		return NULL;
	if (dialect->escape == dialect->quote)
		return undouble(dialect, text, len, out);
	return unescape_quotes(dialect, text, len, out);
}

/* See SfKernel. */
static void
vector_decode(const SfDialect *given, const SfFields *fields, SfSelection selection, char *out)
{
	const SfDialect dialect = *given;

	for (int i = 0; i < selection.count; i++)
	{
		SfRow row = selection.rows[i];
		const char *text = fields->text[row];
		uint32_t len = fields->len[row];
		char *end;

		if (dialect.quoting && is_simply_quoted(&dialect, text, len))
		{
			fields->text[row] = text + 1;
			fields->len[row] = len - 2;
			continue;
		}
		end = decode_field(&dialect, text, len, out);
		if (end == NULL)
			end = out + sf_decode_plain(given, text, len, out);
		fields->text[row] = out;
		fields->len[row] = (uint32_t) (end - out);
		out = end;
	}
}

#endif
