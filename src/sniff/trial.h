/*
 * trial.h
 *		Reading a file or a sample with the scan's own reader and converters, to try some options.
 */
#ifndef SF_SNIFF_TRIAL_H
#define SF_SNIFF_TRIAL_H

#include "column/converter.h"
#include "format/reader.h"
#include "sniff/sample.h"

typedef struct SfTrial SfTrial;

/* Each returns false to end the trial. After true for a fault, its record is skipped. */
typedef bool (*SfBatchCallback)(SfTrial *trial);
typedef bool (*SfFaultCallback)(SfTrial *trial, const SfFault *fault);

struct SfTrial
{
	SfReader *reader;
	SfBatchCallback on_batch;
	SfFaultCallback on_fault;
	void *state;     /* the callbacks' own */
	int64 max_rows;  /* 0 for all */
	int64 nrows;     /* so far */
	bool ended;      /* by a callback, or at max_rows */
	SfFields fields; /* of the column that was last extracted */
	SfRow *rows;
	SfScratch decoded;
};

/* The values of a column that its type refuses. */
typedef struct SfBadValues
{
	int count;
	int row; /* of the first, as is the error */
	ErrorData *error;
} SfBadValues;

extern SfTrial *sf_trial_create(const SfOptions *options, SfBatchCallback on_batch,
								SfFaultCallback on_fault, void *state);
extern void sf_trial_read_file(SfTrial *trial, const char *path);
extern void sf_trial_read_files(SfTrial *trial, SfGuess *guess);
extern void sf_trial_read_sample(SfTrial *trial, const SfSample *sample, const SfReader *resumed);
extern const SfFields *sf_trial_extract(SfTrial *trial, int column);
extern SfBadValues sf_trial_convert(SfTrial *trial, int column, SfConverter *converter, int from);

#endif
