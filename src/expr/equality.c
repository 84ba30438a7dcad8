/*
 * equality.c
 *		An equality between two expressions as a key of a hash table.
 */
#include "postgres.h"

#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "expr/equality.h"

/*
 * Can one SfGroupKey take the values of both sides of an operator that can hash? It can if they
 * have one type, and if vectors hold them in one way, as they do for integer and bigint.
 */
bool
sf_sides_hash_alike(const OpExpr *equality)
{
	Oid left = getBaseType(exprType(linitial(equality->args)));
	Oid right = getBaseType(exprType(lsecond(equality->args)));

	return left == right || (get_opcode(equality->opno) < FirstGenbkiObjectId &&
							 sf_type_of(left)->kind == sf_type_of(right)->kind &&
							 sf_type_of(left)->kind != SF_KIND_DATUM);
}

/* Describes the key of an equality. Two char(n) values are padded alike only if n is the same. */
SfKeyType
sf_key_type_of(const OpExpr *equality)
{
	const Node *left = linitial(equality->args);
	int32 typmod = exprTypmod(left) == exprTypmod(lsecond(equality->args)) ? exprTypmod(left) : -1;

	return (SfKeyType){exprType(left), typmod, equality->inputcollid, equality->opno};
}

/* Returns the selected rows in which every key has a value. They may be written to out. */
SfSelection
sf_rows_with_keys(const SfVector *const *keys, int nkeys, SfSelection selection, SfRow *out)
{
	for (int i = 0; i < nkeys; i++)
		selection = sf_rows_with_value(keys[i], selection, out);
	return selection;
}
