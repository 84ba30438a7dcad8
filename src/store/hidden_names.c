/*
 * hidden_names.c
 *		The names of written files, and those that they have until their transaction commits.
 */
#include "postgres.h"

#include <unistd.h>

#include "access/xact.h"
#include "common/hashfn.h"
#include "common/pg_prng.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "storage/proc.h"
#include "storage/procarray.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "store/hidden_names.h"
#include "store/files.h"

#define MARK ".simd_fdw-"

/* The hashes of the names of this transaction's files that a listing has shown, or NULL. */
static HTAB *listed_names;

/* Makes a name that sorts after all that this session has made before. */
void
sf_make_unique_name(char out[SF_UNIQUE_NAME_LEN + 1])
{
	static TimestampTz last;
	TimestampTz now = GetCurrentTimestamp();
	pg_time_t seconds;
	size_t len;

	last = Max(now, last + 1);
	seconds = timestamptz_to_time_t(last);
	len = pg_strftime(out, SF_UNIQUE_NAME_LEN + 1, "%Y%m%dT%H%M%S", pg_gmtime(&seconds));
	snprintf(out + len, SF_UNIQUE_NAME_LEN + 1 - len, "%06dZ-%08x", (int) (last % USECS_PER_SEC),
			 pg_prng_uint32(&pg_global_prng_state));
}

/* Returns whether a name has such a part, as that of each file which an INSERT has written does. */
bool
sf_has_unique_part(const char *name)
{
	for (const char *p = name; (p = strstr(p, "Z-")) != NULL; p++)
		if (strspn(p + 2, "0123456789abcdef") >= 8)
			return true;
	return false;
}

/*
 * Returns how this cluster's hidden names start. Clusters may share a folder, and a process number
 * means nothing to another one. The system identifier would not do, because copies share it.
 */
static const char *
cluster_prefix(void)
{
	static char prefix[sizeof(MARK) + 9];
	char host[256] = "";

	if (prefix[0] == '\0')
	{
		gethostname(host, sizeof(host) - 1);
		snprintf(prefix, sizeof(prefix), MARK "%08x-",
				 hash_combine(hash_bytes((unsigned char *) host, (int) strlen(host)),
							  hash_bytes((unsigned char *) DataDir, (int) strlen(DataDir))));
	}
	return prefix;
}

/* Makes what precedes the future name in this transaction's files, and returns its length. */
static int
own_prefix(char out[SF_HIDDEN_PREFIX_SIZE], bool finished)
{
	int pid = MyProc->lockGroupLeader != NULL ? MyProc->lockGroupLeader->pid : MyProcPid;

	return snprintf(out, SF_HIDDEN_PREFIX_SIZE, "%s%d-%llx%c", cluster_prefix(), pid,
					(unsigned long long) GetCurrentTransactionStartTimestamp(),
					finished ? '+' : '~');
}

/* Gives a path's file this transaction's hidden name. Returns false if that is too long. */
bool
sf_hidden_path(char out[PATH_MAX], const char *path, bool finished)
{
	const char *name = sf_base_name(path);
	char prefix[SF_HIDDEN_PREFIX_SIZE];

	own_prefix(prefix, finished);
	return snprintf(out, PATH_MAX, "%.*s%s%s", (int) (name - path), path, prefix, name) < PATH_MAX;
}

/* After a call on a path has failed, returns whether to try it on the hidden path. Keeps errno. */
bool
sf_may_be_uncommitted(const char *path, char hidden[PATH_MAX])
{
	size_t len = strlen(sf_base_name(path));
	bool may_be;

	if (errno != ENOENT || len == 0 || len + SF_HIDDEN_PREFIX_SIZE > NAME_MAX)
		return false;
	may_be = sf_hidden_path(hidden, path, true);
	errno = ENOENT;
	return may_be;
}

static void
forget_listed_names(void *argument)
{
	listed_names = NULL;
}

/* Looks a name up among the listed ones, or adds it. Returns whether it was there. */
static bool
search_listed_names(const char *name, HASHACTION action)
{
	static MemoryContextCallback forget = {.func = forget_listed_names};
	uint64 hash = hash_bytes_extended((const unsigned char *) name, (int) strlen(name), 0);
	bool found;

	if (listed_names == NULL)
	{
		HASHCTL control = {
			.keysize = sizeof(hash), .entrysize = sizeof(hash), .hcxt = TopTransactionContext};

		listed_names = hash_create("simd_fdw listed names", 16, &control,
								   HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
		MemoryContextRegisterResetCallback(TopTransactionContext, &forget);
	}
	hash_search(listed_names, &hash, action, &found);
	return found;
}

/* Returns whether a listing has shown this transaction's file of this future name. */
bool
sf_was_listed(const char *name)
{
	return search_listed_names(name, HASH_FIND);
}

/* Returns the name under which this transaction sees an entry of a folder; NULL if it does not. */
const char *
sf_visible_name(const char *name)
{
	char prefix[SF_HIDDEN_PREFIX_SIZE];
	int len;

	if (strncmp(name, MARK, strlen(MARK)) != 0)
		return name;
	len = own_prefix(prefix, true);
	if (strncmp(name, prefix, len) != 0)
		return NULL;
	search_listed_names(name + len, HASH_ENTER);
	return name + len;
}

/* Returns whether a name is a hidden one of a session of this cluster that no longer exists. */
bool
sf_is_leftover(const char *name)
{
	size_t len = strlen(cluster_prefix());

	return strncmp(name, cluster_prefix(), len) == 0 &&
		   BackendPidGetProc((int) strtol(name + len, NULL, 10)) == NULL;
}
