/*
 * json_walk.h
 *		Checks one JSON record with simdjson, and finds the values that are wanted from it.
 *
 * This is all that the project asks of simdjson. It includes no header of the server.
 */
#ifndef SF_FORMAT_JSON_WALK_H
#define SF_FORMAT_JSON_WALK_H

#ifdef __cplusplus
extern "C"
{
#endif

#include "core/field_span.h"
#include "core/json_tree.h"

/* Objects and arrays may be nested this deep, the record itself being the first level. */
#define SF_JSON_MAX_DEPTH 256

	typedef struct SfJsonParser SfJsonParser;

	typedef enum SfJsonError
	{
		SF_JSON_GOOD,
		SF_JSON_NOT_AN_OBJECT,
		SF_JSON_EXTRA_ELEMENT,
		SF_JSON_BAD_STRUCTURE,
		SF_JSON_BAD_STRING,
		SF_JSON_BAD_ESCAPE,
		SF_JSON_BAD_TOKEN,
		SF_JSON_TOO_DEEP,
		SF_JSON_NO_MEMORY
	} SfJsonError;

	/* How records that are arrays are read. */
	typedef struct SfJsonElements
	{
		const int *nodes; /* of each element, by its name; NULL to go by subscripts */
		size_t count;
	} SfJsonElements;

	/* Both texts are followed by SF_PADDING. */
	typedef struct SfJsonRecord
	{
		const char *text;
		const char *utf8; /* the same, or a copy with ASCII in place of what is not UTF-8 */
		uint32_t len;
		const SfJsonElements *elements; /* NULL if the record must be an object */
		bool has_nonfinite; /* is set if NaN or Infinity is among the values that are checked */
	} SfJsonRecord;

	/* A parser for a tree that changes no more; NULL if memory is short. */
	extern SfJsonParser *sf_json_parser_create(const SfJsonTree *tree);
	extern void sf_json_parser_free(SfJsonParser *parser);

	/*
	 * Sets a span for each node of the tree: a value as it is written, a string with its quotes. Of
	 * two equal keys the last counts. The values that are read are checked throughout. The others
	 * are checked only for their quotes and brackets, unless checks_all is set.
	 */
	extern SfJsonError sf_json_walk(SfJsonParser *parser, SfJsonRecord *record, bool checks_all,
									SfFieldSpan *spans);

#ifdef __cplusplus
}
#endif

#endif
