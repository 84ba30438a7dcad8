/*
 * credentials.c
 *		The credentials for S3: those of a user mapping, or what credential_command prints.
 *
 * No message here quotes the command or its output, as either may hold a secret.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "common/catch.h"
#include "common/server_options.h"
#include "remote/service.h"
#include "store/source.h"

#define MAX_OUTPUT 65536

/* A command is run again this long before its credentials expire, but not in their first half. */
#define RENEWAL_MARGIN (5 * USECS_PER_MINUTE)

/* What a command has last printed in this session. */
typedef struct Issued
{
	const char *command;
	MemoryContext memory; /* of the credentials; NULL if there are none yet */
	SfCredentials credentials;
	TimestampTz renew_at;
} Issued;

typedef struct Output
{
	StringInfoData text;
	SfCredentials credentials;
	TimestampTz expires_at;
} Output;

static List *all_issued;

static Issued *
find_issued(const char *command)
{
	MemoryContext outer;
	Issued *issued;
	ListCell *cell;

	foreach (cell, all_issued)
		if (strcmp(((Issued *) lfirst(cell))->command, command) == 0)
			return lfirst(cell);
	outer = MemoryContextSwitchTo(TopMemoryContext);
	issued = palloc0(sizeof(Issued));
	issued->command = pstrdup(command);
	all_issued = lappend(all_issued, issued);
	MemoryContextSwitchTo(outer);
	return issued;
}

static void
refuse_command(const char *detail)
{
	ereport(ERROR, (errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
					errmsg("credential_command failed"), errdetail_internal("%s", detail)));
}

/* Runs a command. The error that its store raises for a failure would quote it. */
static void
run_command(const char *command, StringInfo output)
{
	MemoryContext context = CurrentMemoryContext;

	initStringInfo(output);
	enlargeStringInfo(output, MAX_OUTPUT);
	PG_TRY();
	{
		SfSource *source = sf_program_store.open(NULL, command, true);

		for (size_t got = 1; got > 0 && output->len < MAX_OUTPUT; output->len += (int) got)
			got = sf_stream_read(&source->stream, output->data + output->len,
								 MAX_OUTPUT - output->len);
	}
	PG_CATCH();
	{
		const char *detail;

		if (geterrcode() != ERRCODE_EXTERNAL_ROUTINE_EXCEPTION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		detail = CopyErrorData()->detail;
		FlushErrorState();
		refuse_command(detail != NULL ? detail : "It could not be run.");
	}
	PG_END_TRY();
	output->data[output->len] = '\0';
}

/* Returns a member of a JSON object if it is a string and not empty; else NULL. */
static char *
string_member(Jsonb *json, const char *key)
{
	const JsonbValue *value =
		getKeyJsonValueFromContainer(&json->root, key, (int) strlen(key), NULL);

	return value != NULL && value->type == jbvString && value->val.string.len > 0
			   ? pnstrdup(value->val.string.val, value->val.string.len)
			   : NULL;
}

/* Reads the form of AWS's credential_process, under sf_try. */
static void
parse_output(void *argument)
{
	Output *output = argument;
	Jsonb *json = DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(output->text.data)));
	const char *expiration;

	if (!JB_ROOT_IS_OBJECT(json))
		return;
	output->credentials =
		(SfCredentials){string_member(json, "AccessKeyId"), string_member(json, "SecretAccessKey"),
						string_member(json, "SessionToken")};
	sf_check_credentials(&output->credentials);
	if ((expiration = string_member(json, "Expiration")) != NULL)
		output->expires_at = DatumGetTimestampTz(
			DirectFunctionCall3(timestamptz_in, CStringGetDatum(expiration),
								ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

/* Runs a command, and keeps what it prints. */
static void
issue(Issued *issued)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "simd_fdw credentials", ALLOCSET_SMALL_SIZES);
	MemoryContext scratch = AllocSetContextCreate(memory, "simd_fdw command", ALLOCSET_SMALL_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(scratch);
	Output output = {.expires_at = DT_NOEND};
	int64 lifetime;

	run_command(issued->command, &output.text);
	MemoryContextSwitchTo(memory);
	if (!sf_try(parse_output, &output) || output.credentials.access_key_id == NULL)
		refuse_command("It must print a JSON object with AccessKeyId and SecretAccessKey, and may "
					   "add SessionToken and Expiration.");
	if (output.expires_at <= GetCurrentTimestamp())
		refuse_command("The credentials that it printed have expired.");
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(scratch);

	MemoryContextSetParent(memory, TopMemoryContext);
	if (issued->memory != NULL)
		MemoryContextDelete(issued->memory);
	issued->memory = memory;
	issued->credentials = output.credentials;
	lifetime = output.expires_at - GetCurrentTimestamp();
	issued->renew_at = output.expires_at - Min(lifetime / 2, RENEWAL_MARGIN);
}

/*
 * Returns the credentials to use now, which last until the next call. They have no key for an
 * anonymous request. Under a deadline no command is run, and it is an error if none ever was.
 */
const SfCredentials *
sf_credentials_of(const SfService *service)
{
	Issued *issued;

	if (service->credential_command == NULL)
		return &service->mapping;
	issued = find_issued(service->credential_command);
	if (service->deadline == 0 && GetCurrentTimestamp() >= issued->renew_at)
		issue(issued);
	if (issued->memory == NULL)
		ereport(ERROR, (errcode(ERRCODE_IO_ERROR), errmsg("credential_command has not been run")));
	return &issued->credentials;
}

/* Has the command run again for the next request, as the service has refused its credentials. */
void
sf_renew_credentials(const SfService *service)
{
	if (service->credential_command != NULL)
		find_issued(service->credential_command)->renew_at = 0;
}
