/*
 * types.h
 *		The one table of types: all that is known of a type without asking the server.
 *
 * A type that is not in it still works everywhere, through its Datums and the server's functions.
 */
#ifndef SF_COLUMN_TYPES_H
#define SF_COLUMN_TYPES_H

#include "common/type_groups.h"
#include "core/fields.h"

/* For a switch, where the types of one loop differ in a detail. */
typedef enum SfTypeId
{
	SF_TYPE_OTHER,
	SF_TYPE_INT2,
	SF_TYPE_INT4,
	SF_TYPE_INT8,
	SF_TYPE_NUMERIC,
	SF_TYPE_FLOAT4,
	SF_TYPE_FLOAT8,
	SF_TYPE_MONEY,
	SF_TYPE_BOOL,
	SF_TYPE_UUID,
	SF_TYPE_DATE,
	SF_TYPE_TIMESTAMP,
	SF_TYPE_TIMESTAMPTZ,
	SF_TYPE_TIME,
	SF_TYPE_TEXT,
	SF_TYPE_VARCHAR,
	SF_TYPE_BPCHAR
} SfTypeId;

/* How a vector holds a type's values, which also gives their hash and their sort key. */
typedef enum SfKind
{
	SF_KIND_WORD,    /* values: integers, booleans, dates, times and timestamps */
	SF_KIND_FLOAT,   /* reals: both sizes, as doubles */
	SF_KIND_NUMERIC, /* scaled integers; see SfVector */
	SF_KIND_STRING,  /* text and len: strings and uuids, each followed by SF_PADDING bytes */
	SF_KIND_DATUM    /* datums: all other types */
} SfKind;

/* Types of one class have sort keys that can be compared with each other. */
typedef enum SfTypeClass
{
	SF_CLASS_NONE, /* has no sort key */
	SF_CLASS_BOOL,
	SF_CLASS_INTEGER,
	SF_CLASS_FLOAT,
	SF_CLASS_NUMERIC,
	SF_CLASS_DATE,
	SF_CLASS_TIME,
	SF_CLASS_TIMESTAMP,
	SF_CLASS_TIMESTAMPTZ,

	/* The keys of these are the first bytes of the value. */
	SF_CLASS_UUID,
	SF_CLASS_TEXT,
	SF_CLASS_BPCHAR
} SfTypeClass;

#define sf_class_is_bytes(class) ((class) >= SF_CLASS_UUID)

typedef struct SfConverter SfConverter;

/* sf_convert_fields for one type. */
typedef bool (*SfLoop)(SfConverter *converter, const SfFields *fields, SfSelection selection,
					   Datum *values);

/* Picks the loop that suits a column's options, or NULL if its type modifier rules them all out. */
typedef SfLoop SfChooseLoop(const SfConverter *converter);

extern SfChooseLoop sf_number_loop, sf_bool_loop, sf_uuid_loop, sf_datetime_loop, sf_text_loop;

typedef struct SfType
{
	SfTypeId id;
	Oid oid;
	int16 len; /* as in pg_type */
	SfKind kind;
	SfTypeClass key_class;
	int groups;           /* of SfTypeGroup */
	SfChooseLoop *parser; /* NULL if only the input function reads it */
	SfTypeId printer;     /* the case of sf_print_fast that prints it; SF_TYPE_OTHER if none does */
} SfType;

extern const SfType *sf_type_of(Oid type);

/* The integer that a vector holds for a Datum of SF_KIND_WORD, whose type has this length. */
SF_INLINE int64
sf_integer_of_datum(Datum value, int len)
{
	return len == sizeof(int64)   ? DatumGetInt64(value)
		   : len == sizeof(int32) ? DatumGetInt32(value)
		   : len == sizeof(int16) ? DatumGetInt16(value)
								  : DatumGetBool(value);
}

#endif
