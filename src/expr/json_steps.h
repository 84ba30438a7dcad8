/*
 * json_steps.h
 *		Recognizes a chain of jsonb's operators that leads from a column to a text.
 */
#ifndef SF_EXPR_JSON_STEPS_H
#define SF_EXPR_JSON_STEPS_H

#include "nodes/primnodes.h"

extern List *sf_json_path_arguments(Oid function, List *args);

#endif
