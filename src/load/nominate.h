/*
 * nominate.h
 *		Finds the entries that a file may continue under a new name. match.h has the model.
 */
#ifndef SF_LOAD_NOMINATE_H
#define SF_LOAD_NOMINATE_H

#include "load/listed_file.h"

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

#endif
