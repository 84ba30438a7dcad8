/*
 * trial.h
 *		Reading some records from some places of a file, or from bytes in memory.
 *
 * Whatever only looks at a file does it with this: the planner's estimate and sample, inference and
 * hints. It is the scan's own reader, so they see the rows that a scan would. A fault ends a trial
 * without an error. Other errors, such as a failed read, are the caller's to catch.
 */
#ifndef SF_FORMAT_TRIAL_H
#define SF_FORMAT_TRIAL_H

#include "format/reader.h"

typedef struct SfTrial SfTrial;

/* Each returns false to end the trial. After true for a fault, its record is skipped. */
typedef bool (*SfBatchCallback)(SfTrial *trial);
typedef bool (*SfFaultCallback)(SfTrial *trial, const SfFault *fault);

struct SfTrial
{
	SfReader *reader;
	SfBatchCallback on_batch; /* may be NULL, as may the next */
	SfFaultCallback on_fault;
	void *state;    /* the callbacks' own */
	int64 max_rows; /* 0 for all */

	/*
	 * A large file that can be cut gives so many stretches, spread from its start to its end,
	 * unless that is 0. They share max_rows. Each is assumed not to start inside quotes.
	 */
	int nstretches;
	int64 stretch_size;
	int64 max_bytes; /* that are read of any other, before and after decompression; 0 for all */

	int64 nrows;     /* so far */
	int nplaces;     /* at which reading has begun */
	bool ended;      /* before the end of the data: by a callback, a fault or a limit */
	SfFields fields; /* of the column that was last extracted */
	SfRow *rows;     /* all of a batch */
	SfScratch decoded;
};

extern SfTrial *sf_trial_create(const SfOptions *options, SfBatchCallback on_batch,
								SfFaultCallback on_fault, void *state);
extern void sf_trial_read_file(SfTrial *trial, const char *path);
extern void sf_trial_read_bytes(SfTrial *trial, const char *bytes, size_t len);
extern void sf_trial_read_text(SfTrial *trial, const char *text, size_t len, int64 line,
							   const SfReader *resumed);
extern const SfFields *sf_trial_extract(SfTrial *trial, int column);

#endif
