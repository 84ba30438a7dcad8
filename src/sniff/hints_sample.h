/*
 * hints_sample.h
 *		A bad record and the lines after it, as evidence for a hint.
 */
#ifndef SF_SNIFF_HINTS_SAMPLE_H
#define SF_SNIFF_HINTS_SAMPLE_H

#include "format/reader.h"

#define SF_SAMPLE_SIZE 65536
#define SF_SAMPLE_LINES 128

typedef struct SfSampleLine
{
	const char *text; /* without its line end; it may hold invalid bytes */
	uint32 len;
	int64 number;
} SfSampleLine;

/* The first line is the whole bad record. The others are physical lines that are not blank. */
typedef struct SfHintSample
{
	const SfReader *reader;
	bool at_start; /* no row comes before it in the file */
	bool at_end;   /* the file has no more lines */
	int nlines;
	SfSampleLine lines[SF_SAMPLE_LINES];
} SfHintSample;

/* A line's fields; none if it leaves a quote open. */
typedef struct SfSampleFields
{
	uint32 count;
	uint32 nfilled;
	char **values; /* decoded */
	bool *coded;
} SfSampleFields;

/* A way to split lines, and the options that would choose it. */
typedef struct SfTrial
{
	SfDialect dialect;
	List *settings; /* of C strings; NIL for the table's own way */
} SfTrial;

extern SfHintSample *sf_take_sample(SfReader *reader, const char *record, size_t len, int64 line);
extern SfSampleFields sf_sample_fields(const SfHintSample *sample, int line,
									   const SfDialect *dialect);
extern List *sf_trials(const SfReader *reader);
extern char *sf_trimmed(const char *text);
extern char *sf_setting(const char *option, const char *value);
extern char *sf_list_settings(const List *settings);

#endif
