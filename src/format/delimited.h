/*
 * delimited.h
 *		The state of a reader of csv or text.
 */
#ifndef SF_FORMAT_DELIMITED_H
#define SF_FORMAT_DELIMITED_H

#include "format/lines.h"

/* Which records of the open file are dropped although they may look like rows; see filler.h. */
typedef struct SfFiller
{
	bool has_empty_rows;
	uint32 nnames;     /* of the header, or 0 if a record that repeats it is a row */
	const char *names; /* one after another */
	const uint32 *name_lens;
	SfScratch header;    /* holds those two */
	SfPrefixes prefixes; /* no filler starts otherwise */
} SfFiller;

typedef struct SfDelimited
{
	SfFiller filler;
	bool implies_trim; /* the file's header does so, for the columns that do not set that option */

	/* The rows of the batch. */
	uint32 first_record;               /* in the window, if that is regular */
	bool ragged;                       /* some may be shorter or longer than the reader's nfields */
	uint32 first[SF_MAX_BATCH_ROWS];   /* the index in seps of each row's first field's end */
	uint32 nfields[SF_MAX_BATCH_ROWS]; /* if ragged */
} SfDelimited;

#define sf_delimited(reader) ((SfDelimited *) (reader)->state)

extern void sf_begin_delimited_header(SfReader *reader);
extern void sf_imply_trim(SfReader *reader, bool implied);

/* Are a column's fields trimmed in the open file? */
static inline bool
sf_trims_column(const SfReader *reader, int column)
{
	const SfValueOptions *options = &reader->options->columns[column].value;

	return options->trim_given ? options->trim : sf_delimited(reader)->implies_trim;
}

/* Can any record of the open file be filler? */
static inline bool
sf_may_have_filler(const SfReader *reader)
{
	return sf_delimited(reader)->filler.has_empty_rows || sf_delimited(reader)->filler.nnames > 0;
}

#endif
