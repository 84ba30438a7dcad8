/*
 * vector.h
 *		A batch of values in the form in which filters and aggregates work on them.
 */
#ifndef SF_EXPR_VECTOR_H
#define SF_EXPR_VECTOR_H

#include "scan/scan.h"

typedef enum SfKind
{
	SF_KIND_NONE,
	SF_KIND_INTEGER,
	SF_KIND_BOOL,
	SF_KIND_TIME,    /* date, timestamp and timestamptz */
	SF_KIND_NUMERIC, /* in units of 10^-scale */
	SF_KIND_FLOAT,   /* both sizes, as doubles */
	SF_KIND_UUID,    /* as a string of 16 bytes */
	SF_KIND_TEXT
} SfKind;

/* The arrays are indexed by SfRow. A row with a state has no value. */
typedef struct SfVector
{
	Oid type;
	SfKind kind;
	union
	{
		int64 *values;
		double *reals;
	};
	SfFields fields; /* text and len are for strings only */
	uint8 states;    /* all the rows' states together */
	int scale;       /* of a numeric; it may change from batch to batch */
	uint8 *displays; /* each numeric's display scale, or NULL if that is always scale */

	SfColumn *column; /* if it is read from one; not the scan's, whose values it must not disturb */
	uint32 width;     /* strings of up to so many bytes are sure to fit the type */
} SfVector;

/* The rows of a batch that must be left to the server's functions. */
typedef struct SfDoubts
{
	bool any;
	bool rows[SF_MAX_BATCH_ROWS];
} SfDoubts;

/* Runs a statement with row set to each selected row. */
#define SF_EACH_ROW(selection, ...)                                                                \
	for (const SfRow *each = (selection).rows, *each_end = each + (selection).count;               \
		 each < each_end; each++)                                                                  \
	{                                                                                              \
		size_t row = *each;                                                                        \
                                                                                                   \
		__VA_ARGS__;                                                                               \
	}

#define SF_HASH_FACTOR UINT64CONST(0x9E3779B97F4A7C15)

extern SfKind sf_kind_of(Oid type);
extern bool sf_is_scan_constant(Node *expression);
extern SfVector *sf_vector_create(SfScan *scan, const Var *variable);
extern void sf_vector_load(SfScan *scan, SfVector *vector, SfSelection selection, SfDoubts *doubts);
extern Datum sf_vector_string(const SfVector *vector, const char *text, uint32 len);
extern Datum sf_word_datum(Oid type, int64 word, int scale, int display);

static inline void
sf_doubt_row(SfDoubts *doubts, size_t row)
{
	doubts->any = doubts->rows[row] = true;
}

/* Is any of these rows not doubted? */
static inline bool
sf_any_sure_row(const SfDoubts *doubts, SfSelection selection)
{
	SF_EACH_ROW(selection, if (!doubts->rows[row]) return true);
	return false;
}

/* The first len bytes of a padded string, for len below 8. Vectors are for little-endian CPUs. */
SF_INLINE uint64
sf_string_head(const char *text, uint32 len)
{
	uint64 word;

	memcpy(&word, text, sizeof(word));
	return word & ((UINT64CONST(1) << 8 * len) - 1);
}

/* Stirs a word into a hash. */
SF_INLINE uint64
sf_hash_word(uint64 hash, uint64 word)
{
	hash = (hash ^ word) * SF_HASH_FACTOR;
	return hash ^ hash >> 32;
}

/* The hash of a padded string. */
SF_INLINE uint64
sf_hash_string(const char *text, uint32 len)
{
	uint64 hash = len * SF_HASH_FACTOR;

	for (uint64 word; len >= sizeof(word); text += sizeof(word), len -= sizeof(word))
	{
		memcpy(&word, text, sizeof(word));
		hash = sf_hash_word(hash, word);
	}
	return sf_hash_word(hash, sf_string_head(text, len));
}

#endif
