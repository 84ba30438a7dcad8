/*
 * equality.h
 *		An equality between two expressions as a key of a hash table.
 */
#ifndef SF_EXPR_EQUALITY_H
#define SF_EXPR_EQUALITY_H

#include "expr/expr.h"
#include "expr/group_key.h"

extern bool sf_sides_hash_alike(const OpExpr *equality);
extern SfKeyType sf_key_type_of(const OpExpr *equality);
extern SfSelection sf_rows_with_keys(const SfVector *const *keys, int nkeys, SfSelection selection,
									 SfRow *out);

#endif
