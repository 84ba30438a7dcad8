/*
 * zip_end.c
 *		The record that ends a zip, and says how many entries it has.
 *
 * libarchive does not compare that number with the entries that it finds, so damage could hide a
 * member. It also seeks the record only in the last 16 kB, though a comment of 64 kB may follow.
 * The layouts are those of PKWARE's APPNOTE.TXT, sections 4.3.14 to 4.3.16.
 */
#include "postgres.h"

#include "input/zip_end.h"

#define END_SIZE 22

/* Zip64 puts a record with wider numbers, and a pointer to it, before the usual one. */
#define END64_SIZE (56 + 20)

/* Offsets may leave out the marker that starts a zip which was written for several disks. */
#define MARKER_SIZE 4

/* A little-endian number. */
static uint64
number_at(const char *p, int width)
{
	uint64 number = 0;

	while (width-- > 0)
		number = number << 8 | (unsigned char) p[width];
	return number;
}

/*
 * See zip_end.h. The list of entries must end where the record starts. Otherwise the record is that
 * of another zip, which is stored within this one or was appended to it. Some writers let numbers
 * wrap around rather than use Zip64, so only the bits that a field has are compared.
 */
bool
sf_find_zip_end(const char *tail, size_t len, int64 size, SfZipEnd *end)
{
	bool is_last = true;

	for (int64 at = (int64) len - END_SIZE; at >= 0; at--)
	{
		const char *p = tail + at;
		int64 start = size - (int64) len + at;
		uint64 list_end;

		/* Padding may follow the record, but what looks like another must be in its comment. */
		if (memcmp(p, "PK\5\6", 4) != 0 ||
			(!is_last && start + END_SIZE + (int64) number_at(p + 20, 2) != size))
			continue;
		is_last = false;
		*end = (SfZipEnd){start + END_SIZE, number_at(p + 10, 2), PG_UINT16_MAX};
		list_end = number_at(p + 12, 4) + number_at(p + 16, 4);
		if (at >= END64_SIZE && memcmp(p - END64_SIZE, "PK\6\6", 4) == 0)
		{
			p -= END64_SIZE;
			start -= END64_SIZE;
			end->nentries = number_at(p + 32, 8);
			end->count_mask = PG_UINT64_MAX;
			list_end = number_at(p + 40, 8) + number_at(p + 48, 8);
		}
		if ((uint32) (start - list_end) <= MARKER_SIZE)
			return true;
	}
	return false;
}
