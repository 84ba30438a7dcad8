/*
 * types.c
 *		The one table of types.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"

#include "column/types.h"

#define TYPE(name, len, kind, class, groups, parser, printer)                                      \
	{                                                                                              \
		SF_TYPE_##name, name##OID, len, SF_KIND_##kind, SF_CLASS_##class, groups, parser,          \
			SF_TYPE_##printer                                                                      \
	}

static const SfType types[] = {
	TYPE(INT2, 2, WORD, INTEGER, SF_NUMBERS, sf_number_loop, INT2),
	TYPE(INT4, 4, WORD, INTEGER, SF_NUMBERS, sf_number_loop, INT4),
	TYPE(INT8, 8, WORD, INTEGER, SF_NUMBERS, sf_number_loop, INT8),
	TYPE(NUMERIC, -1, NUMERIC, NUMERIC, SF_NUMBERS, sf_number_loop, NUMERIC),
	TYPE(FLOAT4, 4, FLOAT, FLOAT, SF_NUMBERS, sf_number_loop, FLOAT4),
	TYPE(FLOAT8, 8, FLOAT, FLOAT, SF_NUMBERS, sf_number_loop, FLOAT8),
	TYPE(MONEY, 8, DATUM, NONE, SF_NUMBERS, NULL, OTHER),
	TYPE(BOOL, 1, WORD, BOOL, SF_BOOLEANS, sf_bool_loop, BOOL),
	TYPE(UUID, 16, STRING, UUID, 0, sf_uuid_loop, UUID),
	TYPE(DATE, 4, WORD, DATE, SF_DATES, sf_datetime_loop, DATE),
	TYPE(TIMESTAMP, 8, WORD, TIMESTAMP, SF_TIMESTAMPS, sf_datetime_loop, TIMESTAMP),
	TYPE(TIMESTAMPTZ, 8, WORD, TIMESTAMPTZ, SF_TIMESTAMPS | SF_ZONED, sf_datetime_loop,
		 TIMESTAMPTZ),
	TYPE(TIME, 8, WORD, TIME, 0, sf_datetime_loop, OTHER),
	TYPE(TEXT, -1, STRING, TEXT, SF_STRINGS, sf_text_loop, TEXT),
	TYPE(VARCHAR, -1, STRING, TEXT, SF_STRINGS, sf_text_loop, TEXT),
	TYPE(BPCHAR, -1, STRING, BPCHAR, SF_STRINGS, sf_text_loop, TEXT),
};

/* Returns a type's descriptor. All other types share one, and so do domains. */
const SfType *
sf_type_of(Oid type)
{
	static const SfType other = {.id = SF_TYPE_OTHER, .kind = SF_KIND_DATUM};

	for (size_t i = 0; i < lengthof(types); i++)
		if (types[i].oid == type)
			return &types[i];
	return &other;
}
