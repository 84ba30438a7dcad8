/*
 * stamp.h
 *		The one rule for whether something that was worked out from a file still counts.
 *
 * Whatever is kept carries a stamp: the file's version, and a hash of the table's definition with
 * the settings that its fast converters depend on. If either differs, it is ignored, so nothing has
 * to be invalidated. To make a stamp:
 *
 *	1. Look at the file as a reader, and wait until sf_settled_at. A file's times advance in steps,
 *	   and a second change within one step would leave its version as it was.
 *	2. Read it, and check that the source has that version, and that the file still has at the end.
 */
#ifndef SF_INDEX_STAMP_H
#define SF_INDEX_STAMP_H

#include "utils/relcache.h"
#include "utils/uuid.h"

#include "store/store.h"

typedef struct SfStamp
{
	SfVersion version;
	pg_uuid_t definition;
} SfStamp;

extern pg_uuid_t sf_hash_definition(Relation relation, const SfOptions *options,
									const Bitmapset *lookup_columns);
extern pg_uuid_t sf_hash_path(const SfRoot *root, const char *path);
extern int64 sf_settled_at(const SfFile *file);
extern bool sf_stamp_counts(const SfStamp *stamp, pg_uuid_t definition, const SfFile *file);
extern bool sf_stamp_counts_for_reader(const SfStamp *stamp, pg_uuid_t definition,
									   const SfRoot *root, const SfFile *listed);

#endif
