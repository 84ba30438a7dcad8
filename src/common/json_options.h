/*
 * json_options.h
 *		The jsonb argument in which a function takes its options.
 */
#ifndef SF_COMMON_JSON_OPTIONS_H
#define SF_COMMON_JSON_OPTIONS_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

extern List *sf_options_from_json(Jsonb *json);

#endif
