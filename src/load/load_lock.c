/*
 * load_lock.c
 *		How calls at the same time on one target take turns, or share its files.
 *
 * The locks are advisory locks of kinds that SQL cannot take, so they block nothing but other
 * loads. They last until the transaction ends, because only then can others see its ledger entries.
 *
 * Calls that share form a group, and each claims files by name. That is only safe while names mean
 * the same to all: if a file were rotated while one call loads it, another would take it for new.
 * So a call joins a group only if its listing is the very same, and otherwise waits for its turn.
 */
#include "postgres.h"

#include <xxhash.h>

#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/inval.h"

#include "load/load_lock.h"
#include "store/files.h"

/* A lock for each file could fill the server's lock table, so names share this many. */
#define FILE_LOCKS 256

/* The last field of a lock's tag, which pg_locks shows as objsubid. SQL uses 1 and 2. */
typedef enum LockKind
{
	TURN = 21300, /* exclusive for a call that is alone, shared within a group */
	JOINING,      /* held while a call finds or founds its group */
	GROUP,        /* shared by a group's calls; the key stands for their listing */
	FILE_NAME
} LockKind;

/* Takes a lock, and returns false if it is not free and the caller does not wait. */
static bool
acquire(Oid relid, LockKind kind, uint32 key, LOCKMODE mode, bool wait)
{
	LOCKTAG tag;

	SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, relid, key, kind);
	if (LockAcquire(&tag, mode, false, !wait) == LOCKACQUIRE_NOT_AVAIL)
		return false;

	/* The previous holder may have created the ledger. */
	AcceptInvalidationMessages();
	return true;
}

static void
release(Oid relid, LockKind kind, uint32 key, LOCKMODE mode)
{
	LOCKTAG tag;

	SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, relid, key, kind);
	LockRelease(&tag, mode, false);
}

/* Waits until no other transaction has loaded into a table, and keeps the others out. */
void
sf_take_turn(Oid relid)
{
	acquire(relid, TURN, 0, ExclusiveLock, true);
}

/*
 * Waits until no call is running alone. No new group can form after this, so files may be listed.
 */
void
sf_begin_joining(Oid target)
{
	acquire(target, JOINING, 0, ExclusiveLock, true);
	acquire(target, TURN, 0, ShareLock, true);
}

/* Joins the running group if it has this listing. If not, the caller must take a turn. */
bool
sf_join_group(Oid target, List *files)
{
	uint32 key = (uint32) sf_hash_files(files, 0);

	if (!acquire(target, GROUP, key, ExclusiveLock, false))
		return acquire(target, GROUP, key, ShareLock, true);
	release(target, GROUP, key, ExclusiveLock);
	release(target, TURN, 0, ShareLock);
	return false;
}

/* Opens the caller's turn to other calls that have this listing. */
void
sf_found_group(Oid target, List *files)
{
	acquire(target, GROUP, (uint32) sf_hash_files(files, 0), ShareLock, true);
	acquire(target, TURN, 0, ShareLock, true);
	release(target, TURN, 0, ExclusiveLock);
}

/* Lets the next call look for its group. */
void
sf_end_joining(Oid target)
{
	release(target, JOINING, 0, ExclusiveLock);
}

/* Claims a file for this member of a group. Returns false if another has it. */
bool
sf_claim_load_file(Oid target, const char *name)
{
	return acquire(target, FILE_NAME, XXH3_64bits(name, strlen(name)) % FILE_LOCKS, ExclusiveLock,
				   false);
}
