/*
 * hidden_names.c
 *		The names that files have between their creation and their transaction's commit.
 */
#include "postgres.h"

#include <unistd.h>

#include "access/xact.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "storage/procarray.h"

#include "input/hidden_names.h"

#define MARK ".simd_fdw-"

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
	const char *slash = strrchr(path, '/');
	const char *name = slash != NULL ? slash + 1 : path;
	char prefix[SF_HIDDEN_PREFIX_SIZE];

	own_prefix(prefix, finished);
	return snprintf(out, PATH_MAX, "%.*s%s%s", (int) (name - path), path, prefix, name) < PATH_MAX;
}

/* After a call on a path has failed, returns whether to try it on the hidden path. Keeps errno. */
bool
sf_may_be_uncommitted(const char *path, char hidden[PATH_MAX])
{
	const char *slash = strrchr(path, '/');
	size_t len = strlen(slash != NULL ? slash + 1 : path);
	bool may_be;

	if (errno != ENOENT || len == 0 || len + SF_HIDDEN_PREFIX_SIZE > NAME_MAX)
		return false;
	may_be = sf_hidden_path(hidden, path, true);
	errno = ENOENT;
	return may_be;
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
	return strncmp(name, prefix, len) == 0 ? name + len : NULL;
}

/* Returns whether a name is a hidden one of a session of this cluster that no longer exists. */
bool
sf_is_leftover(const char *name)
{
	size_t len = strlen(cluster_prefix());

	return strncmp(name, cluster_prefix(), len) == 0 &&
		   BackendPidGetProc((int) strtol(name + len, NULL, 10)) == NULL;
}
