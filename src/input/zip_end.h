/*
 * zip_end.h
 *		The record that ends a zip, and says how many entries it has.
 */
#ifndef SF_INPUT_ZIP_END_H
#define SF_INPUT_ZIP_END_H

/* So many of a zip's last bytes hold that record, whatever the length of the comment after it. */
#define SF_ZIP_TAIL_SIZE (65536 + 128)

typedef struct SfZipEnd
{
	int64 size; /* of the zip without its comment */
	uint64 nentries;
	uint64 count_mask; /* the bits that nentries has room for */
} SfZipEnd;

/* Finds it in the last len bytes of a zip of size bytes. Returns false if they have none. */
extern bool sf_find_zip_end(const char *tail, size_t len, int64 size, SfZipEnd *end);

#endif
