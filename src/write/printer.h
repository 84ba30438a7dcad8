/*
 * printer.h
 *		From a value to the text that its type's output function gives.
 *
 * Common types are printed in place, without the function manager. A fast printer takes only the
 * plain cases. It declines any other value, such as an infinite date, and the output function then
 * prints that one.
 */
#ifndef SF_WRITE_PRINTER_H
#define SF_WRITE_PRINTER_H

#include <math.h>

#include "common/shortest_dec.h"
#include "miscadmin.h"
#include "utils/date.h"
#include "utils/float.h"
#include "utils/uuid.h"

#include "common/compat.h"
#include "core/print.h"
#include "column/types.h"

/* Every character that a fast printer can write, unless it prints for JSON. */
#define SF_PRINTED_CHARACTERS "0123456789abcdeft+-.: "

/* The room that a fast printer needs for a numeric, and for any other type. */
#define SF_NUMERIC_ROOM 336
#define SF_VALUE_ROOM 64

typedef struct SfPrinter
{
	SfTypeId kind; /* see SfType; SF_TYPE_TEXT means that a value is its own text */
	bool portable; /* print what any session reads back exactly, whatever this one's settings are */
	bool qualifies_names; /* print regclass and the like with their schemas */
	FmgrInfo function;
} SfPrinter;

/* Bytes in the server encoding, which need not end in NUL. */
typedef struct SfText
{
	const char *data;
	int len;
} SfText;

extern void sf_printer_init(SfPrinter *printer, Oid type, bool portable);
extern Datum sf_printer_call(const SfPrinter *printer, FmgrInfo *function, Datum value);
extern SfText sf_print(SfPrinter *printer, Datum value, char room[SF_NUMERIC_ROOM]);
extern char *sf_print_timestamp(char *out, Timestamp value, bool with_zone, bool for_json);

/* The room that sf_print_fast needs. */
static inline int
sf_printer_room(const SfPrinter *printer)
{
	return printer->kind == SF_TYPE_NUMERIC ? SF_NUMERIC_ROOM : SF_VALUE_ROOM;
}

/* The bytes of a value of variable length, which is fetched and decompressed if need be. */
SF_INLINE SfText
sf_text_of(Datum value)
{
	struct varlena *stored = (struct varlena *) DatumGetPointer(value);

	if (unlikely(VARATT_IS_COMPRESSED(stored) || VARATT_IS_EXTERNAL(stored)))
		stored = pg_detoast_datum_packed(stored);
	return (SfText){VARDATA_ANY(stored), (int) VARSIZE_ANY_EXHDR(stored)};
}

/* Takes apart a numeric in the short form of column/numeric.h. Returns false for any other. */
SF_INLINE bool
sf_unpack_numeric(Datum value, SfStoredDecimal *decimal)
{
	SfText stored = sf_text_of(value);
	uint16 word;

	memcpy(&word, stored.data, sizeof(word));
	*decimal = (SfStoredDecimal){.groups = stored.data + sizeof(word),
								 .ngroups = stored.len / 2 - 1,
								 .weight = (word & 0x3F) - (word & 0x40),
								 .scale = (word >> 7) & 0x3F,
								 .negative = (word & 0x2000) != 0};
	return (word & 0xC000) == 0x8000;
}

SF_INLINE char *
sf_print_numeric(char *out, Datum value)
{
	SfStoredDecimal decimal;

	return likely(sf_unpack_numeric(value, &decimal)) ? sf_print_decimal(out, decimal) : NULL;
}

/* Prints a finite float in the fewest digits that read back exactly. */
SF_INLINE char *
sf_print_float(char *out, const SfPrinter *printer, Datum value)
{
	bool is_single = printer->kind == SF_TYPE_FLOAT4;
	double number = is_single ? DatumGetFloat4(value) : DatumGetFloat8(value);

	if (!isfinite(number) || (extra_float_digits <= 0 && !printer->portable))
		return NULL;
	return out + (is_single ? float_to_shortest_decimal_bufn((float) number, out)
							: double_to_shortest_decimal_bufn(number, out));
}

/* Prints a date or a timestamp. A query can change DateStyle, so each value looks at it. */
SF_INLINE char *
sf_print_datetime(char *out, const SfPrinter *printer, Datum value, bool for_json)
{
	if (unlikely(DateStyle != USE_ISO_DATES) && !printer->portable && !for_json)
		return NULL;
	if (printer->kind != SF_TYPE_DATE)
		return sf_print_timestamp(out, DatumGetTimestamp(value),
								  printer->kind == SF_TYPE_TIMESTAMPTZ, for_json);
	if (DatumGetDateADT(value) < SF_FIRST_PRINTED_DAY ||
		DatumGetDateADT(value) > SF_LAST_PRINTED_DAY)
		return NULL;
	return sf_print_date(out, DatumGetDateADT(value));
}

/*
 * Prints a value at out and returns the end of its text, or declines it and returns NULL. With
 * for_json, timestamps are spelled as to_json spells them.
 */
SF_INLINE char *
sf_print_fast(char *out, const SfPrinter *printer, Datum value, bool for_json)
{
	switch (printer->kind)
	{
		case SF_TYPE_INT2:
			return sf_print_integer(out, DatumGetInt16(value));
		case SF_TYPE_INT4:
			return sf_print_integer(out, DatumGetInt32(value));
		case SF_TYPE_INT8:
			return sf_print_integer(out, DatumGetInt64(value));
		case SF_TYPE_NUMERIC:
			return sf_print_numeric(out, value);
		case SF_TYPE_FLOAT4:
		case SF_TYPE_FLOAT8:
			return sf_print_float(out, printer, value);
		case SF_TYPE_BOOL:
			*out = DatumGetBool(value) ? 't' : 'f';
			return out + 1;
		case SF_TYPE_DATE:
		case SF_TYPE_TIMESTAMP:
		case SF_TYPE_TIMESTAMPTZ:
			return sf_print_datetime(out, printer, value, for_json);
		case SF_TYPE_UUID:
			return sf_print_uuid(out, DatumGetUUIDP(value)->data);
		default:
			return NULL;
	}
}

#endif
