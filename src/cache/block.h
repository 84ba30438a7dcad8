/*
 * block.h
 *		One column's values for a run of rows, in the form in which they are cached.
 *
 * A block is a header and a body of packed integers (packed.h). Numerics are their scaled integers,
 * and so are floats if that loses nothing. Strings are numbers of entries, which follow one another
 * at the end of the body. A block holds only what the fast converters have made. A field that they
 * have declined is an entry too, as it was written, and is pending again each time that it is read.
 */
#ifndef SF_CACHE_BLOCK_H
#define SF_CACHE_BLOCK_H

#include "cache/packed.h"
#include "common/scratch.h"
#include "index/entry.h"

/* The scale of floats that are held as their bits, and of numerics that have no common one. */
#define SF_NO_SCALE (-1)

/* What was noticed of the text while a block was made. */
typedef struct SfBlockText
{
	SfSeam after;     /* in a file that is cut into chunks */
	bool is_needed;   /* it must be read each time, as it has faults to report */
	char member[128]; /* of the zip that it is in, or empty */
} SfBlockText;

typedef struct SfBlockHeader
{
	int nrows;
	int nentries;
	int scale;
	uint8 states;       /* the bits of all rows' states */
	bool has_codes;     /* else each row has the entry of its own number */
	bool is_dictionary; /* the entries are distinct values, and few */
	uint32 text_offset; /* of the entries in the body */
	SfPacked state;     /* this and the next three are by row */
	SfPacked values;
	SfPacked displays;
	SfPacked codes;
	SfPacked lens; /* by entry */
	SfSummary summary;
	SfBlockText text;
} SfBlockHeader;

/* A block that is being read. It uses its memory again for the next. */
typedef struct SfCachedBlock
{
	SfBlockHeader header;
	SfScratch body;
	SfScratch arrays; /* of the entries */
	const char **entry_text;
	uint32 *entry_len;
	SfDictionary dictionary;
	uint32 codes[SF_MAX_BATCH_ROWS];
} SfCachedBlock;

typedef struct SfBlockBuilder SfBlockBuilder;

/* block.c */
extern void sf_block_prepare(SfCachedBlock *block);
extern void sf_block_fields(SfCachedBlock *block, int first, SfSelection selection,
							const SfFields *fields);
extern void sf_block_vector(SfCachedBlock *block, int first, SfSelection selection,
							SfVector *vector, const SfFields *fields);

/* block_builder.c */
extern SfBlockBuilder *sf_block_builder_create(Oid type);
extern void sf_block_builder_begin(SfBlockBuilder *builder);
extern Size sf_block_builder_add(SfBlockBuilder *builder, const SfVector *vector,
								 const SfFields *fields, SfSelection selection);
extern SfBlockHeader sf_block_builder_finish(SfBlockBuilder *builder, StringInfo body);

/* The float that a scaled integer stands for. */
SF_INLINE double
sf_float_of_scaled(int64 value, double power, bool is_single)
{
	return is_single ? (float) ((double) value / power) : (double) value / power;
}

#endif
