/*
 * session_zone.h
 *		Makes another time zone the session's for the length of a call.
 *
 * The server's input functions take no zone as an argument. The documented way to give them one is
 * to change the setting TimeZone, as a function's SET clause does, but that is too much work for
 * each value. So where SF_SERVER_IS_TESTED holds, this does only what the setting's assign hook
 * does.
 */
#ifndef SF_COLUMN_SESSION_ZONE_H
#define SF_COLUMN_SESSION_ZONE_H

#include "pgtime.h"
#include "utils/guc.h"

#include "common/compat.h"

typedef struct SfSavedZone
{
	pg_tz *zone;
	int nest_level;
} SfSavedZone;

/* Switches to a zone. The caller must pass the result to sf_restore_zone, also after an error. */
static inline SfSavedZone
sf_switch_zone(pg_tz *zone)
{
	SfSavedZone saved = {.zone = session_timezone};

	if (SF_SERVER_IS_TESTED)
	{
		session_timezone = zone;
		sf_forget_session_zone();
		return saved;
	}
	saved.nest_level = NewGUCNestLevel();
	set_config_option("timezone", pg_get_timezone_name(zone), PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
	return saved;
}

/* Switches back. */
static inline void
sf_restore_zone(SfSavedZone saved)
{
	if (SF_SERVER_IS_TESTED)
	{
		session_timezone = saved.zone;
		sf_forget_session_zone();
	}
	else
		AtEOXact_GUC(true, saved.nest_level);
}

#endif
