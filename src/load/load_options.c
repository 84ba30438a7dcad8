/*
 * load_options.c
 *		The options of simd_fdw_load().
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "common/json_options.h"
#include "common/option_values.h"
#include "load/load.h"
#include "common/option_rules.h"

#define DEFAULT_SETTLE_TIME (5 * USECS_PER_MINUTE)

/* Returns the moment that lies settle_time before now. */
static TimestampTz
time_before(TimestampTz now, const char *settle_time)
{
	Datum interval = DirectFunctionCall3(interval_in, CStringGetDatum(settle_time),
										 ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	TimestampTz then = DatumGetTimestampTz(
		DirectFunctionCall2(timestamptz_mi_interval, TimestampTzGetDatum(now), interval));

	SF_REQUIRE(then <= now, INVALID_PARAMETER_VALUE, "option \"settle_time\" cannot be negative");

	/* Zero must hold even for a file whose time comes from a clock that is ahead of ours. */
	return then == now ? DT_NOEND : then;
}

/* Checks the options of a call, and fills in the defaults. */
SfLoadOptions
sf_parse_load_options(Jsonb *json)
{
	TimestampTz now = GetCurrentTimestamp();
	SfLoadOptions options = {.max_files = PG_INT64_MAX,
							 .reject_limit = PG_INT64_MAX,
							 .settled_before = now - DEFAULT_SETTLE_TIME,
							 .on_new_field = SF_NEW_FIELD_DEFAULT,
							 .given = sf_options_from_json(json)};
	const char *settle_time = sf_option_in(options.given, "settle_time");

	sf_read_options(options.given, SF_ON_LOAD, &options);
	options.settle_time_given = settle_time != NULL;
	if (settle_time != NULL)
		options.settled_before = time_before(now, settle_time);
	SF_REQUIRE(options.key != NIL || !sf_option_is_given(options.given, "key"),
			   INVALID_PARAMETER_VALUE, "option \"key\" must name a column");
	SF_REQUIRE(options.reject_limit == PG_INT64_MAX || options.keeps_rejects,
			   INVALID_PARAMETER_VALUE, "reject_limit requires on_error 'reject'");
	if (options.statement != NULL &&
		(options.key != NIL || options.on_new_field == SF_NEW_FIELD_ADD))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s cannot be used with statement",
							   options.key != NIL ? "key" : "on_new_field 'add'"),
						errdetail("The statement alone says which columns are written, and how.")));

	/* These calls depend on the order of the files, or alter the target. */
	options.share &=
		options.key == NIL && options.on_new_field != SF_NEW_FIELD_ADD && !options.dry_run;
	if (options.settled_before < now)
		options.settle_time = (now - Max(options.settled_before, time_t_to_timestamptz(0))) * 1000;
	return options;
}
