/*
 * json_text.c
 *		JSON as it is written: where a value ends, what a string means, and arrays as literals.
 */
#include "core/json_text.h"

#include "core/find_byte.h"

#define UNICODE_ESCAPE_LEN 6 /* \uXXXX */
#define MAX_CHARACTER_LEN 6

/* One escape, or two that make a surrogate pair. */
typedef struct Escape
{
	const char *end;
	SfJsonEscapeError error;
	int len; /* of the character */
	char character[MAX_CHARACTER_LEN];
} Escape;

/* Finds the end of a number, true, false or null, or of whatever stands in place of one. */
static SfJsonScanResult
scan_word(SfJsonScan *scan, const char *value, size_t available)
{
	for (; scan->len < available; scan->len++)
	{
		char c = value[scan->len];

		if (sf_json_is_space(c) || c == ',' || c == ']' || c == '}')
			return SF_JSON_ENDED;
	}
	return SF_JSON_NEEDS_MORE;
}

/* Takes a quote, bracket or LF into account. */
static inline SfJsonScanResult
scan_punctuation(SfJsonScan *scan, char c)
{
	if (c == '"')
		scan->in_string = !scan->in_string;
	else if (scan->in_string)
		return c == '\n' ? SF_JSON_BROKEN_STRING : SF_JSON_NEEDS_MORE;
	else if (c == '\n')
		scan->nlines++;
	else if (c == '{' || c == '[')
		scan->depth++;
	else if (c == '}' || c == ']')
		scan->depth--;
	return scan->depth == 0 && !scan->in_string ? SF_JSON_ENDED : SF_JSON_NEEDS_MORE;
}

/*
 * Finds the end of the value that starts at value by counting quotes and brackets, and checks
 * nothing else. If more bytes are needed, call it again with the same scan once there are more.
 * What has been seen may be dropped meanwhile, if it is taken off the scan's len.
 */
SfJsonScanResult
sf_json_scan_value(SfJsonScan *scan, const char *value, size_t available)
{
	SfJsonScan now = *scan;
	SfJsonScanResult result = SF_JSON_NEEDS_MORE;

	if (now.depth == 0 && !now.in_string && *value != '{' && *value != '[' && *value != '"')
		return scan_word(scan, value, available);
	while (now.len < available && result == SF_JSON_NEEDS_MORE)
	{
		size_t base = now.len;
		size_t size = available - base < SF_VECTOR_SIZE ? available - base : SF_VECTOR_SIZE;
		uint32_t found = (sf_match_bytes(value + base, '"', '\\', '\n') |
						  sf_match_bytes(value + base, '{', '}', '}') |
						  sf_match_bytes(value + base, '[', ']', ']')) &
						 ((1U << size) - 1);

		for (now.len += size; found != 0; found &= found - 1)
		{
			size_t at = base + (size_t) __builtin_ctz(found);
			bool escapes = value[at] == '\\' && now.in_string;

			if (escapes || (result = scan_punctuation(&now, value[at])) != SF_JSON_NEEDS_MORE)
			{
				now.len = at + 1 + escapes;
				break;
			}
		}
	}
	*scan = now;
	return result;
}

/* The end of a value, or end if it does not end before. */
const char *
sf_json_value_end(const char *value, const char *end)
{
	SfJsonScan scan = {0};

	sf_json_scan_value(&scan, value, (size_t) (end - value));
	return scan.len < (size_t) (end - value) ? value + scan.len : end;
}

/* Steps to the next item of an object or an array, which may be cut short at end. */
bool
sf_next_json_item(SfJsonItem *item, bool has_keys, const char *end)
{
	const char *p = sf_json_skip_spaces(item->end, end);

	if (p == end || (item->value != NULL && *p != ','))
		return false;
	p = sf_json_skip_spaces(p + 1, end);
	if (has_keys)
	{
		if (p == end || *p != '"')
			return false;
		item->key = p;
		item->key_end = sf_json_value_end(p, end);
		p = sf_json_skip_spaces(item->key_end, end);
		if (p == end || *p != ':')
			return false;
		p = sf_json_skip_spaces(p + 1, end);
	}
	item->value = p;
	item->end = sf_json_value_end(p, end);
	return item->end > p;
}

/* The number in the \u escape at p, or -1 if there is no such escape. */
static int32_t
unicode_escape_at(const char *p, const char *end)
{
	int32_t value = 0;

	if (end - p < UNICODE_ESCAPE_LEN || p[0] != '\\' || p[1] != 'u')
		return -1;
	for (int i = 2; i < UNICODE_ESCAPE_LEN; i++)
	{
		int letter = p[i] | 0x20;

		if (p[i] >= '0' && p[i] <= '9')
			value = value * 16 + (p[i] - '0');
		else if (letter >= 'a' && letter <= 'f')
			value = value * 16 + (letter - 'a' + 10);
		else
			return -1;
	}
	return value;
}

/* What a backslash and this letter stand for; NUL if they are no escape of two bytes. */
static char
short_escape(char letter)
{
	static const char meanings[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
									   ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

	return meanings[(unsigned char) letter < sizeof(meanings) ? (unsigned char) letter : 0];
}

/* The first backslash from p on, or end. */
static inline const char *
next_backslash(const char *p, const char *end)
{
	return sf_find_byte(p, end, '\\', '\\', '\\');
}

/* Does each backslash in a string's text begin one of JSON's escapes? */
bool
sf_json_escapes_are_valid(const char *p, const char *end)
{
	for (; (p = next_backslash(p, end)) < end; p += 2)
		if ((p + 1 == end || short_escape(p[1]) == '\0') && unicode_escape_at(p, end) < 0)
			return false;
	return true;
}

/* Reads the \u escape at p, and the one after it if the two are a surrogate pair. */
static Escape
read_unicode_escape(const SfJsonEncoder *encoder, const char *p, const char *end)
{
	Escape escape = {.end = p + UNICODE_ESCAPE_LEN};
	int32_t code = unicode_escape_at(p, end);
	int32_t low = code >> 10 == 0xD800 >> 10 ? unicode_escape_at(escape.end, end) : -1;

	if (low >= 0 && low >> 10 == 0xDC00 >> 10)
	{
		code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
		escape.end += UNICODE_ESCAPE_LEN;
	}

	if (code == 0)
		escape.error = SF_JSON_ESCAPED_NUL;
	else if (code < 0x80)
		escape.character[escape.len++] = (char) code;
	else if (code >= 0xD800 && code <= 0xDFFF)
		escape.error = SF_JSON_LONE_SURROGATE;
	else if ((escape.len = encoder->encode(encoder->argument, (uint32_t) code, escape.character)) ==
			 0)
		escape.error = SF_JSON_UNTRANSLATABLE;
	return escape;
}

/* Reads the escape at p. Like a NUL in a file, \u0000 is replaced by nothing. */
static Escape
read_escape(const SfJsonEncoder *encoder, const char *p, const char *end)
{
	Escape escape;

	if (p[1] != 'u')
		return (Escape){.end = p + 2, .len = 1, .character = {short_escape(p[1])}};
	escape = read_unicode_escape(encoder, p, end);
	if (escape.error != SF_JSON_ESCAPES_GOOD && encoder->replacement != NULL)
	{
		escape.len = escape.error == SF_JSON_ESCAPED_NUL ? 0 : (int) strlen(encoder->replacement);
		memcpy(escape.character, encoder->replacement, (size_t) escape.len);
		escape.error = SF_JSON_ESCAPES_GOOD;
	}
	return escape;
}

/* Finds the first escape, in a string or a whole value, that the encoder must refuse. */
SfJsonEscapeError
sf_json_check_escapes(const SfJsonEncoder *encoder, const char *p, const char *end)
{
	while ((p = next_backslash(p, end)) < end)
	{
		Escape escape = read_escape(encoder, p, end);

		if (escape.error != SF_JSON_ESCAPES_GOOD)
			return escape.error;
		p = escape.end;
	}
	return SF_JSON_ESCAPES_GOOD;
}

/*
 * Writes what the text between a string's quotes means, and returns the end of that. It is no
 * longer than the text. An escape that sf_json_check_escapes refuses is left out.
 */
char *
sf_json_unescape(const SfJsonEncoder *encoder, const char *p, const char *end, char *out)
{
	for (;;)
	{
		const char *backslash = next_backslash(p, end);
		Escape escape;

		memcpy(out, p, (size_t) (backslash - p));
		out += backslash - p;
		if (backslash == end)
			return out;
		escape = read_escape(encoder, backslash, end);
		memcpy(out, escape.character, (size_t) escape.len);
		out += escape.len;
		p = escape.end;
	}
}

/*
 * Copies a value with NaN and Infinity as strings, which is how to_json writes them and the only
 * way in which the types json and jsonb take them. Returns the end of the copy.
 */
char *
sf_json_quote_nonfinite(const char *p, const char *end, char *out)
{
	while (p < end)
	{
		bool is_token = *p == '"' || *p == '-' || *p == 'N' || *p == 'I';
		const char *next = is_token ? sf_json_value_end(p, end) : p + 1;
		bool needs_quotes = sf_json_is_nonfinite(p, next);

		if (needs_quotes)
			*out++ = '"';
		while (p < next)
			*out++ = *p++;
		if (needs_quotes)
			*out++ = '"';
	}
	return out;
}

/* Copies bytes into a quoted element of an array literal. */
static char *
write_quoted_bytes(const char *p, const char *end, char *out)
{
	for (; p < end; p++)
	{
		if (*p == '"' || *p == '\\')
			*out++ = '\\';
		*out++ = *p;
	}
	return out;
}

/* Writes a value as one element of an array literal. */
static char *
write_element(const SfJsonArrayStyle *style, const char *p, const char *end, char *out)
{
	/* A number or a boolean needs no quotes, and null means NULL in a literal too. */
	if (*p != '"' && *p != '{' && *p != '[')
		return write_quoted_bytes(p, end, out);

	*out++ = '"';
	if (*p != '"' || style->json_elements)
		out = write_quoted_bytes(p, end, out);
	else
		for (p++, end--; p < end;)
		{
			const char *backslash = next_backslash(p, end);
			Escape escape = backslash < end ? read_escape(style->encoder, backslash, end)
											: (Escape){.end = end};

			out = write_quoted_bytes(p, backslash, out);
			out = write_quoted_bytes(escape.character, escape.character + escape.len, out);
			p = escape.end;
		}
	*out++ = '"';
	return out;
}

/* Writes an array as the literal of an SQL array, and returns the end of that. */
char *
sf_json_array_literal(const SfJsonArrayStyle *style, const char *p, const char *end, char *out)
{
	const char *start = p;

	while (p < end)
	{
		const char *next = p + 1;

		if (*p == '[' && (p == start || !style->json_elements))
			*out++ = '{';
		else if (*p == ']')
			*out++ = '}';
		else if (*p == ',')
			*out++ = style->delimiter;
		else if (!sf_json_is_space(*p))
		{
			next = sf_json_value_end(p, end);
			out = write_element(style, p, next, out);
		}
		p = next;
	}
	return out;
}
