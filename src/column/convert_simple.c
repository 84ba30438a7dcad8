/*
 * convert_simple.c
 *		The fast path for the types with no modifier and no options: boolean and uuid.
 */
#include "postgres.h"

#include "utils/uuid.h"

#include "column/internal.h"
#include "core/parse_bool.h"
#include "core/parse_uuid.h"

/* A boolean, perhaps among spaces. */
SF_INLINE bool
accept_bool(const char *text, uint32 len, Datum *value)
{
	bool truth;

	if (unlikely(!sf_parse_bool(text, len, &truth)))
	{
		sf_strip_spaces(&text, &len);
		if (!sf_parse_bool(text, len, &truth))
			return false;
	}
	*value = BoolGetDatum(truth);
	return true;
}

/* The loop for boolean. */
bool
sf_convert_bools(SfConverter *converter, const SfFields *fields, SfSelection selection,
				 Datum *values)
{
	SF_RETURN_CONVERTED(fields, selection, accept_bool(text, len, &values[row]));
}

/* A uuid, built in slot. */
SF_INLINE bool
accept_uuid(const char *text, uint32 len, pg_uuid_t *slot, Datum *value)
{
	*value = UUIDPGetDatum(slot);
	return sf_parse_uuid(text, len, slot->data);
}

/* The loop for uuid. */
bool
sf_convert_uuids(SfConverter *converter, const SfFields *fields, SfSelection selection,
				 Datum *values)
{
	pg_uuid_t *slots = (pg_uuid_t *) sf_scratch_reserve(
		&converter->values, sf_selection_span(selection) * sizeof(pg_uuid_t));

	SF_RETURN_CONVERTED(fields, selection, accept_uuid(text, len, &slots[row], &values[row]));
}
