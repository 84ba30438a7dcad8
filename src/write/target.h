/*
 * target.h
 *		A foreign table that is being inserted into: its records, its folders and its files.
 */
#ifndef SF_WRITE_TARGET_H
#define SF_WRITE_TARGET_H

#include "write/output.h"

typedef struct SfTarget
{
	const SfOptions *options;
	SfDestination destination;
	const SfDestination *kept; /* its copy for the transaction, once there is a file */
	SfWriter *writer;
	bool has_rows;
	bool *padded_nulls;          /* if there are dropped fields: a row's flags, and one for those */
	struct SfPartitionKey *keys; /* destination.depth of them */
	List *derived;               /* the indexes of the other metadata columns */
} SfTarget;

extern SfTarget *sf_target_create(Relation relation, Oid user);
extern void sf_target_append_folder(SfTarget *target, TupleTableSlot *slot, StringInfo out);
extern void sf_target_append_record(SfTarget *target, TupleTableSlot *slot, StringInfo out);
extern char *sf_target_null_folder(const SfTarget *target);
extern SfOutput *sf_target_open_file(SfTarget *target, const char *folder);

#endif
