/*
 * copy.c
 *		The utility hook, which runs a COPY or passes it on.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "tcop/utility.h"

#include "copy/copy.h"
#include "copy/statement.h"

static ProcessUtility_hook_type previous_hook;

/* Runs a COPY and returns true, or returns false to leave it to the server. */
static bool
try_copy(const PlannedStmt *planned, const char *text, QueryEnvironment *environment,
		 QueryCompletion *completion)
{
	SfCopy copy = {.planned = planned,
				   .stmt = castNode(CopyStmt, planned->utilityStmt),
				   .pstate = make_parsestate(NULL)};
	const char *own_option = sf_first_own_option(copy.stmt);
	const char *reason = NULL;
	uint64 nrows = 0;

	check_stack_depth();
	copy.pstate->p_sourcetext = text;
	copy.pstate->p_queryEnv = environment;
	if (own_option == NULL)
		reason = previous_hook != NULL ? "another extension's utility hook would be skipped"
									   : sf_copy_obstacle(&copy);
	if (own_option != NULL)
	{
		elog(DEBUG1, "simd_fdw runs this COPY: no server has its option \"%s\"", own_option);
		nrows = sf_own_copy(&copy, own_option);
	}
	else if (reason != NULL)
		elog(DEBUG1, "simd_fdw leaves this COPY to the server: %s", reason);
	else
	{
		elog(DEBUG1, "simd_fdw runs this COPY: it is plain csv or text");
		if (copy.rel != NULL)
			sf_copy_check_privileges(&copy);
		nrows = copy.stmt->is_from ? sf_copy_from(&copy) : sf_copy_to(&copy);
	}
	if (reason == NULL && completion != NULL)
		SetQueryCompletion(completion, CMDTAG_COPY, nrows);
	if (copy.rel != NULL)
		table_close(copy.rel, NoLock);
	free_parsestate(copy.pstate);
	return reason == NULL;
}

/* ProcessUtility hook. */
static void
process_utility(PlannedStmt *planned, const char *text, bool read_only_tree,
				ProcessUtilityContext context, ParamListInfo parameters,
				QueryEnvironment *environment, DestReceiver *receiver, QueryCompletion *completion)
{
	if (IsA(planned->utilityStmt, CopyStmt) && try_copy(planned, text, environment, completion))
		CommandCounterIncrement();
	else
		(previous_hook != NULL ? previous_hook : standard_ProcessUtility)(
			planned, text, read_only_tree, context, parameters, environment, receiver, completion);
}

/* Installs the hook. */
void
sf_copy_init(void)
{
	previous_hook = ProcessUtility_hook;
	ProcessUtility_hook = process_utility;
}
