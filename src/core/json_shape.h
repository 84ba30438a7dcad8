/*
 * json_shape.h
 *		Splits a JSON record that differs from an earlier one only in its values.
 *
 * One program mostly writes all records of a file, with the same keys in the same order. The text
 * between the values of one record is its shape. In a record of that shape no key has to be parsed
 * or looked up: the text is compared, and only the ends of the values are searched for. Any other
 * record is declined, and left to format/json_walk.h, which finds the same spans and owns all
 * errors.
 */
#ifndef SF_CORE_JSON_SHAPE_H
#define SF_CORE_JSON_SHAPE_H

#include "core/field_span.h"
#include "core/json_tree.h"

#define SF_JSON_SHAPE_PIECES 512
#define SF_JSON_SHAPE_BYTES 16384 /* of a record that is learned */

/* The text before a value, such as ,"id": or else after the last. */
typedef struct SfJsonPiece
{
	const char *text;
	uint32_t len;
	uint32_t mask; /* a bit for each of its bytes that the first vector holds */
	int node;      /* of the value, or SF_JSON_NO_NODE */
} SfJsonPiece;

/* The caller sets the first two members, and the rest to zeros. */
typedef struct SfJsonShape
{
	const SfJsonTree *tree;
	bool checks_all; /* as for sf_json_walk */

	int npieces;       /* 0 if no shape is known */
	uint32_t misses;   /* records that have been declined in a row */
	uint32_t patience; /* so many are, before the shape is given up */
	SfJsonPiece pieces[SF_JSON_SHAPE_PIECES];
	char text[SF_JSON_SHAPE_BYTES + 16];
} SfJsonShape;

/* Sets the spans as sf_json_walk would, though only of nodes that are read, or returns false. */
extern bool sf_json_match_shape(SfJsonShape *shape, const char *text, uint32_t len,
								SfFieldSpan *spans);

/* Is told of a declined record that sf_json_walk has accepted, and may take on its shape. */
extern void sf_json_learn_shape(SfJsonShape *shape, const char *text, uint32_t len);

#endif
