/*
 * json_path.h
 *		->> and #>> on a jsonb column, read from the file's own text.
 */
#ifndef SF_EXPR_JSON_PATH_H
#define SF_EXPR_JSON_PATH_H

#include "expr/node.h"

extern void sf_set_up_json_path(SfExpr *node);

#endif
