/*
 * load.h
 *		simd_fdw_load(): brings each record of a table's files into a target exactly once.
 *
 * A call takes a foreign table, a target and options, and returns a row for each file that it
 * touched. What has been loaded is kept in the ledger, an ordinary table that is written in the
 * same transaction as the rows. So there is no recovery code: a rollback, a crash or a restore
 * keeps both or neither.
 *
 *		load_call.c       the function itself
 *		load_options.c    the call's options
 *		load_target.c     refuses targets that could get out of step; makes the ledger and rejects
 *		load_lock.c       makes calls take turns, or share the files
 *		listing.c         lists the source's files, and makes sure that they have held still
 *		ledger.c          reads and writes the ledger's entries
 *		content.c         a file's decompressed bytes, and fingerprints of them
 *		match.c           decides which entry each file continues; match.h has the model
 *		listed_file.c     what its parts share
 *		nominate.c        the part that finds candidates
 *		copies.c          the part that finds two files with one content
 *		conflict.c        the part that tells a changed file from a reused name
 *		moves.c           stores what match.c has found out about names
 *		file_order.c      under key, tells which of two files is the later
 *		failure.c         lets a file fail alone, and knows when to try it again
 *		load_file.c       loads the rest of one file, and brings its entry up to date
 *		resume.c          finds where in a file the new records begin
 *		drift.c           finds the fields that are new in a file, and that no column takes
 *		new_columns.c     adds columns for them
 *		replace.c         deletes what a changed file had given
 *		load_query.c      writes the INSERT, or checks the statement that the user gave
 *		upsert.c          under key, makes that an upsert
 *		load_statement.c  runs that statement, with its scan confined to that part of the file
 *		load_rows.c       under on_error 'reject' or key, inserts buffered rows
 *		screen.c          predicts which of those rows will break a constraint
 *		screen_key.c      the part of that which looks keys up in indexes
 *		attempt.c         runs work in a subtransaction
 *		name_map.c        a hash table of names
 *		load_rejects.c    writes the rejects table
 *
 * Rows always reach the target through an ordinary statement, run with the caller's rights. The
 * batch insert (insert.h) makes that statement fast, and knows nothing of the loader. A dry run
 * takes the same steps, but runs no statement and stores no entry.
 */
#ifndef SF_LOAD_LOAD_H
#define SF_LOAD_LOAD_H

#include "utils/jsonb.h"
#include "utils/relcache.h"

#include "common/options.h"
#include "common/function_options.h"

/* One call. */
typedef struct SfLoad
{
	SfLoadOptions options;
	Relation source;
	Relation target;
	SfOptions *source_options;
	const char *pattern;   /* the source's filename or path, in full */
	int64 header_lines;    /* how many lines of a file hold no record, as far as the options tell */
	bool skips_unfinished; /* the source has unfinished_line 'skip' */

	struct SfLedger *ledger;
	struct SfLoadStatement *statement;
	struct SfRejects *rejects;      /* NULL unless on_error is 'reject' */
	struct SfRowInserter *inserter; /* NULL if the statement reads the files itself */
	struct SfFileOrder *order;      /* NULL without a key */
	struct SfDrift *drift;          /* NULL if the names of fields are not looked at */
	uint64 setup;                   /* see sf_hash_setup */
} SfLoad;

/* Returns whether a call goes on after a file has failed. */
static inline bool
sf_survives_files(const SfLoad *load)
{
	return load->options.skips_files || load->options.dry_run;
}

extern SfLoadOptions sf_parse_load_options(Jsonb *json);

#endif
