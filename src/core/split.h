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
#define SF_SEPS_SLACK 16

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
	bool literal_quotes; /* quotes count only at a field's two ends */
	bool padded;         /* spaces and tabs may stand between those ends and the quotes */
	bool mark_stray_open;
	bool mark_stray_close;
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
 *	- is a stray opening quote, or follows a stray closing one, and the dialect marks those.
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

typedef struct SfKernel
{
	const char *name;

	/* Splits lines that begin at a record's start. */
	void (*split)(const SfDialect *dialect, const char *data, uint32_t len, SfSplit *out);

	/*
	 * The same without seps, coded and odd. Returns false, with nothing of use in out, if a record
	 * does not have nfields fields or needs a closer look. NULL in the plain kernel.
	 */
	bool (*count)(const SfDialect *dialect, const char *data, uint32_t len, uint32_t nfields,
				  SfSplit *out);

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
