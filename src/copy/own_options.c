/*
 * own_options.c
 *		The options that make a COPY one of simd_fdw's own, which the server could not run.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "nodes/makefuncs.h"

#include "common/option_values.h"
#include "copy/statement.h"

/* Those that any supported server has. On one that lacks it, such an option stays an error. */
static const char *const server_options[] = {
	"default",    "delimiter",   "encoding",     "escape", "force_array", "force_not_null",
	"force_null", "force_quote", "format",       "freeze", "header",      "log_verbosity",
	"null",       "on_error",    "reject_limit", "quote",  NULL};

/* Those that say where the data is. */
static const char *const source_options[] = {
	"add_filename", "allow_no_files", "cache", "filename",    "follow_links", "path",
	"program",      "server",         "shard", "shard_count", "write_to",     NULL};

static SfOptionPlace
places_of(const CopyStmt *stmt)
{
	return stmt->is_from ? SF_ON_TABLE | SF_ON_INFERENCE : SF_ON_EXPORT;
}

/* Returns the name of an option that no server has, or has with that value; or NULL. */
const char *
sf_first_own_option(const CopyStmt *stmt)
{
	ListCell *cell;

	foreach (cell, stmt->options)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;

		if (!sf_copy_is_one_of(name, server_options) &&
			(sf_find_option(name, places_of(stmt), true) != NULL ||
			 (stmt->is_from && strcmp(name, "create_table") == 0)))
			return name;
	}
	if (!stmt->is_from)
		return NULL;
	if (sf_copy_option_is(stmt, "header", "names"))
		return "header";
	if (sf_copy_option_is(stmt, "format", "auto") || sf_copy_option_is(stmt, "format", "json") ||
		sf_copy_option_is(stmt, "format", "log") || sf_copy_option_is(stmt, "format", "fixed"))
		return "format";
	return NULL;
}

/* Rewrites what only COPY's grammar has: a Boolean as 0, 1 or no value, a star, a list. */
static DefElem *
with_plain_value(DefElem *option, const SfOption *known)
{
	bool is_switch = known->type == SF_OPTION_BOOLEAN || strcmp(known->name, "header") == 0;
	List *strings = NIL;
	ListCell *cell;

	if (is_switch && (option->arg == NULL || IsA(option->arg, A_Star)))
		return makeDefElem(option->defname, (Node *) makeString("true"), option->location);
	if (known->type == SF_OPTION_BOOLEAN && IsA(option->arg, Integer))
		return makeDefElem(option->defname,
						   (Node *) makeString(defGetBoolean(option) ? "true" : "false"),
						   option->location);
	if (option->arg == NULL || !IsA(option->arg, List))
		return option;
	foreach (cell, (List *) option->arg)
		strings = lappend(strings, strVal(lfirst(cell)));
	return makeDefElem(option->defname, (Node *) makeString(sf_array_literal(strings)),
					   option->location);
}

/* Takes an option of COPY FROM that no table has in this form. Returns false for any other. */
static bool
take_statement_option(SfOwnOptions *own, DefElem *option)
{
	const char *name = option->defname;
	bool is_list = option->arg != NULL && IsA(option->arg, List);

	if (strcmp(name, "create_table") == 0)
		own->is_inferred |= own->creates_table = defGetBoolean(option);
	else if (strcmp(name, "format") == 0 && pg_strcasecmp(defGetString(option), "auto") == 0)
		own->is_inferred = true;
	else if (strcmp(name, "force_null") == 0 && is_list)
		own->force_null = (List *) option->arg;
	else if (strcmp(name, "force_not_null") == 0 && is_list)
		own->force_not_null = (List *) option->arg;
	else if (strcmp(name, "freeze") != 0)
		return false;
	else if (defGetBoolean(option))
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("COPY FREEZE cannot be used with simd_fdw's options")));
	return true;
}

/* Inference's options need it, and those that choose types need a table that is yet to be made. */
static void
check_inference_option(const SfOwnOptions *own, const char *name)
{
	bool chooses_types = strcmp(name, "types") == 0 || strcmp(name, "all_text") == 0;

	if (sf_find_option(name, SF_ON_INFERENCE, true) != NULL &&
		!(chooses_types ? own->creates_table : own->is_inferred))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"%s\" requires %s", name,
							   chooses_types ? "CREATE_TABLE" : "FORMAT auto")));
}

/* Sorts the options of such a COPY, and checks their names. */
SfOwnOptions
sf_read_own_options(const SfCopy *copy)
{
	const CopyStmt *stmt = copy->stmt;
	SfOwnOptions own = {0};
	ListCell *cell;

	foreach (cell, stmt->options)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		const char *name = option->defname;

		if (sf_copy_option(stmt, name) != option)
			errorConflictingDefElem(option, copy->pstate);
		if (sf_copy_is_one_of(name, source_options))
			ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
							errmsg("option \"%s\" cannot be given to COPY", name),
							errdetail("COPY uses only the one file, program or client that the "
									  "statement names."),
							parser_errposition(copy->pstate, option->location)));
		if (!stmt->is_from || !take_statement_option(&own, option))
			own.given = lappend(
				own.given, with_plain_value(option, sf_find_option(name, places_of(stmt), false)));
	}
	foreach (cell, own.given)
		check_inference_option(&own, lfirst_node(DefElem, cell)->defname);
	return own;
}
