/*
 * match.h
 *		Which file is which: the model by which a load brings each record once.
 *
 * An entry of the ledger stands for a stream of bytes that only grows, and of which a first part
 * is loaded. It does not stand for a name or an identity: the stream may be renamed, compressed,
 * copied or restored, and names and identities are soon given to other streams. So neither is
 * proof. Nor is content, since one day's snapshot may start just like the last. It takes both.
 *
 * 1. Nomination (nominate.c). An entry is a candidate for a file that has its name, that is the
 *    very file it last saw, that has its time and size, or whose name comes later in its series
 *    (series.h). If its name now holds something else, it is one for any new file. The partition
 *    values in the two paths must be the same. Once its file has been missing for settle_time, an
 *    entry is no candidate for files that are made under other names.
 *
 * 2. Confirmation (match.c). A file continues a candidate if its content starts with all that was
 *    loaded. Of several it takes the longest, and an entry is continued by one file only.
 *
 * 3. Copies (copies.c). If names or identities relate two files, and all of one is the start of the
 *    other, they are one stream. The longer is loaded. The shorter gets an entry that says its
 *    bytes are accounted for.
 *
 * 4. Conflict (conflict.c). Any other file is new, unless it has the name of an entry whose records
 *    are nowhere to be found, and its series shows no rotation that could have deleted them. It may
 *    then hold them in another form, so it counts as changed, and the user decides.
 *
 * A file whose version is as its entry saw it is not even opened.
 */
#ifndef SF_LOAD_MATCH_H
#define SF_LOAD_MATCH_H

#include "load/listed_file.h"

/* match.c */
extern SfMatch *sf_match_files(const SfLoad *load, List *listing);

/* nominate.c */

/* Why an entry is nominated, from the weakest reason to the strongest. */
typedef enum SfReason
{
	SF_BY_DISPLACEMENT, /* its own name holds something else */
	SF_BY_TIME,         /* the file has its modification time, as after mv to another disk */
	SF_BY_SERIES,
	SF_BY_NAME,
	SF_BY_IDENTITY /* it is the very file that the entry saw */
} SfReason;

typedef struct SfCandidate
{
	SfLedgerEntry *entry;
	SfReason reason;
	bool is_compared; /* with the file's content */
	bool is_confirmed;
} SfCandidate;

extern void sf_nominate(SfMatch *match, List *files);
extern bool sf_is_file_of(const SfMatch *match, const SfLoadFile *file, const SfLedgerEntry *entry);
extern bool sf_in_same_partition(const SfMatch *match, const char *path, const char *other);

/* copies.c */
extern void sf_find_copies(SfMatch *match, MemoryContext file_context);
extern bool sf_is_loaded_by_others(const SfLoadFile *file, SfContent *content);

/* conflict.c */
extern void sf_judge_reused_names(const SfMatch *match);

/* moves.c */
extern bool sf_any_moved(const SfMatch *match);
extern void sf_record_moves(const SfLoad *load, const SfMatch *match);
extern void sf_record_replaced(const SfLoad *load, SfLedgerEntry *entry);
extern void sf_await_next_tick(const SfMatch *match);

#endif
