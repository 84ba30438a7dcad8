/*
 * escape.c
 *		Escaping the bytes of a value that csv, text or JSON give a meaning to.
 */
#include "core/escape.h"

#define LAST_CONTROL 0x1f

/* A set of the given bytes, which may repeat. It also holds NUL, which no text does. */
SfByteSet
sf_byte_set(char a, char b, char c, char d, bool controls)
{
	const char members[] = {a, b, c, d};
	SfByteSet set;

	for (int i = 0; i < 4; i++)
		memset(set.members[i], members[i], sizeof(set.members[i]));
	memset(set.last_control, controls ? LAST_CONTROL : 0, sizeof(set.last_control));
	return set;
}

/* The escapes between the quotes of a csv field. */
SfEscapes
sf_csv_escapes(char quote, char escape)
{
	SfEscapes escapes = {.candidates = sf_byte_set(quote, quote, escape, escape, false),
						 .prefix = escape};

	escapes.letters[(uint8_t) quote] = quote;
	escapes.letters[(uint8_t) escape] = escape;
	return escapes;
}

/* The backslash escapes that text and JSON share, and one for the byte that ends a value. */
static SfEscapes
backslash_escapes(char end)
{
	SfEscapes escapes = {.candidates = sf_byte_set(end, end, '\\', '\\', true), .prefix = '\\'};

	escapes.letters[(uint8_t) end] = end;
	for (int i = 0; i < 6; i++)
		escapes.letters[(uint8_t) "\b\f\n\r\t\\"[i]] = "bfnrt\\"[i];
	return escapes;
}

/* The escapes of COPY's text format. */
SfEscapes
sf_text_escapes(char delimiter)
{
	SfEscapes escapes = backslash_escapes(delimiter);

	escapes.letters['\v'] = 'v';
	return escapes;
}

/* The escapes of a JSON string. */
SfEscapes
sf_json_escapes(void)
{
	SfEscapes escapes = backslash_escapes('"');

	for (int byte = 0; byte <= LAST_CONTROL; byte++)
		if (escapes.letters[byte] == 0)
			escapes.letters[byte] = 'u';
	escapes.hex_controls = true;
	return escapes;
}

/* Writes one byte, escaped if it has to be. */
SF_INLINE char *
put_byte(char *restrict out, char byte, const SfEscapes *escapes)
{
	char letter = escapes->letters[(uint8_t) byte];

	if (letter == 0)
	{
		*out = byte;
		return out + 1;
	}
	out[0] = escapes->prefix;
	out[1] = letter;
	if (__builtin_expect(letter != 'u' || !escapes->hex_controls, 1))
		return out + 2;
	out[2] = out[3] = '0';
	out[4] = (char) ('0' + (byte >> 4));
	out[5] = "0123456789abcdef"[byte & 15];
	return out + 6;
}

/* Does what sf_escape does, a byte at a time. */
char *
sf_escape_plain(char *out, const char *text, size_t len, const SfEscapes *escapes)
{
	for (size_t i = 0; i < len; i++)
		out = put_byte(out, text[i], escapes);
	return out;
}

/*
 * Writes a value with its escapes, and returns the end of what it wrote. After each candidate the
 * following 16 bytes are copied anew, so the vector loop needs 32 bytes that it may read.
 */
char *
sf_escape(char *restrict out, const char *text, size_t len, const SfEscapes *escapes)
{
	for (; len >= 32; text += 16, len -= 16)
	{
		/* Byte i of these 16 belongs at out + i, so out moves on by what each escape adds. */
		for (uint32_t found = sf_copy_16(out, text, &escapes->candidates); found != 0;
			 found &= found - 1)
		{
			size_t i = (size_t) __builtin_ctz(found);
			char *next = put_byte(out + i, text[i], escapes);

			memcpy(next, text + i + 1, 16);
			out = next - i - 1;
		}
		out += 16;
	}
	return sf_escape_plain(out, text, len, escapes);
}
