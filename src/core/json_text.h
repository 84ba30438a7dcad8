/*
 * json_text.h
 *		JSON as it is written: where a value ends, what a string means, and arrays as literals.
 *
 * simdjson checks a record and finds its values (format/json_walk.h). It cannot read an array that
 * is larger than memory, and it decodes only to UTF-8, so those two jobs are done here. All text
 * must be followed by SF_PADDING readable bytes.
 */
#ifndef SF_CORE_JSON_TEXT_H
#define SF_CORE_JSON_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* How far the search for a value's end has come. It starts as all zeros. */
typedef struct SfJsonScan
{
	size_t len; /* of what has been seen of the value */
	size_t depth;
	int64_t nlines; /* the LFs in it */
	bool in_string;
} SfJsonScan;

typedef enum SfJsonScanResult
{
	SF_JSON_ENDED,
	SF_JSON_NEEDS_MORE,
	SF_JSON_BROKEN_STRING /* a line ends inside it */
} SfJsonScanResult;

/* A member of an object or an element of an array. Before the first, end is the opening bracket. */
typedef struct SfJsonItem
{
	const char *key; /* with its quotes */
	const char *key_end;
	const char *value;
	const char *end;
} SfJsonItem;

/* How to write the characters that \u escapes stand for. */
typedef struct SfJsonEncoder
{
	/*
	 * Writes up to 4 bytes for a character that is not ASCII, and returns how many; 0 if it cannot.
	 */
	int (*encode)(void *argument, uint32_t code_point, char *out);
	void *argument;

	/* What stands for a character that cannot be written, in up to 6 bytes; NULL to refuse it. */
	const char *replacement;
} SfJsonEncoder;

typedef enum SfJsonEscapeError
{
	SF_JSON_ESCAPES_GOOD,
	SF_JSON_ESCAPED_NUL,
	SF_JSON_LONE_SURROGATE,
	SF_JSON_UNTRANSLATABLE
} SfJsonEscapeError;

/* How a JSON array is to be written as an SQL array's literal. */
typedef struct SfJsonArrayStyle
{
	const SfJsonEncoder *encoder;
	char delimiter;
	bool json_elements; /* elements stay JSON, so an inner array is no further dimension */
} SfJsonArrayStyle;

/* A value in which NaN and Infinity are quoted takes at most this many bytes for each byte. */
#define SF_JSON_QUOTING_GROWTH 2

/* A literal takes at most this many bytes for each byte of JSON. */
#define SF_JSON_ARRAY_GROWTH 3

extern SfJsonScanResult sf_json_scan_value(SfJsonScan *scan, const char *value, size_t available);
extern const char *sf_json_value_end(const char *value, const char *end);
extern bool sf_next_json_item(SfJsonItem *item, bool has_keys, const char *end);
extern bool sf_json_escapes_are_valid(const char *p, const char *end);

/* These take only valid JSON. */
extern SfJsonEscapeError sf_json_check_escapes(const SfJsonEncoder *encoder, const char *p,
											   const char *end);
extern char *sf_json_unescape(const SfJsonEncoder *encoder, const char *p, const char *end,
							  char *out);
extern char *sf_json_array_literal(const SfJsonArrayStyle *style, const char *p, const char *end,
								   char *out);
extern char *sf_json_quote_nonfinite(const char *p, const char *end, char *out);

/* Is it one of the four bytes that may stand between tokens? */
static inline bool
sf_json_is_space(char c)
{
	return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* The first byte from p on that is not white space, or end. */
static inline const char *
sf_json_skip_spaces(const char *p, const char *end)
{
	while (p < end && sf_json_is_space(*p))
		p++;
	return p;
}

/* May it stand between documents? RFC 7464 puts a record separator before each. */
static inline bool
sf_json_separates(char c)
{
	return sf_json_is_space(c) || c == ',' || c == '\x1e';
}

/* The first byte from p on that may not, or end. */
static inline const char *
sf_json_skip_separators(const char *p, const char *end)
{
	while (p < end && sf_json_separates(*p))
		p++;
	return p;
}

/* Steps over digits, and returns whether there was one. */
static inline bool
sf_json_skip_digits(const char **p, const char *end)
{
	const char *start = *p;

	while (*p < end && **p >= '0' && **p <= '9')
		++*p;
	return *p > start;
}

/* Is a token a number as JSON spells them? */
static inline bool
sf_json_is_number(const char *p, const char *end)
{
	p += *p == '-';
	if (p < end && *p == '0')
		p++;
	else if (!sf_json_skip_digits(&p, end))
		return false;
	if (p < end && *p == '.')
	{
		p++;
		if (!sf_json_skip_digits(&p, end))
			return false;
	}
	if (p < end && (*p == 'e' || *p == 'E'))
	{
		p += p[1] == '+' || p[1] == '-' ? 2 : 1;
		if (!sf_json_skip_digits(&p, end))
			return false;
	}
	return p == end;
}

/* Is a token this word? */
static inline bool
sf_json_token_is(const char *p, const char *end, const char *word)
{
	return (size_t) (end - p) == strlen(word) && memcmp(p, word, strlen(word)) == 0;
}

/* Is a token a number, true, false or null? */
static inline bool
sf_json_is_word(const char *p, const char *end)
{
	if (*p <= '9')
		return sf_json_is_number(p, end);
	return sf_json_token_is(p, end, "true") || sf_json_token_is(p, end, "false") ||
		   sf_json_token_is(p, end, "null");
}

/* Is it one of the numbers that the standard lacks, as Python writes them? */
static inline bool
sf_json_is_nonfinite(const char *p, const char *end)
{
	return sf_json_token_is(p, end, "NaN") || sf_json_token_is(p + (*p == '-'), end, "Infinity");
}

#endif
