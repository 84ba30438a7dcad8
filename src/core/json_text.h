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

/* A literal takes at most this many bytes for each byte of JSON. */
#define SF_JSON_ARRAY_GROWTH 3

extern SfJsonScanResult sf_json_scan_value(SfJsonScan *scan, const char *value, size_t available);
extern bool sf_json_escapes_are_valid(const char *p, const char *end);

/* These take only valid JSON. */
extern const char *sf_json_value_end(const char *value, const char *end);
extern SfJsonEscapeError sf_json_check_escapes(const SfJsonEncoder *encoder, const char *p,
											   const char *end);
extern char *sf_json_unescape(const SfJsonEncoder *encoder, const char *p, const char *end,
							  char *out);
extern char *sf_json_array_literal(const SfJsonArrayStyle *style, const char *p, const char *end,
								   char *out);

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

#endif
