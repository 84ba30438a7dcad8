/*
 * writer.h
 *		From rows to files.
 *
 * This folder has two entry points: simd_fdw_export (export.c), and INSERT into a table with the
 * option write_to (modify.c). Both pass rows down the same layers:
 *
 *	printer		a value to its text, without the function manager for common types
 *	writer		a row to a record, by the routine table of a format
 *	output		records to one file, compressed as its name says
 *	the store	its hidden name, and its renaming or removal at the end (store/new_file.h)
 *
 * An INSERT also has a target, which checks the table and names a row's folder, and a router, which
 * serves any number of folders with a few open files. The statements of a transaction add to the
 * same files. column_changes.c keeps old files readable when a table is
 * altered.
 *
 * The two differ in what they promise. An export gives the bytes of COPY TO, even where those are
 * ambiguous or depend on the session. An INSERT gives bytes that the table reads back to the same
 * rows in any session, and raises an error where there are none.
 *
 * A writer appends to a buffer and knows nothing of files, so a record can wait in a sort.
 */
#ifndef SF_WRITE_WRITER_H
#define SF_WRITE_WRITER_H

#include "executor/tuptable.h"
#include "lib/stringinfo.h"

#include "common/options.h"
#include "core/escape.h"
#include "write/printer.h"

typedef struct SfWriteOptions
{
	SfFormatKind format;
	char delimiter;
	char quote;
	char escape;
	const char *null_marker;
	int encoding;
	bool header;
	bool byte_order_mark;
	bool escape_formulas;
	bool must_read_back; /* see above */
} SfWriteOptions;

/* A column that takes a field. The caller fills in the first part, and the writer the rest. */
typedef struct SfWrittenColumn
{
	int index; /* in the slot */
	Oid type;
	const char *name; /* in the header, or as a key */
	bool force_quote;

	SfPrinter printer;
	bool is_bare;       /* csv and text: a fast printer's text needs no look at its bytes */
	bool is_copied;     /* text goes out as it is stored, unless a byte needs escaping */
	bool hides_formula; /* csv and text: escape_formulas applies */
	int width;          /* binary: the size of a value that is sent as an integer, or else 0 */
	SfText key;         /* JSON: what precedes the value */
	FmgrInfo encoder;   /* binary: the send function. JSON: to_json, if that serves the type */
} SfWrittenColumn;

typedef struct SfWriter SfWriter;

/* The writing half of a format. One without a header or a trailer has NULL for it. */
typedef struct SfWriteFormat
{
	void (*prepare)(SfWriter *writer);
	void (*append_header)(SfWriter *writer, StringInfo out);
	void (*append_row)(SfWriter *writer, const Datum *values, const bool *nulls, StringInfo out);
	void (*append_trailer)(SfWriter *writer, StringInfo out);
} SfWriteFormat;

struct SfWriter
{
	SfWriteOptions options;
	const SfWriteFormat *format;
	SfWrittenColumn *columns;
	int ncolumns;
	bool transcodes;
	MemoryContext row_context;
	void *state; /* the format's own */
};

extern const SfWriteFormat sf_write_delimited;
extern const SfWriteFormat sf_write_binary;
extern const SfWriteFormat sf_write_json;

extern const SfWriteFormat *sf_write_format(SfFormatKind kind);
extern SfWriter *sf_writer_create(const SfWriteOptions *options, SfWrittenColumn *columns,
								  int ncolumns);
extern void sf_writer_begin_file(SfWriter *writer, StringInfo out);
extern void sf_writer_add_values(SfWriter *writer, const Datum *values, const bool *nulls,
								 StringInfo out);
extern void sf_writer_end_file(SfWriter *writer, StringInfo out);

/* For the formats. */
extern SfText sf_to_file_encoding(const SfWriter *writer, SfText text);
extern void sf_append_escaped(StringInfo out, SfText text, const SfEscapes *escapes);

/* Appends a row's record. */
static inline void
sf_writer_add_row(SfWriter *writer, TupleTableSlot *slot, StringInfo out)
{
	slot_getallattrs(slot);
	sf_writer_add_values(writer, slot->tts_values, slot->tts_isnull, out);
}

/* Makes room for size more bytes, and returns where they go. */
SF_INLINE char *
sf_make_room(StringInfo out, int size)
{
	if (unlikely(size >= out->maxlen - out->len))
		enlargeStringInfo(out, size);
	return out->data + out->len;
}

/* Counts the bytes that have been written into that room. */
SF_INLINE void
sf_advance_to(StringInfo out, const char *end)
{
	out->len = (int) (end - out->data);
}

/* A C string as an SfText. */
static inline SfText
sf_text_from_string(const char *string)
{
	return (SfText){string, (int) strlen(string)};
}

#endif
