/*
 * printer.c
 *		Choosing a type's printer, and the parts of printing that are not inlined.
 */
#include "postgres.h"

#include "catalog/pg_type_d.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "common/settings.h"
#include "write/printer.h"
#include "column/zone.h"

#define FIRST_PRINTED_TIME (SF_FIRST_PRINTED_DAY * USECS_PER_DAY)
#define END_OF_PRINTED_TIME ((SF_LAST_PRINTED_DAY + 1) * USECS_PER_DAY)

/* Returns whether a type's values can hold names that leave out a schema on the search path. */
static bool
depends_on_search_path(Oid type)
{
	bool depends = false;

	check_stack_depth();
	type = getBaseType(type);
	if (OidIsValid(get_element_type(type)))
		return depends_on_search_path(get_element_type(type));
	if (type_is_multirange(type))
		return depends_on_search_path(get_multirange_range(type));
	if (type_is_range(type))
		return depends_on_search_path(get_range_subtype(type));
	if (get_typtype(type) == TYPTYPE_COMPOSITE)
	{
		TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);

		for (int i = 0; i < fields->natts && !depends; i++)
			depends = !TupleDescAttr(fields, i)->attisdropped &&
					  depends_on_search_path(TupleDescAttr(fields, i)->atttypid);
		return depends;
	}
	return type == REGCLASSOID || type == REGTYPEOID || type == REGPROCOID ||
		   type == REGPROCEDUREOID || type == REGOPEROID || type == REGOPERATOROID ||
		   type == REGCOLLATIONOID || type == REGCONFIGOID || type == REGDICTIONARYOID;
}

void
sf_printer_init(SfPrinter *printer, Oid type, bool portable)
{
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(type, &function, &is_varlena);
	fmgr_info(function, &printer->function);
	printer->portable = portable;
	printer->qualifies_names = portable && depends_on_search_path(type);
	printer->kind =
		sf_enable_fast_printing ? sf_type_of(getBaseType(type))->printer : SF_TYPE_OTHER;
}

/* Changes a setting until the current nesting level of settings ends. */
static void
override_setting(const char *name, const char *value)
{
	set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

/*
 * Calls a function that prints a value. A portable printer does so under the settings that pg_dump
 * uses. They hold only during the call, since the rest of the statement must see the session's.
 */
Datum
sf_printer_call(const SfPrinter *printer, FmgrInfo *function, Datum value)
{
	int level;

	if (!printer->portable || (DateStyle == USE_ISO_DATES && IntervalStyle == INTSTYLE_POSTGRES &&
							   extra_float_digits > 0 && !printer->qualifies_names))
		return FunctionCall1(function, value);

	level = NewGUCNestLevel();
	override_setting("datestyle", "ISO");
	override_setting("intervalstyle", "postgres");
	override_setting("extra_float_digits", "3");
	if (printer->qualifies_names)
		override_setting("search_path", "pg_catalog");
	value = FunctionCall1(function, value);
	AtEOXact_GUC(true, level);
	return value;
}

/* Returns the text of any value. It lies in room, in the value or in the current memory context. */
SfText
sf_print(SfPrinter *printer, Datum value, char room[SF_NUMERIC_ROOM])
{
	const char *text;

	if (printer->kind == SF_TYPE_TEXT)
		return sf_text_of(value);
	text = sf_print_fast(room, printer, value, false);
	if (text != NULL)
		return (SfText){room, (int) (text - room)};
	text = DatumGetCString(sf_printer_call(printer, &printer->function, value));
	return (SfText){text, (int) strlen(text)};
}

/* Finds the session's offset at a time from FIRST_PRINTED_TIME on, if it is below a day. */
static bool
find_offset(Timestamp time, int32 *offset)
{
	static SfInstantCache instants;
	int64 seconds =
		(time - FIRST_PRINTED_TIME) / USECS_PER_SEC + FIRST_PRINTED_TIME / USECS_PER_SEC;

	if (unlikely(instants.cache.zone != session_timezone))
		sf_zone_cache_use(&instants.cache, session_timezone);
	return sf_zone_offset_at(&instants, seconds, offset) && abs(*offset) < SECS_PER_DAY;
}

/* Prints a timestamp in the ISO style, or returns NULL if it is not well within years 1 to 9999. */
char *
sf_print_timestamp(char *out, Timestamp value, bool with_zone, bool for_json)
{
	int32 offset = 0;
	uint64 elapsed;

	if (value < FIRST_PRINTED_TIME + USECS_PER_DAY || value >= END_OF_PRINTED_TIME - USECS_PER_DAY)
		return NULL;
	if (with_zone && !find_offset(value, &offset))
		return NULL;

	elapsed = (uint64) (value + offset * USECS_PER_SEC - FIRST_PRINTED_TIME);
	out = sf_print_date(out, (int32) (elapsed / USECS_PER_DAY) + SF_FIRST_PRINTED_DAY);
	*out++ = for_json ? 'T' : ' ';
	out = sf_print_time(out, elapsed % USECS_PER_DAY);
	return with_zone ? sf_print_zone_offset(out, offset, for_json) : out;
}
