/*
 * index.h
 *		What is known of each block of a file, so that a scan need not read all of it.
 *
 * simd_fdw_index() scans a table's files and stores an entry for each. A file is divided into
 * blocks, which are the chunks of a parallel scan (format/chunk.h). For each block the entry has
 * the state in which the reader enters it and its number of rows; for each column of a block, the
 * least and the greatest values and the number of NULLs; and for a lookup column, a Bloom filter.
 * A file that cannot be cut into chunks has blocks too, but it is read whole if any may match.
 *
 * A scan hands its conditions to this folder, and learns for each file which blocks to read. It
 * still tests every row that it reads, so the index may be vague but must never be wrong:
 *
 *	- An entry is ignored unless its stamp counts (stamp.h), so queries never write.
 *
 *	- Only values from the fast converters are summarized, because no setting outside the definition
 *	  changes those. One value of any other kind makes its column untrusted in that block.
 *
 * key.c		values as keys of a fixed size		bloom.c		the filter of a lookup column
 * index.c		a table's index						storage.c	the tables that hold the entries
 * entry.c		the layout of an entry				builder.c	from column batches to an entry
 * conditions.c	from conditions to block tests		operand.c	from values to ranges of keys
 * block_test.c	running the tests on a segment		index_scan.c	one scan's use of the index
 */
#ifndef SF_INDEX_INDEX_H
#define SF_INDEX_INDEX_H

#include "common/options.h"
#include "index/key.h"
#include "index/stamp.h"
#include "index/storage.h"

/*
 * A table's index, as it applies under the table's present definition and the session's settings.
 */
typedef struct SfIndex
{
	Oid relid;
	const SfOptions *options;
	Snapshot snapshot;         /* that entries are read with; NULL for a writer */
	SfTypeClass *classes;      /* for each column; SF_CLASS_NONE if it is not summarized */
	Bitmapset *lookup_columns; /* the indexes of those with a Bloom filter */
	pg_uuid_t definition;      /* a hash of all that the values of a file depend on */
} SfIndex;

extern SfIndex *sf_index_describe(Relation relation, const SfOptions *options);
extern SfIndex *sf_index_open(Relation relation, const SfOptions *options, Snapshot snapshot);
extern SfTypeClass sf_index_class_of_column(Relation relation, const SfOptions *options,
											int column);
extern bool sf_has_volatile_default(Relation relation, const SfOptions *options);
extern SfFileId sf_index_file_id(const SfIndex *index, const char *path);

#endif
