/*
 * spool.h
 *		Rows that stay in the order in which they were added, however many they are.
 *
 * Rows are kept in pages (page.h), which hold them as vectors and so are read without
 * copying. Pages for which there is no room go to a temporary file. Any number of readers may each
 * be at a page of their own, and rows may be added at any time: a reader that has come to the end
 * then goes on with those. A row's position counts the rows that were added before it.
 */
#ifndef SF_ROWS_SPOOL_H
#define SF_ROWS_SPOOL_H

#include "column/batch.h"

typedef struct SfSpool SfSpool;

typedef struct SfSpoolReader
{
	SfColumnBatch batch; /* of its page */
	const SfVector *vectors;
	int64 first; /* the positions of the page's first row, and after its last */
	int64 end;
	bool is_copy; /* the page is the reader's own, and goes when the reader moves on */
	SfSpool *spool;
} SfSpoolReader;

extern SfSpool *sf_spool_create(int ncolumns, Size memory_limit);
extern void sf_spool_add(SfSpool *spool, const SfVector *const *vectors, SfSelection selection);
extern void sf_spool_trim(SfSpool *spool, int64 position);
extern Size sf_spool_memory_size(const SfSpool *spool);
extern int64 sf_spool_spilled_rows(const SfSpool *spool);
extern void sf_spool_close(SfSpool *spool);

extern SfSpoolReader *sf_spool_create_reader(SfSpool *spool);
extern SfColumnBatch *sf_spool_read(SfSpoolReader *reader);
extern void sf_spool_rewind(SfSpoolReader *reader);
extern void sf_spool_turn_to(SfSpoolReader *reader, int64 position);

/* Sets a reader on a page that has a position, and returns its row there. */
SF_INLINE size_t
sf_spool_seek(SfSpoolReader *reader, int64 position)
{
	if (unlikely(position >= reader->end || position < reader->first))
		sf_spool_turn_to(reader, position);
	return position - reader->first;
}

#endif
