/*
 * json_documents.h
 *		The records of a JSON file that is not read by lines: in arrays, below a root, or in a
 *		series.
 */
#ifndef SF_FORMAT_JSON_DOCUMENTS_H
#define SF_FORMAT_JSON_DOCUMENTS_H

#include "format/json_columns.h"

/* What may come next in the file. */
typedef enum SfJsonExpected
{
	SF_EXPECT_DOCUMENT, /* an array or an object, or the file's end */
	SF_EXPECT_FIRST,    /* a member or an element, or a closing bracket */
	SF_EXPECT_NEXT,     /* a member or an element */
	SF_EXPECT_COLON,
	SF_EXPECT_VALUE,
	SF_EXPECT_SKIPPED, /* more of a value that holds no record */
	SF_EXPECT_COMMA,   /* or a closing bracket */
	SF_EXPECT_SEQUEL   /* whatever can follow a record, in an array or outside one */
} SfJsonExpected;

/* An object or an array that is open. Only the root and those on the way to it are entered. */
typedef struct SfJsonLevel
{
	char closer;
	size_t nelements;
} SfJsonLevel;

typedef struct SfJsonDocuments
{
	/* These serve one file after another. */
	SfJsonColumns *wanted;
	int nsteps;          /* of json_root */
	SfJsonLevel *levels; /* has room for one more */

	SfJsonExpected expected;
	int depth;
	bool is_on_path;      /* the next value is the root, or on the way to it */
	bool has_root;        /* the open document has */
	bool has_bare_arrays; /* an array outside any other is a record */
	bool has_records;     /* one has been passed */
	bool was_in_array;    /* the first one */
	SfJsonScan skipped;
	size_t used;    /* bytes of the buffer that the batch takes */
	SfPosition end; /* after the last record, if the reader tracks its end */
} SfJsonDocuments;

extern void sf_begin_json_documents(SfReader *reader, SfJsonDocuments *documents,
									SfJsonColumns *wanted, size_t head_len);
extern bool sf_next_json_records(SfReader *reader, SfJsonDocuments *documents);

/* json_layout.c */
extern size_t sf_read_json_head(SfReader *reader);
extern bool sf_json_is_lines(const SfOptions *options, const char *start, const char *end);

#endif
