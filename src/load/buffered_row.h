/*
 * buffered_row.h
 *		A row of a load's source that has been read and not yet inserted or rejected.
 */
#ifndef SF_LOAD_BUFFERED_ROW_H
#define SF_LOAD_BUFFERED_ROW_H

#include "executor/tuptable.h"

/* What the screen expects of a row. All but the first kind are suspects. */
typedef enum SfPrediction
{
	SF_ROW_GOOD,
	SF_ROW_BAD,       /* whatever other rows there are */
	SF_ROW_DUPLICATE, /* of a row that is in the table, or earlier in the buffer */
	SF_NPREDICTIONS
} SfPrediction;

/* What the screen has found under a row's key, for an upsert. */
typedef enum SfKeyLookup
{
	SF_KEY_UNKNOWN, /* or a row that differs */
	SF_KEY_NEW,
	SF_KEY_UNCHANGED
} SfKeyLookup;

typedef struct SfBufferedRow
{
	int64 line;
	const char *record; /* as it is in the file; NULL if it may not be shown */
	uint32 record_len;
	SfPrediction prediction;
	SfKeyLookup lookup;
	bool is_rejected;
	bool is_superseded;            /* under key: a later row has the same one */
	struct SfBufferedRow *earlier; /* under key: the last row before it that has */
	Oid duplicate_index;           /* one that is known to hold its key, if any */
	char *duplicate_key;           /* that key as the server shows it; empty if it would not */
	const Datum *values;           /* one for each of the source's columns */
	const bool *nulls;
} SfBufferedRow;

/* Copies a row's values into an empty slot of the source's type. The caller marks it as stored. */
static inline void
sf_fill_slot(TupleTableSlot *slot, const SfBufferedRow *row)
{
	int count = slot->tts_tupleDescriptor->natts;

	memcpy(slot->tts_values, row->values, count * sizeof(Datum));
	memcpy(slot->tts_isnull, row->nulls, count * sizeof(bool));
}

#endif
