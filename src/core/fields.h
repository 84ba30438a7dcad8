/*
 * fields.h
 *		One column of a batch, as the formats hand it to the converters.
 */
#ifndef SF_CORE_FIELDS_H
#define SF_CORE_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

/*
 * This many bytes before and after any field or buffer may be read, so that whole words and
 * vectors can be loaded. What they hold means nothing, and fields do not end in NUL.
 */
#define SF_PADDING 64

/* No batch has more rows. */
#define SF_MAX_BATCH_ROWS 1024

#define SF_INLINE static inline __attribute__((always_inline))

/* The bits of a field's state. Zero is an ordinary value. */
#define SF_NULL 1      /* no value; text and len mean nothing */
#define SF_PENDING 2   /* has no Datum yet: the server must make it when the row is fetched */
#define SF_DEFAULT 4   /* the default marker; always with SF_PENDING */
#define SF_CONVERTED 8 /* the server has made a Datum that no vector holds; with SF_PENDING */

/* A row's number within its batch. */
typedef uint16_t SfRow;

/* Some rows of a batch, in rising order. */
typedef struct SfSelection
{
	const SfRow *rows;
	int count;
} SfSelection;

/* Has a selection rows, and no gap between them? */
SF_INLINE bool
sf_is_adjacent(SfSelection selection)
{
	return selection.count > 0 &&
		   selection.rows[selection.count - 1] - selection.rows[0] < selection.count;
}

/* The arrays are indexed by SfRow, and only selected rows are filled in. */
typedef struct SfFields
{
	const char **text; /* unquoted, unescaped and in the server encoding */
	uint32_t *len;
	uint8_t *state;
} SfFields;

#endif
