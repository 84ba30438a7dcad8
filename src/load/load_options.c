/*
 * load_options.c
 *		The options of simd_fdw_load().
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "common/json_options.h"
#include "common/option_values.h"
#include "load/load.h"

#define DEFAULT_SETTLE_TIME (5 * USECS_PER_MINUTE)

/* Returns the moment that lies an option's interval before now. */
static TimestampTz
time_before(TimestampTz now, DefElem *option)
{
	Datum interval = DirectFunctionCall3(interval_in, CStringGetDatum(defGetString(option)),
										 ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	TimestampTz then = DatumGetTimestampTz(
		DirectFunctionCall2(timestamptz_mi_interval, TimestampTzGetDatum(now), interval));

	if (then > now)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"%s\" cannot be negative", option->defname)));

	/* Zero must hold even for a file whose time comes from a clock that is ahead of ours. */
	return then == now ? DT_NOEND : then;
}

/* Reads the option key, which is one column's name or an array of them. */
static List *
parse_key(DefElem *option)
{
	char *value = defGetString(option);
	List *names = value[0] == '{' ? sf_option_strings(option) : list_make1(value);

	if (names == NIL)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"key\" must name a column")));
	return names;
}

/* Checks one option and stores its value. */
static void
store_option(SfLoadOptions *options, DefElem *option, TimestampTz now)
{
	static const char *const on_error_words[] = {"stop", "reject", NULL};
	static const char *const on_change_words[] = {"error", "skip", "reload", "replace", NULL};
	static const char *const on_new_field_words[] = {"error", "ignore", "add", NULL};
	static const char *const on_file_error_words[] = {"stop", "skip", NULL};
	const char *name = option->defname;

	if (strcmp(name, "on_error") == 0)
		options->keeps_rejects = sf_option_word(option, on_error_words, true) == 1;
	else if (strcmp(name, "on_change") == 0)
		options->on_change = sf_option_word(option, on_change_words, true);
	else if (strcmp(name, "on_new_field") == 0)
		options->on_new_field = sf_option_word(option, on_new_field_words, true);
	else if (strcmp(name, "on_file_error") == 0)
		options->skips_files = sf_option_word(option, on_file_error_words, true) == 1;
	else if (strcmp(name, "key") == 0)
		options->key = parse_key(option);
	else if (strcmp(name, "dry_run") == 0)
		options->dry_run = defGetBoolean(option);
	else if (strcmp(name, "statement") == 0)
		options->statement = defGetString(option);
	else if (strcmp(name, "ledger") == 0)
		options->ledger = defGetString(option);
	else if (strcmp(name, "rejects") == 0)
		options->rejects = defGetString(option);
	else if (strcmp(name, "max_files") == 0)
		options->max_files = sf_option_count(option, 0);
	else if (strcmp(name, "reject_limit") == 0)
		options->reject_limit = sf_option_count(option, 0);
	else if (strcmp(name, "share") == 0)
		options->share = defGetBoolean(option);
	else if (strcmp(name, "settle_time") == 0)
	{
		options->settled_before = time_before(now, option);
		options->settle_time_given = true;
	}
	else
		ereport(
			ERROR,
			(errcode(ERRCODE_FDW_INVALID_OPTION_NAME), errmsg("invalid option \"%s\"", name),
			 errhint(
				 "A load takes key, statement, on_error, on_change, on_new_field, on_file_error, "
				 "dry_run, ledger, rejects, max_files, reject_limit, settle_time and share.")));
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
	ListCell *cell;

	foreach (cell, options.given)
		store_option(&options, lfirst_node(DefElem, cell), now);
	if (options.reject_limit != PG_INT64_MAX && !options.keeps_rejects)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("reject_limit requires on_error 'reject'")));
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
