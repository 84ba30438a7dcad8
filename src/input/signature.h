/*
 * signature.h
 *		Files that are not text, and UTF-16 with no byte order mark, known by their first bytes.
 */
#ifndef SF_INPUT_SIGNATURE_H
#define SF_INPUT_SIGNATURE_H

/* More of a file's first bytes than this tell nothing more. */
#define SF_SIGNATURE_SIZE 4096

/* A kind of file that csv and text cannot read. */
typedef struct SfFileKind
{
	const char *name;   /* with its article: "a Parquet file" */
	const char *advice; /* a sentence that says what to do */
} SfFileKind;

extern const SfFileKind *sf_recognise_file(const char *start, size_t len);
extern bool sf_is_spreadsheet(const char *start, size_t len);
extern int sf_recognise_utf16(const char *start, size_t len);

#endif
