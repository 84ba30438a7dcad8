/*
 * split.h
 *		Finding records and fields in csv and text.
 *
 * Every routine takes one or more whole lines, which end with the eol byte and are followed by
 * SF_PADDING readable bytes. After an eol byte there are only two states, at a record's start or
 * inside a record, so that one bit is all that has to pass from one chunk of a file to the next.
 * The exception is escapes_anywhere with quoting, whose lines can only be read from a record's
 * start.
 */
#ifndef SF_CORE_SPLIT_H
#define SF_CORE_SPLIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/parse_fields.h"

#define SF_MAX_DELIMITER 8

/* A split may write this many entries past the last separator. */
#define SF_SEPS_SLACK 32

/* What a quote means that is not at one of its field's two ends. */
typedef enum SfStrayQuotes
{
	SF_STRAY_KEEP,   /* data in an unquoted field; in a quoted one it closes, and is odd */
	SF_STRAY_WARN,   /* it opens or closes, as in COPY, and is odd if it opens */
	SF_STRAY_COPY,   /* the same, and is never odd */
	SF_STRAY_ERROR,  /* the same, and is always odd */
	SF_STRAY_LITERAL /* data */
} SfStrayQuotes;

typedef struct SfDialect
{
	char delimiter[SF_MAX_DELIMITER];
	uint32_t delimiter_len;
	char eol;              /* LF, or CR in a file whose first line ends so */
	bool backslashes;      /* COPY's text format */
	bool escapes_anywhere; /* csv in which a backslash escapes any byte, quoted or not (MySQL) */
	bool quoting;
	char quote;
	char escape;
	SfStrayQuotes stray_quotes;
	bool padded;   /* spaces and tabs may stand between a field's ends and its quotes */
	bool formulas; /* an = may stand before an opening quote, as in ="007" */
	const char *comment;
	uint32_t comment_len;
} SfDialect;

/*
 * What a split finds. The caller provides the arrays; the bitmaps have a bit for each byte. A
 * comment line comes out as a record of one field, with none of its bits set.
 *
 * A byte is odd, and its record needs a closer look, if it
 *	- follows a CR that turns out not to belong to a line end, or is an LF where lines end in CR;
 *	- is an escaped '.', 'x' or octal digit, or with escapes_anywhere an escaped '0';
 *	- is a stray opening quote, or follows a stray closing one, as far as SfStrayQuotes says so;
 *	- is a quote that SF_STRAY_KEEP takes for data, although only spaces stand before it.
 */
typedef struct SfSplit
{
	uint32_t *seps;    /* the offset of each delimiter and record end */
	uint64_t *coded;   /* set at a separator whose field holds quotes or backslashes */
	uint64_t *odd;     /* see above */
	uint64_t *foreign; /* set at NUL and non-ASCII bytes */
	uint32_t nseps;    /* up to the last record end */
	uint32_t nrecords;
	uint32_t nlines; /* in all of the input */
	uint32_t end;    /* the offset after the last record end */
	bool any_coded;
	bool any_odd;
	bool any_foreign;
	bool any_cr; /* some line may end in CRLF */
	bool any_comment;
} SfSplit;

/* What a stretch of lines does to the state, without the cost of positions. */
typedef struct SfLineSummary
{
	size_t first_end; /* the offset after the first record end, or 0 */
	uint64_t nlines;
	bool inside; /* the last line does not end its record */
	bool marker; /* there is a \. in text: the data ends there, or it is an error */
} SfLineSummary;

/* Pairs of bytes with which a record may start: those whose two entries have a bit in common. */
typedef struct SfPrefixes
{
	uint8_t first[256];
	uint8_t second[256];
} SfPrefixes;

typedef struct SfKernel
{
	const char *name;

	/* Splits lines that begin at a record's start. */
	void (*split)(const SfDialect *dialect, const char *data, uint32_t len, SfSplit *out);

	/*
	 * The same without coded and odd. Returns false, with nothing of use in out, if a record does
	 * not have nfields fields or needs a closer look. seps gets only the record ends that one of
	 * the watched prefixes follows, which may be NULL. The plain kernel has no such routine.
	 */
	bool (*count)(const SfDialect *dialect, const char *data, uint32_t len, uint32_t nfields,
				  const SfPrefixes *watched, SfSplit *out);

	SfLineSummary (*summarize)(const SfDialect *dialect, const char *data, size_t len, bool inside);

	/*
	 * Removes the quotes or backslashes from the selected fields, and points them at the result.
	 * out has room for all of them as they are, and SF_PADDING more.
	 */
	void (*decode)(const SfDialect *dialect, const SfFields *fields, SfSelection selection,
				   char *out);

	/* NULL if the instruction set parses several fields no faster than one at a time. */
	SfParseFields parse;
} SfKernel;

/* A byte at a time: the vector kernels' twin, and the only one for some dialects. */
extern const SfKernel sf_kernel_plain;

extern const SfKernel *sf_find_kernel(const char *name);
extern const SfKernel *sf_kernel_for_dialect(const SfKernel *kernel, const SfDialect *dialect);
extern uint32_t sf_decode_plain(const SfDialect *dialect, const char *text, uint32_t len,
								char *out);

/* Are the two bytes at p one of these prefixes? The first mostly settles it. */
SF_INLINE bool
sf_has_prefix(const SfPrefixes *prefixes, const char *p)
{
	uint8_t first = prefixes->first[(uint8_t) p[0]];

	return __builtin_expect(first != 0, 0) && (first & prefixes->second[(uint8_t) p[1]]) != 0;
}

/* Is bit i of a bitmap set? */
SF_INLINE bool
sf_bit(const uint64_t *bitmap, uint32_t i)
{
	return (bitmap[i / 64] >> (i % 64)) & 1;
}

/* The first set bit from start on, or end if there is none before it. */
static inline uint32_t
sf_next_bit(const uint64_t *bitmap, uint32_t start, uint32_t end)
{
	while (start < end)
	{
		uint64_t word = bitmap[start / 64] >> (start % 64);

		if (word != 0)
		{
			start += (uint32_t) __builtin_ctzll(word);
			break;
		}
		start = (start | 63) + 1;
	}
	return start < end ? start : end;
}

/* The bytes that trimming removes. */
SF_INLINE bool
sf_is_pad(char c)
{
	return c == ' ' || c == '\t';
}

#endif
