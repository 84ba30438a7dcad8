/*
 * block_test.h
 *		Tests that tell from a block's summaries whether any of its rows may pass a condition.
 */
#ifndef SF_INDEX_BLOCK_TEST_H
#define SF_INDEX_BLOCK_TEST_H

#include "nodes/primnodes.h"

#include "index/entry.h"

typedef enum SfBlockTestKind
{
	SF_BLOCK_AND,
	SF_BLOCK_OR,
	SF_BLOCK_IS_NULL,
	SF_BLOCK_IS_NOT_NULL,

	/* These compare a column with an operand. */
	SF_BLOCK_LESS,
	SF_BLOCK_LESS_EQUAL,
	SF_BLOCK_EQUAL,
	SF_BLOCK_GREATER_EQUAL,
	SF_BLOCK_GREATER,
	SF_BLOCK_NOT_EQUAL
} SfBlockTestKind;

/* How an expression stands for the values that a column is compared with. */
typedef enum SfOperandForm
{
	SF_OPERAND_VALUE,
	SF_OPERAND_ARRAY,   /* any of its elements */
	SF_OPERAND_PATTERN, /* any string that may match it, as the pattern of LIKE */
	SF_OPERAND_PREFIX   /* any string that starts with it */
} SfOperandForm;

/* The keys of all values of a column that could be equal to an operand. */
typedef struct SfKeyRange
{
	SfIndexKey low;
	SfIndexKey high;
	bool is_exact; /* it is one key, and a value with that key is equal to the operand */
	bool has_hash; /* a value that is equal to the operand has this hash */
	uint64 hash;
} SfKeyRange;

typedef struct SfBlockTest
{
	SfBlockTestKind kind;
	List *arguments; /* of AND and OR */

	int column;
	bool is_cast_to_date; /* the column is a timestamp, of which only the day is compared */
	Expr *operand;
	SfOperandForm form;

	/* The operand's values without NULLs, in rising order. While it is unknown, all blocks pass. */
	bool is_known;
	SfKeyRange *ranges;
	int nranges;
	bool has_extremes; /* it is known, and the column's summaries have them */
} SfBlockTest;

/* Returns whether a test looks for single values, which a Bloom filter can rule out. */
static inline bool
sf_test_probes_filters(const SfBlockTest *test)
{
	return test->kind == SF_BLOCK_EQUAL && test->form != SF_OPERAND_PATTERN &&
		   test->form != SF_OPERAND_PREFIX;
}

/* conditions.c */
extern List *sf_make_block_tests(const SfIndex *index, List *conditions);

/* operand.c */
extern bool sf_classes_are_comparable(SfTypeClass column, SfTypeClass operand);
extern void sf_set_operand_values(SfBlockTest *test, SfTypeClass class, Oid type,
								  const Datum *values, const bool *nulls, int count);
extern void sf_set_operand(SfBlockTest *test, SfTypeClass class, Datum value, bool is_null);

/* block_test.c */
extern void sf_run_block_tests(List *tests, SfSegment *segment, bool use_filters, bool *may_match);

#endif
